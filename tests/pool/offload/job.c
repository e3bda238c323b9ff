/* SPDX-License-Identifier: MIT */
/* Jobs that no future waits for. */
#include "fixture.h"
#include <libasync/internal/job.h>

typedef struct {
    async_blocking_job_t job;
    async_blocking_pool_t *pool;
    call_t call;
    int repeats;
    atomic_int ends, result;
} slot_t;

static int run(async_blocking_job_t *job) {
    return hold(&ASYNC_CONTAINER_OF(job, slot_t, job)->call, job);
}

static void complete(async_blocking_job_t *job, int result) {
    slot_t *slot = ASYNC_CONTAINER_OF(job, slot_t, job);
    slot->result = result;
    if (slot->repeats-- > 0) CHECK(async__job_submit(slot->pool, job, job->ops_) == 0);
    slot->ends++;
}

static const async__job_ops_t ops = {run, complete};

TEST(each_job_ends_in_exactly_one_way) {
    async_blocking_pool_t *pool = blocking_new(1);
    slot_t running = {.call = {.result = 5}}, removed = {0}, failed = {0}, refused = {0};
    assert_int_equal(async__job_submit(pool, &running.job, &ops), 0);
    assert_int_equal(async__job_submit(pool, &removed.job, &ops), 0);
    assert_int_equal(async__job_submit(pool, &failed.job, &ops), 0);
    WAIT_UNTIL(running.call.entries > 0);
    assert_true(async__job_cancel(pool, &removed.job));
    assert_false(async__job_cancel(pool, &running.job));
    WAIT_UNTIL(running.call.told);
    assert_int_equal(async_blocking_pool_close(pool, 0), ASYNC_EBUSY);
    assert_int_equal(async__job_submit(pool, &refused.job, &ops), ASYNC_ESHUTDOWN);
    running.call.open = true;
    blocking_free(pool);

    assert_int_equal(running.ends, 1);
    assert_int_equal(running.result, 5);
    assert_int_equal(failed.ends, 1);
    assert_int_equal(failed.result, ASYNC_ESHUTDOWN);
    assert_int_equal(removed.ends + refused.ends, 0);
    assert_int_equal(removed.call.entries + failed.call.entries + refused.call.entries, 0);
}

TEST(a_completion_may_submit_again_and_finds_its_thread_idle) {
    async_blocking_pool_t *pool = blocking_new(2);
    slot_t slot = {.pool = pool, .repeats = 99, .call = {.open = true}};
    assert_int_equal(async__job_submit(pool, &slot.job, &ops), 0);
    WAIT_UNTIL(slot.ends == 100);
    assert_int_equal(threads_started(pool), 1);
    blocking_free(pool);
    assert_int_equal(slot.call.entries, 100);
}

TEST(a_removed_job_is_submitted_again_uncancelled) {
    async_blocking_pool_t *pool = blocking_new(1);
    call_t running = {0};
    slot_t slot = {.call = {.open = true}};
    call_start(&running, pool);
    assert_int_equal(async__job_submit(pool, &slot.job, &ops), 0);
    assert_true(async__job_cancel(pool, &slot.job));
    assert_int_equal(async__job_submit(pool, &slot.job, &ops), 0);
    assert_false(async_blocking_job_is_cancelled(&slot.job));
    assert_int_equal(call_finish(&running), 0);
    WAIT_UNTIL(slot.ends == 1);
    blocking_free(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_job_ends_in_exactly_one_way),
        cmocka_unit_test(a_completion_may_submit_again_and_finds_its_thread_idle),
        cmocka_unit_test(a_removed_job_is_submitted_again_uncancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
