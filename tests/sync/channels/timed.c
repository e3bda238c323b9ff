/* SPDX-License-Identifier: MIT */
/* Channels between tasks, on the virtual clock. */
#include "../../time/fixture.h"
#include "fixture.h"

static ints_t *ints;
static async_task_t tasks[4];

static void spawn(size_t index, async_future_t *future) {
    tasks[index] = (async_task_t){0};
    assert_int_equal(async_spawn(&local.executor, &tasks[index], future), 0);
}

static void run(void) {
    assert_int_equal(async_local_run(&local), 0);
    assert_int_equal(async_local_close(&local, 0), 0);
    assert_nothing_left();
}

typedef struct {
    ASYNC_CORO_VOID;
    int next, last, *unfinished;
    async_channel_send_t send;
} producer_t;

ASYNC_FN(producer_t) {
    ASYNC_BEGIN;
    for (; self->next <= self->last; self->next++)
        AWAIT_TRY(self->send, async_channel_send(ints, &self->next));
    if (--*self->unfinished == 0) async_channel_close(ints);
    ASYNC_END;
}

/* Takes 10 ms over each item, and sums them. */
typedef struct {
    ASYNC_CORO(int);
    int item, count;
    async_channel_receive_t receive;
    async_sleep_t sleep;
} consumer_t;

ASYNC_FN(consumer_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT(self->receive, async_channel_receive(ints, &self->item));
        if (self->receive.error == ASYNC_ECLOSED) ASYNC_RETURN(self->out);
        self->out += self->item;
        self->count++;
        AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(10)));
    }
    ASYNC_END;
}

TEST(two_consumers_share_the_work_of_two_producers) {
    for (size_t capacity = 1; capacity <= 8; capacity++) {
        start();
        ints = ints_new(capacity, 0);
        int unfinished = 2;
        producer_t low = ASYNC_NEW(producer_t, .next = 1, .last = 10, .unfinished = &unfinished);
        producer_t high = ASYNC_NEW(producer_t, .next = 11, .last = 20, .unfinished = &unfinished);
        consumer_t left = ASYNC_NEW(consumer_t), right = left;
        spawn(0, &low.future);
        spawn(1, &high.future);
        spawn(2, &left.future);
        spawn(3, &right.future);
        run();
        assert_int_equal(low.error | high.error | left.error | right.error, 0);
        assert_int_equal(left.out + right.out, 210);
        assert_int_equal(left.count, 10);
        assert_now(ASYNC_MS(100));
    }
}

/* At 10 ms, sends 1 to an empty channel, or takes the item of a full one. */
typedef struct {
    ASYNC_CORO_VOID;
    async_sleep_t sleep;
} relief_t;

ASYNC_FN(relief_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(10)));
    if (async_channel_try_send(ints, &(int){1}) == ASYNC_EFULL) assert_next(ints, 1);
    ASYNC_END;
}

/* Runs `child` with a deadline on the tick of the relief, which comes before or after it. */
static int run_tie(async_future_t *child, bool relief_first) {
    start();
    relief_t relief = ASYNC_NEW(relief_t);
    async_timeout_t timeout = async_timeout(ASYNC_MS(10), child);
    spawn(0, relief_first ? &relief.future : &timeout.future);
    spawn(1, relief_first ? &timeout.future : &relief.future);
    run();
    assert_now(ASYNC_MS(10));
    return timeout.error;
}

TEST(a_receive_that_ties_with_its_deadline_loses_no_item) {
    for (int in_time = 0; in_time <= 1; in_time++) {
        int item = 0;
        ints = ints_new(1, 0);
        async_channel_receive_t receive = async_channel_receive(ints, &item);
        assert_int_equal(run_tie(&receive.future, in_time), in_time ? 0 : ASYNC_ETIMEDOUT);
        assert_int_equal(item, in_time);
        assert_int_equal(async_channel_length(ints), !in_time);
    }
}

TEST(a_send_that_ties_with_its_deadline_says_whether_it_sent) {
    for (int in_time = 0; in_time <= 1; in_time++) {
        ints = ints_new(1, 1);
        async_channel_send_t send = async_channel_send(ints, &in_time);
        assert_int_equal(run_tie(&send.future, in_time), in_time ? 0 : ASYNC_ETIMEDOUT);
        assert_int_equal(async_channel_length(ints), in_time);
    }
}

/* Takes 1 us over each item of a channel that it keeps full, so it never has to wait. */
typedef struct {
    ASYNC_CORO_VOID;
    int item;
    async_channel_receive_t receive;
} glutton_t;

ASYNC_FN(glutton_t) {
    ASYNC_BEGIN;
    while (async_timers_now(&timers) < ASYNC_MS(100)) {
        AWAIT_TRY(self->receive, async_channel_receive(ints, &self->item));
        assert_int_equal(async_channel_try_send(ints, &self->item), 0);
        async_virtual_clock_advance(&virtual_clock, ASYNC_US(1));
    }
    ASYNC_END;
}

TEST(a_channel_that_is_always_ready_does_not_starve_a_timer) {
    start();
    ints = ints_new(1, 1);
    glutton_t glutton = ASYNC_NEW(glutton_t);
    async_sleep_t sleep = async_sleep(ASYNC_MS(1));
    spawn(0, &glutton.future);
    assert_int_equal(async_local_block_on(&local, &sleep.future), 0);
    /* A round before the timer is armed, up to 16 until it is looked at, and one after. */
    assert_true(async_timers_now(&timers) <= ASYNC_MS(1) + ASYNC_US(18 * ASYNC_BUDGET));
    assert_int_equal(async_local_close(&local, ASYNC_FOREVER), 0);
    assert_int_equal(glutton.error, ASYNC_ECANCELED);
}

TEST(a_channel_outlives_the_executor_of_its_waiters) {
    start();
    ints = ints_new(1, 0);
    consumer_t consumer = ASYNC_NEW(consumer_t);
    spawn(0, &consumer.future);
    assert_int_equal(async_local_run(&local), ASYNC_ESTALLED);
    assert_int_equal(async_local_close(&local, ASYNC_FOREVER), 0);
    __builtin_memset(&local, 0xff, sizeof local);
    __builtin_memset(&consumer, 0xff, sizeof consumer);
    assert_int_equal(async_channel_try_send(ints, &(int){1}), 0);
    assert_next(ints, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_consumers_share_the_work_of_two_producers),
        cmocka_unit_test(a_receive_that_ties_with_its_deadline_loses_no_item),
        cmocka_unit_test(a_send_that_ties_with_its_deadline_says_whether_it_sent),
        cmocka_unit_test(a_channel_that_is_always_ready_does_not_starve_a_timer),
        cmocka_unit_test(a_channel_outlives_the_executor_of_its_waiters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
