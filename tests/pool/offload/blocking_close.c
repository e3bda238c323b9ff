/* SPDX-License-Identifier: MIT */
/* Closing a blocking pool. */
#include "fixture.h"

TEST(with_no_job_it_needs_no_time_and_then_refuses_jobs) {
    async_blocking_pool_t *pool = blocking_new(2);
    call_t call = {0};
    call_queue(&call, pool);
    assert_int_equal(call_finish(&call), 0);
    assert_int_equal(async_blocking_pool_close(pool, 0), 0);

    spy_t spy;
    spy_init(&spy);
    async_blocking_t late = async_blocking(pool, hold, NULL);
    assert_ready(late, &spy.cx, ASYNC_ESHUTDOWN);
    assert_int_equal(spy.clones, 0);
    blocking_free(pool);
}

TEST(it_stops_the_running_job_and_fails_the_queued_one) {
    async_blocking_pool_t *pool = blocking_new(1);
    spy_t spy;
    spy_init(&spy);
    call_t running = {.obeys = true}, queued = {0}, dropped = {0};
    call_start(&running, pool);
    call_queue(&queued, pool);
    call_queue(&dropped, pool);
    assert_pending(queued.future, &spy.cx);
    blocking_free(pool);

    assert_int_equal(spy.wakes, 1);
    assert_ready(running.future, &spy.cx, ASYNC_ECANCELED);
    assert_ready(queued.future, &spy.cx, ASYNC_ESHUTDOWN);
    assert_dropped(dropped.future, &spy.cx, ASYNC_ESHUTDOWN);
    assert_int_equal(queued.entries + dropped.entries, 0);
    assert_int_equal(spy.clones, 0);
}

TEST(out_of_time_it_is_busy_and_can_be_called_again) {
    async_blocking_pool_t *pool = blocking_new(1);
    async_context_t cx = async_context_noop();
    call_t running = {.result = 3}, queued = {0};
    call_start(&running, pool);
    call_queue(&queued, pool);
    assert_int_equal(async_blocking_pool_close(pool, 0), ASYNC_EBUSY);
    assert_int_equal(async_blocking_pool_close(pool, INT64_MIN), ASYNC_EBUSY);
    assert_int_equal(async_blocking_pool_close(pool, ASYNC_MS(1)), ASYNC_EBUSY);
    WAIT_UNTIL(running.told);
    assert_ready(queued.future, &cx, ASYNC_ESHUTDOWN);
    async_blocking_t late = async_blocking(pool, hold, NULL);
    assert_ready(late, &cx, ASYNC_ESHUTDOWN);

    running.open = true;
    assert_int_equal(async_blocking_pool_close(pool, ASYNC_FOREVER - 1), 0);
    blocking_free(pool);
    assert_dropped(running.future, &cx, 0);
    assert_int_equal(running.future.out, 3);
}

static int close_from_job(void *pool, const async_blocking_job_t *job) {
    (void)job;
    return async_blocking_pool_close(pool, ASYNC_FOREVER);
}

static int close_from_task(void *pool, async_context_t *cx) {
    (void)cx;
    return async_blocking_pool_close(pool, ASYNC_FOREVER);
}

TEST(from_a_task_or_its_own_job_it_is_an_error) {
    async_blocking_pool_t *pool = blocking_new(1), *other = blocking_new(1);
    async_poll_fn_t task = async_poll_fn(close_from_task, NULL, pool);
    assert_int_equal(async_block_on(&task.future), ASYNC_EDEADLK);
    async_blocking_t job = async_blocking(pool, close_from_job, pool);
    assert_int_equal(async_block_on(&job.future), ASYNC_EDEADLK);
    job = async_blocking(pool, close_from_job, other);
    assert_int_equal(async_block_on(&job.future), 0);
    blocking_free(pool);
    blocking_free(other);
}

TEST(an_executor_that_closes_first_waits_for_its_running_job) {
    async_blocking_pool_t *pool = blocking_new(1);
    async_host_park_t park;
    async_local_t local;
    assert_int_equal(async_host_park_init(&park), 0);
    async_local_init(&local, &park.park);
    call_t calls[2] = {0};
    async_task_t tasks[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        calls[i].future = async_blocking(pool, hold, &calls[i]);
        assert_int_equal(async_spawn(&local.executor, &tasks[i], &calls[i].future.future), 0);
    }
    assert_int_equal(async_local_round(&local), 0);
    WAIT_UNTIL(calls[0].entries > 0);

    assert_int_equal(async_local_close(&local, ASYNC_MS(1)), ASYNC_EBUSY);
    assert_int_equal(async_task_take(&tasks[1]), ASYNC_ECANCELED);
    WAIT_UNTIL(calls[0].told);
    calls[0].open = true;
    assert_int_equal(async_local_close(&local, ASYNC_FOREVER), 0);
    assert_int_equal(async_task_take(&tasks[0]), 0);
    assert_int_equal(calls[1].entries, 0);
    async_host_park_close(&park);
    blocking_free(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_job_it_needs_no_time_and_then_refuses_jobs),
        cmocka_unit_test(it_stops_the_running_job_and_fails_the_queued_one),
        cmocka_unit_test(out_of_time_it_is_busy_and_can_be_called_again),
        cmocka_unit_test(from_a_task_or_its_own_job_it_is_an_error),
        cmocka_unit_test(an_executor_that_closes_first_waits_for_its_running_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
