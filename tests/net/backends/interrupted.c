/* SPDX-License-Identifier: MIT */
/* Waits that a stream of signals keeps interrupting. The signals come far more often than any timer
 * here expires, so a wait that began afresh after each would never end. */
#include "fixture.h"
#include <libasync/sync.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#define DELAY_NS ASYNC_MS(30)

/* A starved wait shows as the stream's running out. */
enum { PERIOD_NS = 200000, MOST_SIGNALS = 100000, SIGNALS_BEFORE_ACTING = 20 };

static pthread_t victim, sender;
static atomic_int handled;
static atomic_bool stopping, ran_out;
static void (*action)(void);

static void count_signal(int number) {
    (void)number;
    handled++;
}

static void *send_signals(void *unused) {
    for (int i = 0; i < MOST_SIGNALS && !stopping; i++) {
        pthread_kill(victim, SIGUSR1);
        nanosleep(&(struct timespec){.tv_nsec = PERIOD_NS}, NULL);
        if (action && i >= SIGNALS_BEFORE_ACTING) {
            action();
            action = NULL;
        }
    }
    ran_out = !stopping;
    return unused;
}

/* Aims the stream at this thread. The sender calls `midway`, if there is one, once. */
static void start_signals(int flags, void (*midway)(void)) {
    struct sigaction handler = {.sa_handler = count_signal, .sa_flags = flags};
    assert_int_equal(sigaction(SIGUSR1, &handler, NULL), 0);
    victim = pthread_self();
    action = midway;
    handled = 0;
    stopping = false;
    assert_int_equal(pthread_create(&sender, NULL, send_signals, NULL), 0);
    while (!handled) nanosleep(&(struct timespec){.tv_nsec = PERIOD_NS}, NULL);
}

static void stop_signals(void) {
    stopping = true;
    assert_int_equal(pthread_join(sender, NULL), 0);
    assert_false(ran_out);
}

static void expect_a_full_sleep(int (*block_on)(async_future_t *)) {
    for (int restart = 0; restart < 2; restart++) {
        start_signals(restart ? SA_RESTART : 0, NULL);
        int64_t start_ns = async_host_now();
        async_sleep_t sleep = async_sleep(DELAY_NS);
        int error = block_on(&sleep.future);
        int64_t slept_ns = async_host_now() - start_ns;
        stop_signals();
        assert_int_equal(error, 0);
        assert_true(slept_ns >= DELAY_NS);
    }
}

TEST(a_timer_on_the_reactor_is_neither_early_nor_starved) { expect_a_full_sleep(net_block_on); }

TEST(a_timer_on_the_host_park_is_neither_early_nor_starved) { expect_a_full_sleep(async_block_on); }

static async_token_t token;

static void cancel_token(void) { async_token_cancel(&token); }

static void expect_a_wake(int (*block_on)(async_future_t *)) {
    async_token_init(&token, NULL);
    async_pending_t nothing = async_pending();
    async_with_token_t wait = async_with_token(&token, &nothing.future);
    start_signals(0, cancel_token);
    int error = block_on(&wait.future);
    stop_signals();
    async_token_close(&token);
    assert_int_equal(error, ASYNC_ECANCELED);
}

TEST(a_wake_from_another_thread_reaches_the_reactor) { expect_a_wake(net_block_on); }

TEST(a_wake_from_another_thread_reaches_the_host_park) { expect_a_wake(async_block_on); }

static int client_fd;
static ssize_t written;

static void write_to_server(void) { written = write(client_fd, "late", 4); }

TEST(bytes_reach_a_read_that_waits) {
    char text[8];
    connect_pair(&client, &server);
    client_fd = (int)async_tcp_descriptor(&client);
    async_read_t read = async_read(&server.stream, text, sizeof text);
    start_signals(0, write_to_server);
    int error = net_block_on(&read.future);
    stop_signals();
    assert_int_equal(error, 0);
    assert_int_equal(read.out, written);
    assert_memory_equal(text, "late", 4);
}

TEST(connections_are_made_used_and_closed) {
    start_signals(0, NULL);
    while (handled < 100 && !ran_out) {
        connect_pair(&client, &server);
        for (int i = 0; i < 20; i++) {
            send_text(&client, "there");
            expect_text(&server, "there");
        }
        close_tcp(&client);
        expect_end(&server);
        close_tcp(&server);
    }
    stop_signals();
}

TEST(a_wait_on_a_pool_with_a_limit_lasts_that_long) {
    static async_runtime_t pooled;
    async_pool_worker_t workers[1];
    async_runtime_options_t options = {.reactor.backend = async_reactor_backend(hand->reactor),
                                       .workers = workers,
                                       .worker_count = COUNT_OF(workers)};
    assert_int_equal(async_runtime_init(&pooled, &options), 0);
    async_task_t task = {0};
    async_pending_t nothing = async_pending();
    assert_int_equal(async_spawn(&pooled.executor, &task, &nothing.future), 0);
    start_signals(0, NULL);
    int64_t start_ns = async_host_now();
    int error = async_pool_wait_idle(&pooled.pool_, DELAY_NS);
    int64_t waited_ns = async_host_now() - start_ns;
    int closed = async_runtime_close(&pooled, ASYNC_FOREVER);
    stop_signals();
    assert_int_equal(error, ASYNC_EBUSY);
    assert_true(waited_ns >= DELAY_NS);
    assert_int_equal(closed, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_timer_on_the_reactor_is_neither_early_nor_starved),
        NET_TEST(a_timer_on_the_host_park_is_neither_early_nor_starved),
        NET_TEST(a_wake_from_another_thread_reaches_the_reactor),
        NET_TEST(a_wake_from_another_thread_reaches_the_host_park),
        NET_TEST(bytes_reach_a_read_that_waits),
        NET_TEST(connections_are_made_used_and_closed),
        NET_TEST(a_wait_on_a_pool_with_a_limit_lasts_that_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
