/* SPDX-License-Identifier: MIT */
/* What a forked child can do with each kind of object, and what a process's threads and
 * subscriptions are given. */
#include "fixture.h"
#include <libasync/foreign.h>
#include <libasync/pool.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __SANITIZE_THREAD__
#define UNDER_TSAN
#elif defined __has_feature
#if __has_feature(thread_sanitizer)
#define UNDER_TSAN
#endif
#endif

/* A child cannot use the runner's assertions. */
#define EXPECT(condition) ((condition) ? (void)0 : give_up(__LINE__))

static void give_up(int line) {
    (void)fprintf(stderr, "the child failed at line %d\n", line);
    _exit(1);
}

/* Returns the child's status. */
static int in_child(void (*body)(void)) {
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        body();
        _exit(0);
    }
    return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

static async_runtime_t other;
static async_runtime_options_t options;
static async_signal_t subscription;
static async_blocking_pool_t blocking;
static async_resolver_t resolver;
static async_foreign_t foreign;
static bool released;

static int nap_on(async_runtime_t *on) {
    async_sleep_t nap = async_sleep(1000);
    return async_runtime_block_on(on, &nap.future);
}

static void open_other(size_t worker_count) {
    static async_pool_worker_t workers[1];
    options = (async_runtime_options_t){.workers = workers, .worker_count = worker_count};
    options.reactor.backend = async_reactor_backend(&runtime.reactor);
    assert_int_equal(async_runtime_init(&other, &options), 0);
}

static void use_sockets(void) {
    char byte;
    async_read_t reading = async_read(&server.stream, &byte, 1);
    async_signal_wait_t wait = async_signal_wait(&subscription);
    async_close_t closing = async_tcp_close(&server);
    async_signal_close_t ending = async_signal_close(&subscription);
    EXPECT(async_block_on(&reading.future) == ASYNC_ESHUTDOWN);
    EXPECT(async_block_on(&wait.future) == ASYNC_ESHUTDOWN);
    EXPECT(nap_on(&runtime) == ASYNC_ESHUTDOWN);
    EXPECT(async_block_on(&closing.future) == 0 && async_block_on(&ending.future) == 0);
    EXPECT(async_runtime_close(&runtime, ASYNC_FOREVER) == 0);
}

static void close_subscription(async_signal_t *signal) {
    async_signal_close_t ending = async_signal_close(signal);
    assert_int_equal(finish(ending), 0);
}

static void expect_one_signal(async_signal_t *signal) {
    async_signal_wait_t wait = async_signal_wait(signal);
    assert_int_equal(finish(wait), 0);
    wait = async_signal_wait(signal);
    assert_int_equal(async_future_poll(&wait.future, hand), ASYNC_PENDING);
    assert_int_equal(finish_dropping(&wait.future), ASYNC_ECANCELED);
}

TEST(sockets_in_use_refuse_and_close_without_disturbing_the_parent) {
    connect_pair(&client, &server);
    send_text(&client, "before");
    expect_text(&server, "before");
    assert_int_equal(async_signal_init(&subscription, SIGUSR1), 0);
    assert_int_equal(raise(SIGUSR1), 0);
    assert_int_equal(in_child(use_sockets), 0);
    send_text(&client, "after");
    expect_text(&server, "after");
    expect_one_signal(&subscription);
    close_subscription(&subscription);
}

static void use_runtime(void) {
    const char *backend = options.reactor.backend;
    bool works =
        options.worker_count == 0 && (!strcmp(backend, "epoll") || !strcmp(backend, "poll"));
    if (options.worker_count > 0) {
        async_task_t task = {0};
        async_sleep_t nap = async_sleep(1000);
        EXPECT(async_spawn(&other.executor, &task, &nap.future) == ASYNC_ESHUTDOWN);
    }
    EXPECT(nap_on(&other) == (works ? 0 : ASYNC_ESHUTDOWN));
    EXPECT(async_runtime_close(&other, ASYNC_FOREVER) == 0);
}

static void start_afresh(void) {
    async_runtime_abandon(&other);
#ifdef UNDER_TSAN
    options.worker_count = 0; /* it cannot follow a thread that such a child starts */
#endif
    EXPECT(async_runtime_init(&other, &options) == 0 && nap_on(&other) == 0);
    EXPECT(async_runtime_close(&other, ASYNC_FOREVER) == 0);
}

typedef struct {
    ASYNC_CORO(int);
} forker_t;

ASYNC_FN(forker_t) {
    ASYNC_BEGIN;
    ASYNC_RETURN(in_child(start_afresh));
    ASYNC_END;
}

TEST(a_runtime_works_or_refuses_and_a_task_may_fork) {
    for (size_t workers = 0; workers < 2; workers++) {
        forker_t forker = ASYNC_NEW(forker_t);
        open_other(workers);
        assert_int_equal(in_child(use_runtime), 0);
        assert_int_equal(async_runtime_block_on(&other, &forker.future), 0);
        assert_int_equal(forker.out, 0);
        assert_int_equal(async_runtime_close(&other, ASYNC_FOREVER), 0);
    }
}

static int use_much_stack(void *data, const async_blocking_job_t *job) {
    volatile char bytes[768 * 1024];
    (void)data, (void)job;
    for (size_t i = sizeof bytes; i > 0; i -= 1024) bytes[i - 1024] = 1;
    return bytes[0];
}

static void use_blocking_pool(void) {
    async_address_t address;
    async_blocking_t job = async_blocking(&blocking, use_much_stack, NULL);
    async_resolve_t look_up = async_resolve(&resolver, "localhost", 80, &address, 1);
    EXPECT(async_block_on(&job.future) == ASYNC_ESHUTDOWN);
    EXPECT(async_block_on(&look_up.future) == ASYNC_ESHUTDOWN);
    EXPECT(async_resolver_close(&resolver, ASYNC_FOREVER) == 0);
    EXPECT(async_blocking_pool_close(&blocking, ASYNC_FOREVER) == 0);
}

TEST(a_blocking_pool_has_deep_stacks_and_refuses_in_a_child) {
    static async_blocking_thread_t thread;
    static async_resolver_slot_t slot;
    assert_int_equal(async_blocking_pool_init(&blocking, &thread, 1), 0);
    assert_int_equal(async_resolver_init(&resolver, &blocking, &slot, 1), 0);
    async_blocking_t job = async_blocking(&blocking, use_much_stack, NULL);
    assert_int_equal(async_block_on(&job.future), 0);
    assert_int_equal(job.out, 1);
    assert_int_equal(in_child(use_blocking_pool), 0);
    assert_int_equal(async_resolver_close(&resolver, ASYNC_FOREVER), 0);
    assert_int_equal(async_blocking_pool_close(&blocking, ASYNC_FOREVER), 0);
}

static void ignore(void *data) { (void)data; }
static void note_release(void *data) { *(bool *)data = true; }

static void use_foreign_loop(void) {
    async_task_t task = {0};
    async_sleep_t nap = async_sleep(1000);
    async_foreign_dispatch(&foreign);
    EXPECT(released && async_spawn(&foreign.executor, &task, &nap.future) == ASYNC_ESHUTDOWN);
}

TEST(a_foreign_loop_without_its_timer_thread_is_released) {
    static const async_foreign_ops_t ops = {.schedule = ignore, .released = note_release};
    assert_int_equal(async_foreign_register(&foreign, &ops, &released), 0);
    assert_int_equal(in_child(use_foreign_loop), 0);
    async_foreign_unregister(&foreign);
    async_foreign_dispatch(&foreign);
    assert_true(released);
}

TEST(a_burst_counts_once_for_each_subscription_that_is_left) {
    static const size_t order[] = {2, 4, 0, 3, 1};
    async_signal_t signals[COUNT_OF(order)];
    for (size_t i = 0; i < COUNT_OF(order); i++)
        assert_int_equal(async_signal_init(&signals[i], SIGUSR1), 0);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        for (int burst = 0; burst < 700; burst++) assert_int_equal(raise(SIGUSR1), 0);
        for (size_t left = i; left < COUNT_OF(order); left++)
            expect_one_signal(&signals[order[left]]);
        close_subscription(&signals[order[i]]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(sockets_in_use_refuse_and_close_without_disturbing_the_parent),
        NET_TEST(a_runtime_works_or_refuses_and_a_task_may_fork),
        NET_TEST(a_blocking_pool_has_deep_stacks_and_refuses_in_a_child),
        NET_TEST(a_foreign_loop_without_its_timer_thread_is_released),
        NET_TEST(a_burst_counts_once_for_each_subscription_that_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
