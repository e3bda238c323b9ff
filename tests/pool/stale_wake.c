/* SPDX-License-Identifier: MIT */
/* A waker that is woken after its task has ended, on each executor. */
#include "panic.h"
#include <libasync/pool.h>

static void require_assertions(void) {
#ifndef ASYNC__ASSERTIONS
    print_message("Only a build with assertions looks for this misuse\n");
    skip();
#endif
}

static int keep_waker(void *waker, async_context_t *cx) {
    *(async_waker_t *)waker = cx->waker;
    return 0;
}

static async_task_t task;
static async_waker_t kept;

TEST(it_panics_on_a_local_executor) {
    static async_host_park_t host;
    static async_local_t local;
    require_assertions();
    async_poll_fn_t work = async_poll_fn(keep_waker, NULL, &kept);
    assert_int_equal(async_host_park_init(&host), 0);
    async_local_init(&local, &host.park);
    assert_int_equal(async_spawn(&local.executor, &task, &work.future), 0);
    assert_int_equal(async_local_run(&local), 0);
    assert_panics("async_waker_slot_t", async_waker_wake(kept));
    assert_false(async_local_has_ready(&local));
    assert_int_equal(async_local_close(&local, 0), 0);
    async_host_park_close(&host);
}

TEST(it_panics_on_a_pool) {
    static async_pool_worker_t worker;
    static async_pool_t pool;
    require_assertions();
    async_poll_fn_t work = async_poll_fn(keep_waker, NULL, &kept);
    assert_int_equal(async_pool_init(&pool, &worker, 1, NULL), 0);
    assert_int_equal(async_spawn(&pool.executor, &task, &work.future), 0);
    assert_int_equal(async_task_wait(&task), 0);
    assert_panics("async_waker_slot_t", async_waker_wake(kept));
    assert_int_equal(async_pool_close(&pool, ASYNC_FOREVER), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_panics_on_a_local_executor),
        cmocka_unit_test(it_panics_on_a_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
