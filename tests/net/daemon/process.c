/* SPDX-License-Identifier: MIT */
/* The runtime in a POSIX process: signals, another loop, and fork. */
#include "fixture.h"
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_signal(async_signal_t *signal) {
    async_signal_close_t close = async_signal_close(signal);
    assert_int_equal(finish(close), 0);
}

static void expect_signal(async_signal_t *signal) {
    async_signal_wait_t wait = async_signal_wait(signal);
    assert_int_equal(finish(wait), 0);
}

static void expect_no_signal(async_signal_t *signal) {
    async_signal_wait_t wait = async_signal_wait(signal);
    async_timeout_t timeout = async_timeout(ASYNC_MS(2), &wait.future);
    assert_int_equal(finish(timeout), ASYNC_ETIMEDOUT);
}

static atomic_int own_handler_calls;

static void own_handler(int number) {
    (void)number;
    own_handler_calls++;
}

static void install_own_handler(int number) {
    struct sigaction action = {0};
    action.sa_handler = own_handler;
    own_handler_calls = 0;
    assert_int_equal(sigaction(number, &action, NULL), 0);
}

static int open_beside(async_runtime_t *other, async_pool_worker_t *workers, size_t count) {
    async_runtime_options_t options = {
        .reactor.backend = getenv("ASYNC_TEST_BACKEND"), .workers = workers, .worker_count = count};
    return async_runtime_init(other, &options);
}

TEST(a_signal_is_kept_between_waits_and_heard_by_its_own_subscribers) {
    async_signal_t term, hang_up;
    assert_int_equal(async_signal_init(&term, SIGTERM), 0);
    assert_int_equal(async_signal_init(&hang_up, SIGHUP), 0);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(raise(SIGTERM), 0);
        expect_signal(&term);
        expect_no_signal(&term);
    }
    expect_no_signal(&hang_up);
    close_signal(&term);
    close_signal(&hang_up);
}

TEST(a_dropped_wait_loses_no_signal) {
    async_signal_t signal;
    assert_int_equal(async_signal_init(&signal, SIGUSR1), 0);
    for (int point = 0; point < 3; point++) {
        int wakes = spy.wakes;
        async_signal_wait_t wait = async_signal_wait(&signal);
        if (point > 0) assert_pending(wait, hand);
        assert_int_equal(raise(SIGUSR1), 0);
        if (point > 1) await_wake(wakes);
        assert_int_equal(finish_dropping(&wait.future), ASYNC_ECANCELED);
        expect_signal(&signal);
    }
    close_signal(&signal);
}

TEST(the_last_close_puts_back_the_disposition) {
    async_signal_t signals[3];
    install_own_handler(SIGUSR1);
    for (size_t i = 0; i < 3; i++) assert_int_equal(async_signal_init(&signals[i], SIGUSR1), 0);
    close_signal(&signals[1]);
    assert_int_equal(raise(SIGUSR1), 0);
    expect_signal(&signals[0]);
    expect_signal(&signals[2]);
    close_signal(&signals[2]);
    assert_int_equal(raise(SIGUSR1), 0);
    expect_signal(&signals[0]);
    assert_int_equal(own_handler_calls, 0);

    async_signal_close_t unpolled = async_signal_close(&signals[0]);
    assert_int_equal(finish_dropping(&unpolled.future), 0);
    assert_int_equal(raise(SIGUSR1), 0);
    assert_int_equal(own_handler_calls, 1);
}

TEST(a_close_fails_the_wait) {
    async_signal_t signal;
    assert_int_equal(async_signal_init(&signal, SIGUSR1), 0);
    async_signal_wait_t wait = async_signal_wait(&signal), second = wait, late = wait;
    async_signal_close_t close = async_signal_close(&signal), again = close;
    assert_pending(wait, hand);
    assert_ready(second, hand, ASYNC_EBUSY);
    assert_pending(close, hand);
    assert_ready(again, hand, ASYNC_EBUSY);
    assert_int_equal(finish(wait), ASYNC_ECLOSED);
    assert_int_equal(finish_dropping(&close.future), 0);
    assert_ready(late, hand, ASYNC_ECLOSED);
    close_signal(&signal);
}

TEST(what_cannot_be_awaited_is_refused) {
    static const int bad[] = {-1, 0, SIGKILL, SIGSTOP, SIGSEGV, SIGBUS, SIGFPE, SIGILL, 100000};
    async_signal_t signal = {0};
    close_signal(&signal);
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_int_equal(async_signal_init(&signal, bad[i]), ASYNC_EINVAL);
        async_signal_wait_t wait = async_signal_wait(&signal);
        assert_ready(wait, hand, ASYNC_ECLOSED);
        close_signal(&signal);
    }
}

TEST(subscribers_in_two_runtimes_both_hear) {
    static async_pool_worker_t workers[2];
    static async_runtime_t pooled;
    async_signal_t here, there;
    async_task_t task = {0};
    assert_int_equal(open_beside(&pooled, workers, COUNT_OF(workers)), 0);
    assert_int_equal(async_signal_init(&here, SIGINT), 0);
    assert_int_equal(async_signal_init(&there, SIGINT), 0);
    async_signal_wait_t wait = async_signal_wait(&there);
    assert_int_equal(async_spawn(&pooled.executor, &task, &wait.future), 0);
    assert_int_equal(raise(SIGINT), 0);
    expect_signal(&here);
    assert_int_equal(async_task_wait(&task), 0);
    close_signal(&here);
    async_signal_close_t close = async_signal_close(&there);
    assert_int_equal(async_runtime_block_on(&pooled, &close.future), 0);
    assert_int_equal(async_runtime_close(&pooled, ASYNC_FOREVER), 0);
}

static void *raise_many(void *done) {
    for (int i = 0; i < 5000; i++) (void)raise(SIGUSR2);
    atomic_store((atomic_bool *)done, true);
    return NULL;
}

TEST(a_handler_on_another_thread_never_meets_a_closed_subscription) {
    pthread_t thread;
    atomic_bool done = false;
    async_signal_t steady;
    assert_int_equal(async_signal_init(&steady, SIGUSR2), 0);
    assert_int_equal(pthread_create(&thread, NULL, raise_many, &done), 0);
    while (!atomic_load(&done)) {
        async_signal_t *brief = malloc(sizeof *brief);
        assert_int_equal(async_signal_init(brief, SIGUSR2), 0);
        close_signal(brief);
        free(brief);
    }
    assert_int_equal(pthread_join(thread, NULL), 0);
    expect_signal(&steady);
    close_signal(&steady);
}

static int64_t step(void) {
    int64_t timeout_ns = -1;
    assert_int_equal(async_runtime_step(&runtime, &timeout_ns), 0);
    return timeout_ns;
}

static bool is_readable_within(int timeout_ms) {
    struct pollfd entry = {.fd = (int)async_runtime_descriptor(&runtime), .events = POLLIN};
    return poll(&entry, 1, timeout_ms) == 1;
}

/* An outer loop. The limit only turns a lost wake into a failure. */
static void step_until_finished(async_task_t *task) {
    for (int64_t timeout_ns = step(); !async_task_is_finished(task); timeout_ns = step()) {
        if (timeout_ns == ASYNC_FOREVER)
            assert_true(is_readable_within(30000));
        else if (timeout_ns > 0)
            is_readable_within((int)(timeout_ns / ASYNC_MS(1)) + 1);
    }
}

/* Steps until the outer loop would sleep, which a runtime that made it spin never allows. */
static void step_until_quiet(void) {
    for (int steps = 0; step() != ASYNC_FOREVER || is_readable_within(0); steps++)
        assert_true(steps < 10);
}

static void need_a_descriptor(void) {
    not_on("poll", "it has no descriptor");
    if (getenv("ASYNC_TEST_ONE_THREAD")) not_on("io_uring", "on one thread it has no descriptor");
}

TEST(another_loop_runs_sockets_timers_and_spawns) {
    need_a_descriptor();
    char byte = 0;
    async_task_t reader = {0}, sleeper = {0};
    connect_pair(&client, &server);
    step_until_quiet();
    async_read_t read = async_read(&server.stream, &byte, 1);
    assert_int_equal(async_spawn(&runtime.executor, &reader, &read.future), 0);
    assert_true(is_readable_within(30000));
    step_until_quiet();
    assert_int_equal(write((int)async_tcp_descriptor(&client), "x", 1), 1);
    assert_true(is_readable_within(30000));
    step_until_finished(&reader);
    assert_int_equal(byte, 'x');

    async_sleep_t sleep = async_sleep(ASYNC_MS(3));
    assert_int_equal(async_spawn(&runtime.executor, &sleeper, &sleep.future), 0);
    step_until_finished(&sleeper);
    step_until_quiet();
}

static int do_nothing(void *data, const async_blocking_job_t *job) {
    (void)data;
    (void)job;
    return 0;
}

TEST(another_loop_hears_wakes_from_other_threads) {
    need_a_descriptor();
    async_blocking_thread_t thread;
    async_blocking_pool_t blocking;
    assert_int_equal(async_blocking_pool_init(&blocking, &thread, 1), 0);
    for (int i = 0; i < 300; i++) {
        async_task_t task = {0};
        async_blocking_t job = async_blocking(&blocking, do_nothing, NULL);
        assert_int_equal(async_spawn(&runtime.executor, &task, &job.future), 0);
        step_until_finished(&task);
    }
    assert_int_equal(async_blocking_pool_close(&blocking, ASYNC_FOREVER), 0);
}

typedef struct {
    ASYNC_CORO_VOID;
    int polls;
} spin_t;

ASYNC_FN(spin_t) {
    ASYNC_BEGIN;
    while (++self->polls < 3) ASYNC_YIELD;
    ASYNC_END;
}

TEST(a_step_polls_each_task_once) {
    async_task_t task = {0};
    spin_t spin = ASYNC_NEW(spin_t);
    assert_int_equal(async_spawn(&runtime.executor, &task, &spin.future), 0);
    for (int i = 1; i <= 3; i++) {
        assert_true(step() == (i < 3 ? 0 : ASYNC_FOREVER));
        assert_int_equal(spin.polls, i);
    }
}

/* Returns the exit status: 0, or which part failed. */
static int live_as_child(void) {
    async_signal_t signal;
    async_runtime_abandon(&runtime);
    if (async_runtime_run(&runtime) != ASYNC_ESHUTDOWN) return 1;
    if (raise(SIGUSR1) != 0 || own_handler_calls != 1) return 2;
    if (open_beside(&runtime, NULL, 0) || async_signal_init(&signal, SIGUSR1)) return 3;
    async_signal_wait_t wait = async_signal_wait(&signal);
    async_signal_close_t close = async_signal_close(&signal);
    if (raise(SIGUSR1) != 0 || async_runtime_block_on(&runtime, &wait.future)) return 4;
    if (async_runtime_block_on(&runtime, &close.future)) return 5;
    return async_runtime_close(&runtime, ASYNC_FOREVER) ? 6 : 0;
}

TEST(a_forked_child_starts_afresh_and_the_parent_goes_on) {
    char byte = 0;
    async_signal_t signal;
    install_own_handler(SIGUSR1);
    assert_int_equal(async_signal_init(&signal, SIGUSR1), 0);
    connect_pair(&client, &server);
    async_read_t read = async_read(&server.stream, &byte, 1);
    assert_pending(read, hand);
    expect_no_signal(&signal);

    pid_t child = fork();
    if (child == 0) _exit(live_as_child());
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);

    send_text(&client, "p");
    assert_int_equal(finish(read), 0);
    assert_int_equal(byte, 'p');
    expect_no_signal(&signal);
    assert_int_equal(raise(SIGUSR1), 0);
    expect_signal(&signal);
    close_signal(&signal);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_signal_is_kept_between_waits_and_heard_by_its_own_subscribers),
        NET_TEST(a_dropped_wait_loses_no_signal),
        NET_TEST(the_last_close_puts_back_the_disposition),
        NET_TEST(a_close_fails_the_wait),
        NET_TEST(what_cannot_be_awaited_is_refused),
        NET_TEST(subscribers_in_two_runtimes_both_hear),
        NET_TEST(a_handler_on_another_thread_never_meets_a_closed_subscription),
        NET_TEST(another_loop_runs_sockets_timers_and_spawns),
        NET_TEST(another_loop_hears_wakes_from_other_threads),
        NET_TEST(a_step_polls_each_task_once),
        NET_TEST(a_forked_child_starts_afresh_and_the_parent_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
