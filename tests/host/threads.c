/* SPDX-License-Identifier: MIT */
/* Wakes across threads, with memory freed as soon as it may be. A lost wake hangs the test. */
#include "test.h"
#include <libasync/host.h>
#include <pthread.h>
#include <stdlib.h>

enum { ROUNDS = 300, WORKERS = 3 };

static pthread_t start_thread(void *(*body)(void *), void *data) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, body, data), 0);
    return thread;
}

/* A thread's body returns NULL for success. */
static void finish_thread(pthread_t thread) {
    void *failure = NULL;
    assert_int_equal(pthread_join(thread, &failure), 0);
    assert_null(failure);
}

static int await_slot(void *slot, async_context_t *cx) {
    return async_waker_slot_register(slot, cx->waker) ? 0 : ASYNC_EINPROGRESS;
}

static void *wake_slot(void *slot) {
    async_waker_slot_wake(slot);
    return NULL;
}

/* An executor that runs until it is told to stop. */
typedef struct {
    async_host_park_t host;
    async_timers_t timers;
    async_local_t local;
    async_waker_slot_t stop;
} runner_t;

static runner_t *runner_new(void) {
    runner_t *runner = calloc(1, sizeof *runner);
    assert_non_null(runner);
    assert_int_equal(async_host_park_init(&runner->host), 0);
    async_timers_init(&runner->timers, &runner->host.park);
    async_local_init(&runner->local, &runner->timers.park);
    return runner;
}

/* Frees the runner the moment that it has stopped. */
static void *run(void *data) {
    runner_t *runner = data;
    async_poll_fn_t stopped = async_poll_fn(await_slot, NULL, &runner->stop);
    if (async_local_block_on(&runner->local, &stopped.future) != 0) return runner;
    if (async_local_close(&runner->local, ASYNC_FOREVER) != 0) return runner;
    async_host_park_close(&runner->host);
    free(runner);
    return NULL;
}

TEST(a_woken_executor_can_be_freed_at_once) {
    for (int round = 0; round < ROUNDS; round++) {
        runner_t *runner = runner_new();
        pthread_t thread = start_thread(wake_slot, &runner->stop);
        assert_null(run(runner));
        finish_thread(thread);
    }
}

typedef struct {
    ASYNC_CORO(int);
    int value;
    async_sleep_t sleep;
    async_task_t task;
} job_t;

ASYNC_FN(job_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->sleep, async_sleep(self->value % 3 * ASYNC_US(20)));
    if (self->value % 10 == 9) ASYNC_FAIL(ASYNC_EUSER(9));
    ASYNC_RETURN(self->value);
    ASYNC_END;
}

static void free_job(async_task_t *task, void *data) {
    (void)data;
    free(ASYNC_CONTAINER_OF(task, job_t, task));
}

TEST(another_thread_waits_for_a_result) {
    static const async_task_hooks_t hooks = {.release = free_job};
    static const async_spawn_options_t options = {.hooks = &hooks};
    runner_t *runner = runner_new();
    pthread_t thread = start_thread(run, runner);
    for (int round = 0; round < ROUNDS; round++) {
        bool fails = round % 10 == 9;
        int result = -1;
        job_t *job = malloc(sizeof *job);
        assert_non_null(job);
        *job = ASYNC_NEW(job_t, .value = round);
        assert_int_equal(
            async_spawn_with(&runner->local.executor, &job->task, &job->future, &options), 0);
        assert_int_equal(async_task_wait_into(&job->task, job, &result),
                         fails ? ASYNC_EUSER(9) : 0);
        assert_int_equal(result, fails ? -1 : round);
    }
    wake_slot(&runner->stop);
    finish_thread(thread);
}

/* Races two sleeps on a queue that another thread is parked in. */
static void *use_shared_queue(void *timers) {
    async_host_park_t host;
    async_local_t local;
    bool ok = async_host_park_init(&host) == 0;
    host.park.timers = timers;
    async_local_init(&local, &host.park);
    for (int round = 0; ok && round < ROUNDS; round++) {
        int64_t duration_ns = round % 8 * ASYNC_US(10);
        int64_t start_ns = async_host_now();
        async_sleep_t *sleep = malloc(sizeof *sleep);
        if (!sleep) return timers;
        *sleep = async_sleep(round % 2 ? duration_ns : ASYNC_SECONDS(3600));
        async_timeout_t timeout = async_timeout(duration_ns, &sleep->future);
        int error = async_local_block_on(&local, &timeout.future);
        free(sleep);
        ok = error == (round % 2 ? 0 : ASYNC_ETIMEDOUT);
        ok = ok && async_host_now() - start_ns >= duration_ns;
        async_timers_advance(timers, async_host_now());
    }
    ok = async_local_close(&local, ASYNC_FOREVER) == 0 && ok;
    async_host_park_close(&host);
    return ok ? NULL : timers;
}

TEST(one_parked_thread_serves_a_shared_queue) {
    runner_t *runner = runner_new();
    pthread_t workers[WORKERS];
    async_timers_share(&runner->timers);
    pthread_t parked = start_thread(run, runner);
    for (size_t i = 0; i < WORKERS; i++)
        workers[i] = start_thread(use_shared_queue, &runner->timers);
    for (size_t i = 0; i < WORKERS; i++) finish_thread(workers[i]);
    assert_int_equal(async_timers_count(&runner->timers), 0);
    wake_slot(&runner->stop);
    finish_thread(parked);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_woken_executor_can_be_freed_at_once),
        cmocka_unit_test(another_thread_waits_for_a_result),
        cmocka_unit_test(one_parked_thread_serves_a_shared_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
