/* SPDX-License-Identifier: MIT */
/* The calls that block, from inside a task of an executor that the user wrote. */
#include "test.h"
#include <libasync/pool.h>

static async_pool_t pool;
static async_blocking_pool_t blocking;

static async_waker_t mark(uintptr_t tag) {
    (void)tag;
    return async_waker_noop();
}

static int admit(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    (void)executor, (void)task, (void)after;
    return 0;
}

static bool retire(async_executor_t *executor, async_task_t *task) {
    (void)executor, (void)task;
    return true;
}

static int try_to_block(void *data, async_context_t *cx) {
    async_ready_t ready = async_ready(0);
    async_task_t unspawned = {0};
    (void)data, (void)cx;
    assert_int_equal(async_block_on(&ready.future), ASYNC_EDEADLK);
    assert_int_equal(async_task_wait(&unspawned), ASYNC_EDEADLK);
    assert_int_equal(async_pool_block_on(&pool, &ready.future), ASYNC_EDEADLK);
    assert_int_equal(async_pool_wait_idle(&pool, 0), ASYNC_EDEADLK);
    assert_int_equal(async_pool_close(&pool, 0), ASYNC_EDEADLK);
    assert_int_equal(async_blocking_pool_close(&blocking, 0), ASYNC_EDEADLK);
    assert_false(async_future_is_done(&ready.future));
    return ASYNC_EUSER(1);
}

TEST(they_refuse_inside_the_task_and_work_after_it) {
    static const async_executor_ops_t ops = {
        .wake = {.mark = mark}, .admit = admit, .retire = retire};
    static async_pool_worker_t worker;
    static async_blocking_thread_t thread;
    async_executor_t executor = {&ops};
    async_context_t cx = async_context_noop();
    async_poll_fn_t work = async_poll_fn(try_to_block, NULL, NULL);
    async_task_t task = {0};
    assert_int_equal(async_pool_init(&pool, &worker, 1, NULL), 0);
    assert_int_equal(async_blocking_pool_init(&blocking, &thread, 1), 0);
    assert_int_equal(async_spawn(&executor, &task, &work.future), 0);
    assert_true(async_task_run(&task, &cx));
    assert_int_equal(async_task_wait(&task), ASYNC_EUSER(1));
    assert_int_equal(async_pool_close(&pool, ASYNC_FOREVER), 0);
    assert_int_equal(async_blocking_pool_close(&blocking, ASYNC_FOREVER), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_refuse_inside_the_task_and_work_after_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
