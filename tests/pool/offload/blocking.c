/* SPDX-License-Identifier: MIT */
/* Blocking jobs: results, threads and drops. */
#include "fixture.h"
#ifdef __GLIBC__
#include <pthread.h>
#endif

TEST(it_gives_the_result_or_the_error) {
    static const struct {
        int returned, error, out;
    } cases[] = {{0, 0, 0},
                 {42, 0, 42},
                 {ASYNC_EUSER(1), ASYNC_EUSER(1), 0},
                 {ASYNC_EINPROGRESS, ASYNC_EAGAIN, 0}};
    async_blocking_pool_t *pool = blocking_new(1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        call_t call = {.result = cases[i].returned};
        call.future = async_blocking(pool, hold, &call);
        assert_int_equal(call_finish(&call), cases[i].error);
        assert_int_equal(call.future.out, cases[i].out);
        assert_int_equal(call.entries, 1);
    }
    blocking_free(pool);
}

TEST(bad_arguments_are_errors) {
    async_blocking_pool_t zeroed = {0}, *pool = blocking_new(1);
    async_blocking_thread_t thread;
    assert_int_equal(async_blocking_pool_init(&zeroed, NULL, 1), ASYNC_EINVAL);
    assert_int_equal(async_blocking_pool_init(&zeroed, &thread, 0), ASYNC_EINVAL);
    async_blocking_t bad[] = {async_blocking(NULL, hold, NULL), async_blocking(pool, NULL, NULL),
                              async_blocking(&zeroed, hold, NULL)};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(async_block_on(&bad[i].future), ASYNC_EINVAL);
    assert_int_equal(async_blocking_pool_close(&zeroed, 0), 0);
    blocking_free(pool);
}

TEST(jobs_one_after_another_share_one_thread) {
    async_blocking_pool_t *pool = blocking_new(4);
    assert_int_equal(threads_started(pool), 0);
    for (int i = 0; i < 200; i++) {
        call_t call = {.open = true};
        call_queue(&call, pool);
        assert_int_equal(call_finish(&call), 0);
    }
    assert_int_equal(threads_started(pool), 1);
    blocking_free(pool);
}

TEST(threads_grow_to_the_bound_and_the_rest_wait_in_order) {
    async_blocking_pool_t *pool = blocking_new(2);
    call_t calls[5] = {0};
    call_start(&calls[0], pool);
    call_start(&calls[1], pool);
    for (size_t i = 2; i < 5; i++) call_queue(&calls[i], pool);
    assert_int_equal(threads_started(pool), 2);
    for (size_t i = 1; i < 5; i++) {
        WAIT_UNTIL(calls[i].entries > 0);
        for (size_t later = i + 1; later < 5; later++) assert_int_equal(calls[later].entries, 0);
        assert_int_equal(call_finish(&calls[i]), 0);
    }
    assert_int_equal(call_finish(&calls[0]), 0);
    blocking_free(pool);
}

TEST(only_the_latest_waker_is_woken) {
    async_blocking_pool_t *pool = blocking_new(1);
    spy_t first, second;
    spy_init(&first);
    spy_init(&second);
    call_t call = {0};
    call.future = async_blocking(pool, hold, &call);
    assert_pending(call.future, &first.cx);
    assert_pending(call.future, &second.cx);
    WAIT_UNTIL(call.entries > 0);
    call.open = true;
    blocking_free(pool);
    assert_int_equal(first.wakes, 0);
    assert_int_equal(second.wakes, 1);
    assert_ready(call.future, &second.cx, 0);
    assert_int_equal(first.clones + second.clones, 0);
}

TEST(dropped_before_it_is_submitted_it_starts_nothing) {
    async_blocking_pool_t *pool = blocking_new(1);
    spy_t spy;
    spy_init(&spy);
    async_blocking_t job = async_blocking(pool, hold, NULL);
    assert_dropped(job, &spy.cx, ASYNC_ECANCELED);

    spy.cx.budget = 0;
    job = async_blocking(pool, hold, NULL);
    assert_pending(job, &spy.cx);
    assert_int_equal(spy.wakes, 1);
    assert_dropped(job, &spy.cx, ASYNC_ECANCELED);
    assert_int_equal(threads_started(pool), 0);
    blocking_free(pool);
}

TEST(dropped_in_the_queue_it_leaves_at_once) {
    async_blocking_pool_t *pool = blocking_new(1);
    spy_t spy;
    spy_init(&spy);
    call_t running = {0}, dropped = {0}, last = {0};
    call_start(&running, pool);
    call_queue(&dropped, pool);
    call_queue(&last, pool);
    assert_pending(dropped.future, &spy.cx);
    assert_dropped(dropped.future, &spy.cx, ASYNC_ECANCELED);
    assert_int_equal(spy.clones, 0);
    assert_int_equal(call_finish(&running), 0);
    assert_int_equal(call_finish(&last), 0);
    assert_int_equal(dropped.entries, 0);
    assert_false(running.told);
    blocking_free(pool);
}

TEST(dropped_while_running_it_is_told_and_a_timeout_waits_for_it) {
    async_blocking_pool_t *pool = blocking_new(1);
    call_t call = {.obeys = true};
    call_start(&call, pool);
    async_timeout_t timeout = async_timeout(0, &call.future.future);
    assert_int_equal(async_block_on(&timeout.future), ASYNC_ETIMEDOUT);
    assert_int_equal(call.future.error, ASYNC_ECANCELED);
    assert_true(call.told);
    blocking_free(pool);
}

TEST(a_job_that_runs_on_reports_its_late_success) {
    async_blocking_pool_t *pool = blocking_new(1);
    async_context_t cx = async_context_noop();
    call_t call = {.result = 7};
    call_start(&call, pool);
    assert_drop_pending(call.future, &cx);
    WAIT_UNTIL(call.told);
    assert_drop_pending(call.future, &cx);
    call.open = true;
    assert_int_equal(drop_fully(&call.future.future), 0);
    assert_int_equal(call.future.out, 7);
    blocking_free(pool);
}

TEST(with_no_thread_to_be_had_a_job_fails_or_waits_for_another) {
#ifdef __GLIBC__
    async_blocking_pool_t *empty = blocking_new(1), *busy = blocking_new(2);
    call_t refused = {0}, running = {0}, queued = {0}, retried = {0};
    call_start(&running, busy);

    pthread_attr_t usual, impossible;
    assert_int_equal(pthread_getattr_default_np(&usual), 0);
    assert_int_equal(pthread_attr_init(&impossible), 0);
    assert_int_equal(pthread_attr_setstacksize(&impossible, SIZE_MAX - (SIZE_MAX >> 4)), 0);
    assert_int_equal(pthread_setattr_default_np(&impossible), 0);
    call_queue(&refused, empty);
    call_queue(&queued, busy);
    assert_int_equal(pthread_setattr_default_np(&usual), 0);
    pthread_attr_destroy(&usual);
    pthread_attr_destroy(&impossible);

    assert_int_equal(call_finish(&refused), ASYNC_ENOMEM);
    assert_int_equal(refused.entries, 0);
    call_queue(&retried, empty);
    assert_int_equal(call_finish(&retried), 0);
    assert_int_equal(threads_started(busy), 1);
    assert_int_equal(call_finish(&running), 0);
    assert_int_equal(call_finish(&queued), 0);
    blocking_free(empty);
    blocking_free(busy);
#else
    print_message("making a thread's start fail needs glibc\n");
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_gives_the_result_or_the_error),
        cmocka_unit_test(bad_arguments_are_errors),
        cmocka_unit_test(jobs_one_after_another_share_one_thread),
        cmocka_unit_test(threads_grow_to_the_bound_and_the_rest_wait_in_order),
        cmocka_unit_test(only_the_latest_waker_is_woken),
        cmocka_unit_test(dropped_before_it_is_submitted_it_starts_nothing),
        cmocka_unit_test(dropped_in_the_queue_it_leaves_at_once),
        cmocka_unit_test(dropped_while_running_it_is_told_and_a_timeout_waits_for_it),
        cmocka_unit_test(a_job_that_runs_on_reports_its_late_success),
        cmocka_unit_test(with_no_thread_to_be_had_a_job_fails_or_waits_for_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
