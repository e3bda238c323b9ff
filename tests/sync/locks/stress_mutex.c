/* SPDX-License-Identifier: MIT */
/* The mutex's lock-free paths against its queue, on threads. */
#include "../../core/tasks/threads.h"
#include <libasync/sync.h>
#include <sched.h>

enum { THREADS = 4, ROOMS = 2000, VISITS = 4 };

/* Freed by its last visitor, while the one before may still be unlocking. */
typedef struct {
    async_mutex_t mutex;
    int visits_left;
} room_t;

static room_t *rooms[ROOMS];
static atomic_int freed;

/* Polls with no waker, and often gives up and starts again. */
static async_mutex_guard_t enter(room_t *room, uint64_t *seed) {
    async_context_t cx = async_context_noop();
    for (;;) {
        async_mutex_lock_t lock = async_mutex_lock(&room->mutex);
        do {
            if (async_future_poll(&lock.future, &cx) == ASYNC_READY) return lock.out;
            sched_yield();
        } while (test_random(seed) % 2);
        CHECK(async_future_drop(&lock.future, &cx) == ASYNC_READY);
    }
}

static void *visit_every_room(void *seed) {
    for (int i = 0; i < ROOMS * VISITS; i++) {
        room_t *room = rooms[i / VISITS];
        async_mutex_guard_t guard = enter(room, seed);
        bool last = --room->visits_left == 0;
        if (test_random(seed) % 4 == 0) sched_yield();
        async_mutex_unlock(&guard);
        if (!last) continue;
        free(room);
        freed++;
    }
    return NULL;
}

TEST(the_last_holder_may_free_the_mutex) {
    pthread_t threads[THREADS];
    uint64_t seeds[THREADS] = {1, 2, 3, 4};
    for (int i = 0; i < ROOMS; i++) {
        rooms[i] = allocate(sizeof(room_t));
        rooms[i]->visits_left = THREADS * VISITS;
    }
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, visit_every_room, &seeds[i]), 0);
    for (int i = 0; i < THREADS; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
    assert_int_equal(freed, ROOMS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_holder_may_free_the_mutex),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
