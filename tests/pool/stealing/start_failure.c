/* SPDX-License-Identifier: MIT */
/* A pool that gets only some of its threads. The linker prefers these thread calls to the
 * library's. */
#include "fixture.h"

static int allowed, running;

static void *thread_main(void *argument) {
    async__thread_t *thread = argument;
    thread->run(thread->data);
    return NULL;
}

int async__thread_start(async__thread_t *thread, void (*run)(void *data), void *data) {
    if (running == allowed) return ASYNC_ENOMEM;
    pthread_t handle;
    thread->run = run;
    thread->data = data;
    CHECK(pthread_create(&handle, NULL, thread_main, thread) == 0);
    thread->handle = (uintptr_t)handle;
    running++;
    return 0;
}

void async__thread_join(async__thread_t *thread) {
    CHECK(pthread_join((pthread_t)thread->handle, NULL) == 0);
    running--;
}

TEST(a_failed_start_leaves_no_thread_and_takes_no_task) {
    static async_pool_t pool;
    static async_pool_worker_t workers[4];
    errand_t errand = ASYNC_NEW(errand_t, .naps = 1);
    for (allowed = 0; allowed < 4; allowed++) {
        assert_int_equal(async_pool_init(&pool, workers, 4, NULL), ASYNC_ENOMEM);
        assert_int_equal(running, 0);
        assert_int_equal(async_pool_block_on(&pool, &errand.future), ASYNC_ESHUTDOWN);
    }
    assert_int_equal(async_pool_init(&pool, workers, 4, NULL), 0);
    assert_int_equal(async_pool_block_on(&pool, &errand.future), 0);
    assert_int_equal(async_pool_close(&pool, ASYNC_FOREVER), 0);
    assert_int_equal(running, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_start_leaves_no_thread_and_takes_no_task),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
