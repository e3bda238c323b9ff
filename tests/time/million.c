/* SPDX-License-Identifier: MIT */
/* Scale, measured in polls and parks. */
#include "fixture.h"
#include <stdlib.h>

enum { TASKS_PER_DEADLINE = 50 };

typedef struct {
    ASYNC_FUTURE_VOID;
    async_sleep_t sleep;
    int64_t due_ns;
    async_task_t task;
} sleeper_t;

static size_t polls, parks, on_time;

static async_poll_t sleeper_poll(sleeper_t *self, async_context_t *cx) {
    polls++;
    if (async_future_poll(&self->sleep.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    on_time += async_now(cx) == self->due_ns;
    return ASYNC_READY;
}

static async_poll_t sleeper_drop(sleeper_t *self, async_context_t *cx) {
    return async_future_drop(&self->sleep.future, cx);
}

ASYNC_LEAF(sleeper_t, sleeper_poll, sleeper_drop);

/* Returns how often it parked. */
static size_t run_sleepers(size_t count) {
    sleeper_t *sleepers = calloc(count, sizeof *sleepers);
    uint64_t seed = 1;
    assert_non_null(sleepers);
    start();
    polls = parks = on_time = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t due_ns = 1 + (int64_t)(test_random(&seed) % (count / TASKS_PER_DEADLINE)) * 99991;
        sleepers[i] = ASYNC_NEW(sleeper_t, .sleep = async_sleep(due_ns), .due_ns = due_ns);
        assert_int_equal(async_spawn(&local.executor, &sleepers[i].task, &sleepers[i].future), 0);
    }
    for (; async_local_live_count(&local) > 0; parks++)
        assert_int_equal(async_local_turn(&local, ASYNC_FOREVER), 0);
    assert_int_equal(on_time, count);
    assert_int_equal(polls, 2 * count);
    assert_nothing_left();
    assert_int_equal(async_local_close(&local, 0), 0);
    free(sleepers);
    return parks;
}

TEST(a_million_sleepers_finish_on_time_with_work_in_proportion) {
    size_t few_parks = run_sleepers(100000);
    size_t many_parks = run_sleepers(1000000);
    assert_in_range(many_parks, 9 * few_parks, 11 * few_parks);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_sleepers_finish_on_time_with_work_in_proportion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
