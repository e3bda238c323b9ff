/* SPDX-License-Identifier: MIT */
/* Producers and consumers over a channel, with a mutex and a select, on the virtual clock. */
#include "../time/fixture.h"
#include "channels/fixture.h"

enum { ITEMS = 20, SHORT_MS = 3, LONG_MS = 50 };

static ints_t *ints;
static async_mutex_t mutex;
static int producing, total, times_seen[ITEMS];

typedef struct {
    ASYNC_CORO_VOID;
    int next;
    async_channel_send_t send;
} producer_t;

/* Sends every other item. The last to finish closes the channel. */
ASYNC_FN(producer_t) {
    ASYNC_BEGIN;
    for (; self->next < ITEMS; self->next += 2)
        AWAIT_TRY(self->send, async_channel_send(ints, &self->next));
    if (--producing == 0) async_channel_close(ints);
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    int item, count, total_before;
    async_channel_receive_t receive;
    async_mutex_lock_t lock;
    async_sleep_t sleeps[2];
    async_select_t select;
} consumer_t;

/* Reads the total before a select and writes it after, which only the mutex makes right. */
ASYNC_FN(consumer_t) {
    ASYNC_BEGIN;
    for (;; self->count++) {
        AWAIT(self->receive, async_channel_receive(ints, &self->item));
        if (self->receive.error == ASYNC_ECLOSED) break;
        times_seen[self->item]++;
        AWAIT_TRY(self->lock, async_mutex_lock(&mutex));
        self->total_before = total;
        self->sleeps[self->item % 2] = async_sleep(ASYNC_MS(SHORT_MS));
        self->sleeps[1 - self->item % 2] = async_sleep(ASYNC_MS(LONG_MS));
        AWAIT_TRY(self->select, async_select(async_futures_array(self->sleeps, 2)));
        assert_int_equal(self->select.out, self->item % 2);
        assert_int_equal(async_timers_count(&timers), 0);
        total = self->total_before + self->item;
        async_mutex_unlock(&self->lock.out);
    }
    ASYNC_END;
}

TEST(consumers_take_turns_at_a_mutex_and_race_two_sleeps) {
    start();
    ints = ints_new(2, 0);
    producing = 2;
    producer_t even = ASYNC_NEW(producer_t, .next = 0), odd = ASYNC_NEW(producer_t, .next = 1);
    consumer_t left = ASYNC_NEW(consumer_t), right = left;
    async_future_t *futures[] = {&even.future, &odd.future, &left.future, &right.future};
    async_task_t tasks[COUNT_OF(futures)] = {0};
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        assert_int_equal(async_spawn(&local.executor, &tasks[i], futures[i]), 0);
    assert_int_equal(async_local_run(&local), 0);

    assert_int_equal(even.error | odd.error | left.error | right.error, 0);
    for (int i = 0; i < ITEMS; i++) assert_int_equal(times_seen[i], 1);
    assert_int_equal(total, ITEMS * (ITEMS - 1) / 2);
    assert_int_equal(left.count, right.count);
    assert_now(ASYNC_MS(ITEMS * SHORT_MS));
    assert_int_equal(async_local_close(&local, 0), 0);
    assert_nothing_left();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(consumers_take_turns_at_a_mutex_and_race_two_sleeps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
