/* SPDX-License-Identifier: MIT */
/* A second thread races this one, which frees each primitive the moment that it may. */
#include "../../core/tasks/threads.h"
#include "fixture.h"
#include <libasync/internal/port.h>

enum { ROUNDS = RACE_ROUNDS(500) };

typedef ASYNC_ONESHOT(int) answer_t;

/* Runs `act` on its own thread, from about the time that rival_start() returns. */
typedef struct rival {
    int (*act)(const struct rival *);
    void *primitive;
    async_promise_id_t id;
    uint64_t seed;
    int result;
    atomic_bool running;
    pthread_t thread;
} rival_t;

static void *rival_main(void *data) {
    rival_t *self = data;
    atomic_store(&self->running, true);
    jitter(&self->seed);
    self->result = self->act(self);
    return NULL;
}

static void rival_start(rival_t *self, uint64_t *seed) {
    self->seed = test_random(seed);
    CHECK(pthread_create(&self->thread, NULL, rival_main, self) == 0);
    for (unsigned attempt = 0; !atomic_load(&self->running); attempt++) async__backoff(attempt);
    jitter(seed);
}

static int rival_join(rival_t *self) {
    CHECK(pthread_join(self->thread, NULL) == 0);
    return self->result;
}

typedef struct {
    ints_t ints;
    int storage[2];
} queue_t;

static queue_t *queue_new(void) {
    queue_t *queue = allocate(sizeof *queue);
    CHECK(async_channel_init(&queue->ints, queue->storage, 2) == 0);
    return queue;
}

/* Returns how many were accepted. */
static int send_until_closed(const rival_t *rival) {
    queue_t *queue = rival->primitive;
    for (int sent = 0;; sent++) {
        async_channel_send_t send = async_channel_send(&queue->ints, &sent);
        int error = run_alone(&send.future);
        if (error == ASYNC_ECLOSED) return sent;
        CHECK(error == 0);
    }
}

TEST(a_send_that_races_close_is_either_drained_or_refused) {
    for (uint64_t round = 0, seed = 1; round < ROUNDS; round++) {
        queue_t *queue = queue_new();
        rival_t rival = {.act = send_until_closed, .primitive = queue};
        rival_start(&rival, &seed);
        int received = 0, item = -1;
        for (;; received++) {
            if (received == (int)(round % 4)) async_channel_close(&queue->ints);
            async_channel_receive_t receive = async_channel_receive(&queue->ints, &item);
            if (run_alone(&receive.future) == ASYNC_ECLOSED) break;
            assert_int_equal(item, received);
        }
        assert_int_equal(rival_join(&rival), received);
        free(queue);
    }
}

static int send_one(const rival_t *rival) {
    return async_channel_try_send(&((queue_t *)rival->primitive)->ints, &(int){42});
}

static int close_queue(const rival_t *rival) {
    return async_channel_close(&((queue_t *)rival->primitive)->ints) ? ASYNC_ECLOSED : 0;
}

TEST(a_channel_is_free_once_its_receive_is_ready) {
    for (uint64_t round = 0, seed = 2; round < ROUNDS; round++) {
        queue_t *queue = queue_new();
        rival_t rival = {.act = round % 2 ? send_one : close_queue, .primitive = queue};
        int item = 0;
        async_channel_receive_t receive = async_channel_receive(&queue->ints, &item);
        rival_start(&rival, &seed);
        int error = run_alone(&receive.future);
        free(queue);
        assert_int_equal(error, rival_join(&rival));
        assert_int_equal(item, round % 2 ? 42 : 0);
    }
}

static int answer(const rival_t *rival) {
    return async_oneshot_send((answer_t *)rival->primitive, &(int){42});
}

TEST(a_oneshot_is_free_once_its_receive_is_ready) {
    for (uint64_t round = 0, seed = 3; round < ROUNDS; round++) {
        answer_t *oneshot = allocate(sizeof *oneshot);
        rival_t rival = {.act = answer, .primitive = oneshot};
        int value = 0;
        async_oneshot_receive_t receive = async_oneshot_receive(oneshot, &value);
        rival_start(&rival, &seed);
        assert_int_equal(run_alone(&receive.future), 0);
        free(oneshot);
        assert_int_equal(rival_join(&rival), 0);
        assert_int_equal(value, 42);
    }
}

TEST(a_oneshot_value_that_races_close_has_one_owner) {
    for (uint64_t round = 0, seed = 4; round < ROUNDS; round++) {
        answer_t oneshot = {0};
        rival_t rival = {.act = answer, .primitive = &oneshot};
        int value = 0;
        rival_start(&rival, &seed);
        bool was_open = async_oneshot_close(&oneshot);
        int error = async_oneshot_try_receive(&oneshot, &value);
        assert_int_equal(error, was_open ? ASYNC_ECLOSED : 0);
        assert_int_equal(error, rival_join(&rival));
        assert_int_equal(value, was_open ? 0 : 42);
    }
}

typedef struct {
    ASYNC_PROMISES(int) table;
    ASYNC_PROMISE_SLOT(int) slot;
} bridge_t;

typedef struct {
    async_promise_t promise;
    int value;
} call_t;

static int resolve(const rival_t *rival) {
    return async_promise_resolve(&((bridge_t *)rival->primitive)->table, rival->id, &(int){42});
}

static call_t *call_start(bridge_t *bridge, rival_t *rival, uint64_t *seed) {
    call_t *call = allocate(sizeof *call);
    CHECK(async_promises_init(&bridge->table, &bridge->slot, 1) == 0);
    call->promise = async_promise(&bridge->table, &call->value);
    *rival = (rival_t){.act = resolve, .primitive = bridge, .id = call->promise.id};
    rival_start(rival, seed);
    return call;
}

TEST(a_promise_its_table_and_its_executor_are_free_once_it_is_ready) {
    for (uint64_t round = 0, seed = 5; round < ROUNDS; round++) {
        bridge_t *bridge = allocate(sizeof *bridge);
        rival_t rival;
        call_t *call = call_start(bridge, &rival, &seed);
        assert_int_equal(run_alone(&call->promise.future), 0);
        assert_int_equal(call->value, 42);
        free(call);
        free(bridge);
        assert_true(rival_join(&rival));
    }
}

TEST(a_promise_value_that_races_a_drop_has_one_owner) {
    for (uint64_t round = 0, seed = 6; round < ROUNDS; round++) {
        async_context_t cx = async_context_noop();
        bridge_t bridge;
        rival_t rival;
        call_t *call = call_start(&bridge, &rival, &seed);
        assert_int_equal(async_future_drop(&call->promise.future, &cx), ASYNC_READY);
        int error = call->promise.error, value = call->value;
        free(call);
        bool accepted = rival_join(&rival);
        assert_int_equal(error, accepted ? 0 : ASYNC_ECANCELED);
        assert_int_equal(value, accepted ? 42 : 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_send_that_races_close_is_either_drained_or_refused),
        cmocka_unit_test(a_channel_is_free_once_its_receive_is_ready),
        cmocka_unit_test(a_oneshot_is_free_once_its_receive_is_ready),
        cmocka_unit_test(a_oneshot_value_that_races_close_has_one_owner),
        cmocka_unit_test(a_promise_its_table_and_its_executor_are_free_once_it_is_ready),
        cmocka_unit_test(a_promise_value_that_races_a_drop_has_one_owner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
