/* SPDX-License-Identifier: MIT */
/* The mutex, the read-write lock and the semaphore exclude what they should, and leak nothing. */
#include "harness.h"

enum { PERMITS = 4, TURNS = 25, MOST_USERS = 10 };

typedef enum { MUTEX, RWLOCK, SEMAPHORE } kind_t;

/* Each kind is seen as PERMITS shares: a writer takes them all, and a reader none. */
typedef struct {
    async_mutex_t mutex;
    async_rwlock_t rwlock;
    async_semaphore_t semaphore;
    atomic_int taken, readers;
    int users;        /* changed only by a holder of every share */
    unsigned version; /* likewise, and read by any holder, for TSan to check */
} shared_t;

typedef struct {
    ASYNC_CORO_VOID;
    shared_t *shared;
    kind_t kind;
    uint64_t seed;
    int turn, shares;
    bool inside, last;
    unsigned version;
    async_mutex_lock_t lock;
    async_rwlock_read_t read;
    async_rwlock_write_t write;
    async_semaphore_acquire_t acquire;
    async_timeout_t timer;
    dawdle_t dawdle;
} user_t;

static int some_shares(user_t *self) {
    if (self->kind == SEMAPHORE) return 1 + (int)below(&self->seed, PERMITS);
    return self->kind == MUTEX || below(&self->seed, 3) == 0 ? PERMITS : 0;
}

static async_future_t *request(user_t *self) {
    shared_t *shared = self->shared;
    if (self->kind == MUTEX) {
        self->lock = async_mutex_lock(&shared->mutex);
        return &self->lock.future;
    }
    if (self->kind == SEMAPHORE) {
        self->acquire = async_semaphore_acquire(&shared->semaphore, (size_t)self->shares);
        return &self->acquire.future;
    }
    if (self->shares) {
        self->write = async_rwlock_write(&shared->rwlock);
        return &self->write.future;
    }
    self->read = async_rwlock_read(&shared->rwlock);
    return &self->read.future;
}

static int try_take(user_t *self) {
    shared_t *shared = self->shared;
    if (self->kind == MUTEX) return async_mutex_try_lock(&shared->mutex, &self->lock.out);
    if (self->kind == SEMAPHORE)
        return async_semaphore_try_acquire(&shared->semaphore, (size_t)self->shares);
    return self->shares ? async_rwlock_try_write(&shared->rwlock, &self->write.out)
                        : async_rwlock_try_read(&shared->rwlock, &self->read.out);
}

/* Relaxed, so that only the lock under test orders its holders. */
static int add(atomic_int *count, int change) {
    return atomic_fetch_add_explicit(count, change, memory_order_relaxed) + change;
}

static void enter(user_t *self) {
    shared_t *shared = self->shared;
    int taken = add(&shared->taken, self->shares), readers = add(&shared->readers, !self->shares);
    CHECK(taken <= PERMITS && (taken == 0 || readers == 0));
    if (self->shares == PERMITS) shared->version++;
    self->version = shared->version;
    self->inside = true;
}

/* Gives back whatever is held. The guards that hold nothing are zero. */
static void leave(user_t *self) {
    shared_t *shared = self->shared;
    if (self->inside) {
        CHECK(self->version == shared->version);
        add(&shared->taken, -self->shares);
        add(&shared->readers, -!self->shares);
    }
    if (self->kind == SEMAPHORE && (self->inside || async_succeeded(&self->acquire)))
        CHECK(async_semaphore_release(&shared->semaphore, (size_t)self->shares) == 0);
    async_mutex_unlock(&self->lock.out);
    async_rwlock_unlock(&self->read.out);
    async_rwlock_unlock(&self->write.out);
    self->acquire = (async_semaphore_acquire_t){0};
    self->inside = false;
}

/* The user before may still be inside its unlock. */
static void check_and_free(shared_t *shared) {
    async_mutex_guard_t lock;
    async_rwlock_guard_t write;
    CHECK(async_mutex_try_lock(&shared->mutex, &lock) == 0);
    CHECK(async_rwlock_try_write(&shared->rwlock, &write) == 0);
    CHECK(async_semaphore_available(&shared->semaphore) == PERMITS);
    async_mutex_unlock(&lock);
    async_rwlock_unlock(&write);
    free(shared);
}

ASYNC_FN(user_t) {
    ASYNC_BEGIN;
    for (; self->turn < TURNS; self->turn++) {
        self->shares = some_shares(self);
        if (below(&self->seed, 5) == 0) {
            if (try_take(self) != 0) continue;
        } else {
            AWAIT(self->timer, async_timeout(patience_ns(&self->seed), request(self)));
            if (self->timer.error == ASYNC_ETIMEDOUT) continue;
            CHECK(self->timer.error == 0);
        }
        enter(self);
        AWAIT(self->dawdle, dawdle(&self->seed));
        leave(self);
    }
    ASYNC_FINALLY {
        leave(self);
        self->shares = PERMITS;
        AWAIT(self->timer, async_timeout(ASYNC_FOREVER, request(self)));
        enter(self);
        self->last = --self->shared->users == 0;
        leave(self);
        if (self->last) check_and_free(self->shared);
    }
    ASYNC_END;
}

static void play(round_t *round, kind_t kind) {
    int users = 2 + (int)below(&round->seed, MOST_USERS - 1);
    shared_t *shared = allocate(sizeof *shared);
    shared->users = users;
    async_semaphore_init(&shared->semaphore, PERMITS);
    for (int i = 0; i < users; i++)
        round_add(round,
                  ON_HEAP(user_t, .shared = shared, .kind = kind, .seed = split(&round->seed)));
    round_finish(round);
}

static void play_mutex(round_t *round) { play(round, MUTEX); }
static void play_rwlock(round_t *round) { play(round, RWLOCK); }
static void play_semaphore(round_t *round) { play(round, SEMAPHORE); }

TEST(a_mutex_has_one_holder) { stress(play_mutex, 20); }
TEST(a_writer_is_alone) { stress(play_rwlock, 20); }
TEST(permits_add_up) { stress(play_semaphore, 20); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mutex_has_one_holder),
        cmocka_unit_test(a_writer_is_alone),
        cmocka_unit_test(permits_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
