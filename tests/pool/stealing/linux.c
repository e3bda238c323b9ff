/* SPDX-License-Identifier: MIT */
/* What Linux can tell about the pool's threads. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fixture.h"

enum { WORKERS = 4 };

/* Describes its thread, which it keeps until every worker has one of these. */
typedef struct {
    ASYNC_CORO_VOID;
    latch_t *all;
    pid_t thread;
    sigset_t blocked;
    async_task_t task;
} probe_t;

ASYNC_FN(probe_t) {
    ASYNC_BEGIN;
    self->thread = gettid();
    pthread_sigmask(SIG_BLOCK, NULL, &self->blocked);
    latch_raise(self->all);
    latch_await(self->all, WORKERS);
    ASYNC_END;
}

static void probe_workers(async_pool_t *pool, probe_t probes[WORKERS]) {
    latch_t all = LATCH_INIT;
    for (int i = 0; i < WORKERS; i++) {
        probes[i] = ASYNC_NEW(probe_t, .all = &all);
        SPAWN(&pool->executor, probes[i]);
    }
    for (int i = 0; i < WORKERS; i++) assert_int_equal(async_task_wait(&probes[i].task), 0);
}

/* How often the threads have left a processor, or -1 if one of them is not asleep. */
static long switches_of(const probe_t probes[WORKERS]) {
    static const char key[] = "ctxt_switches:";
    long switches = 0;
    int asleep = 0;
    for (int i = 0; i < WORKERS; i++) {
        char line[256];
        snprintf(line, sizeof line, "/proc/self/task/%d/status", (int)probes[i].thread);
        FILE *file = fopen(line, "r");
        CHECK(file);
        while (fgets(line, sizeof line, file)) {
            const char *count = strstr(line, key);
            if (count) switches += strtol(count + strlen(key), NULL, 10);
            asleep += strstr(line, "State:\tS") == line;
        }
        fclose(file);
    }
    return asleep == WORKERS ? switches : -1;
}

/* They may take any time to settle, but a worker that polls never has a quiet spell. */
TEST(idle_workers_are_not_scheduled) {
    async_pool_t *pool = pool_new(WORKERS, NULL);
    probe_t probes[WORKERS];
    async_sleep_t hour = async_sleep(ASYNC_MS(3600000));
    async_task_t task = {0};
    assert_int_equal(async_spawn(&pool->executor, &task, &hour.future), 0);
    probe_workers(pool, probes);
    bool quiet = false;
    for (int spell = 0; spell < 100 && !quiet; spell++) {
        long before = switches_of(probes);
        usleep(before < 0 ? 20000 : 250000);
        quiet = before >= 0 && switches_of(probes) == before;
    }
    pool_free(pool);
    assert_true(quiet);
}

TEST(workers_leave_signals_to_other_threads) {
    async_pool_t *pool = pool_new(WORKERS, NULL);
    probe_t probes[WORKERS];
    sigset_t own;
    probe_workers(pool, probes);
    pool_free(pool);
    pthread_sigmask(SIG_BLOCK, NULL, &own);
    assert_false(sigismember(&own, SIGTERM));
    for (int i = 0; i < WORKERS; i++) {
        assert_true(sigismember(&probes[i].blocked, SIGTERM));
        assert_false(sigismember(&probes[i].blocked, SIGSEGV));
    }
}

TEST(the_systems_refusal_of_a_thread_is_returned) {
    static async_pool_t pool;
    static async_pool_worker_t workers[2];
#ifndef __GLIBC__
    print_message("Not checked: musl caps the default stack at 8 MiB, which is not refused\n");
    skip();
#endif
    pthread_attr_t usual, impossible;
    assert_int_equal(pthread_getattr_default_np(&usual), 0);
    pthread_attr_init(&impossible);
    size_t too_much = sizeof(size_t) > 4 ? SIZE_MAX / 4 + 1 : SIZE_MAX - 0xFFFFF;
    assert_int_equal(pthread_attr_setstacksize(&impossible, too_much), 0);
    assert_int_equal(pthread_setattr_default_np(&impossible), 0);
    int error = async_pool_init(&pool, workers, 2, NULL);
    assert_int_equal(pthread_setattr_default_np(&usual), 0);
    pthread_attr_destroy(&impossible);
    pthread_attr_destroy(&usual);
    assert_int_equal(error, ASYNC_ENOMEM);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idle_workers_are_not_scheduled),
        cmocka_unit_test(workers_leave_signals_to_other_threads),
        cmocka_unit_test(the_systems_refusal_of_a_thread_is_returned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
