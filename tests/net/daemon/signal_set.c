/* SPDX-License-Identifier: MIT */
#include "fixture.h"
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static async_signal_set_t set, other;

static void send_signal(int number) { assert_int_equal(raise(number), 0); }

static int next_signal(async_signal_set_t *from) {
    async_signal_set_wait_t wait = async_signal_set_wait(from);
    assert_int_equal(finish(wait), 0);
    return wait.out;
}

static void expect_none(void) {
    async_signal_set_wait_t wait = async_signal_set_wait(&set);
    assert_pending(wait, hand);
    assert_int_equal(finish_dropping(&wait.future), ASYNC_ECANCELED);
}

static void close_set(async_signal_set_t *which) {
    async_close_t close = async_close(which);
    assert_int_equal(finish(close), 0);
}

static bool is_default(int number) {
    struct sigaction now;
    return sigaction(number, NULL, &now) == 0 && now.sa_handler == SIG_DFL;
}

TEST(a_waiter_is_woken_and_told_which_signal_came) {
    static const int numbers[] = {SIGALRM, SIGUSR1, SIGUSR1, SIGUSR2, SIGALRM};
    assert_int_equal(async_signal_set_init(&set, SIGUSR1, SIGUSR2, SIGALRM), 0);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        async_signal_set_wait_t wait = async_signal_set_wait(&set);
        assert_pending(wait, hand);
        int wakes = spy.wakes;
        send_signal(numbers[i]);
        await_wake(wakes);
        assert_int_equal(finish(wait), 0);
        assert_int_equal(wait.out, numbers[i]);
    }
    close_set(&set);
}

TEST(a_burst_that_fills_the_pipe_counts_once_and_hides_nothing) {
    assert_int_equal(async_signal_set_init(&set, SIGUSR1, SIGUSR2), 0);
    while (write((int)set.routes_[0].wakeup[1], "", 1) == 1) {
    }
    for (int i = 0; i < 100; i++) send_signal(SIGUSR1);
    send_signal(SIGUSR2);
    assert_int_equal(next_signal(&set), SIGUSR1);
    assert_int_equal(next_signal(&set), SIGUSR2);
    expect_none();
    close_set(&set);
}

TEST(signals_that_keep_coming_take_turns) {
    static const int numbers[] = {SIGUSR1, SIGUSR2, SIGALRM};
    assert_int_equal(async_signal_set_init_array(&set, numbers, 3), 0);
    for (int round = 0; round < 7; round++) {
        for (int i = 0; i < 3; i++) send_signal(numbers[i]);
        assert_int_equal(next_signal(&set), numbers[round % 3]);
    }
    close_set(&set);
}

TEST(a_wait_that_is_woken_and_dropped_or_refused_takes_nothing) {
    assert_int_equal(async_signal_set_init(&set, SIGUSR1, SIGUSR2), 0);
    async_signal_set_wait_t wait = async_signal_set_wait(&set), second = wait;
    assert_pending(wait, hand);
    int wakes = spy.wakes;
    send_signal(SIGUSR2);
    await_wake(wakes);
    assert_ready(second, hand, ASYNC_EBUSY);
    assert_int_equal(finish_dropping(&wait.future), ASYNC_ECANCELED);
    assert_int_equal(next_signal(&set), SIGUSR2);
    close_set(&set);
}

TEST(every_set_hears_what_came_since_it_began_and_the_last_restores) {
    assert_int_equal(async_signal_set_init(&other, SIGUSR1), 0);
    send_signal(SIGUSR1);
    assert_int_equal(async_signal_set_init(&set, SIGUSR2, SIGUSR1), 0);
    expect_none();
    assert_int_equal(next_signal(&other), SIGUSR1);
    send_signal(SIGUSR1);
    assert_int_equal(next_signal(&set), SIGUSR1);
    assert_int_equal(next_signal(&other), SIGUSR1);
    close_set(&set);
    assert_true(is_default(SIGUSR2) && !is_default(SIGUSR1));
    close_set(&other);
    assert_true(is_default(SIGUSR1));
}

TEST(a_repeated_number_counts_once) {
    int numbers[2 * ASYNC_MAX_SIGNALS];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) numbers[i] = SIGUSR1;
    assert_int_equal(async_signal_set_init_array(&set, numbers, COUNT_OF(numbers)), 0);
    send_signal(SIGUSR1);
    assert_int_equal(next_signal(&set), SIGUSR1);
    expect_none();
    close_set(&set);
    assert_true(is_default(SIGUSR1));
}

static void expect_closed(void) {
    async_signal_set_wait_t wait = async_signal_set_wait(&set);
    assert_ready(wait, hand, ASYNC_ECLOSED);
    close_set(&set);
    assert_true(is_default(SIGUSR1) && is_default(SIGUSR2));
}

/* Only the system knows that 128 is no signal, so the first two have been installed by then. */
TEST(a_bad_number_leaves_the_set_closed_and_the_dispositions_alone) {
    static const int bad[] = {0, -1, 1000, SIGKILL, SIGSTOP, SIGSEGV, 128};
    set = (async_signal_set_t){0};
    expect_closed();
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_int_equal(async_signal_set_init(&set, SIGUSR1, SIGUSR2, bad[i]), ASYNC_EINVAL);
        expect_closed();
    }
    assert_int_equal(async_signal_set_init_array(&set, bad, 0), ASYNC_EINVAL);
    assert_int_equal(async_signal_set_init_array(&set, NULL, 1), ASYNC_EINVAL);
    expect_closed();
}

TEST(a_set_holds_the_stated_number_of_signals) {
    static const int numbers[ASYNC_MAX_SIGNALS + 1] = {
        SIGUSR1, SIGUSR2, SIGHUP,  SIGINT, SIGQUIT, SIGPIPE, SIGALRM,  SIGTERM, SIGCHLD,
        SIGCONT, SIGTSTP, SIGTTIN, SIGURG, SIGTTOU, SIGXCPU, SIGWINCH, SIGXFSZ};
    assert_int_equal(async_signal_set_init_array(&set, numbers, COUNT_OF(numbers)), ASYNC_EFULL);
    expect_closed();
    assert_int_equal(async_signal_set_init_array(&set, numbers, ASYNC_MAX_SIGNALS), 0);
    send_signal(SIGWINCH);
    assert_int_equal(next_signal(&set), SIGWINCH);
    close_set(&set);
    expect_closed();
}

static bool child_lets_go(void) {
    async_signal_set_wait_t wait = async_signal_set_wait(&set);
    async_close_t close = async_close(&set);
    return is_default(SIGUSR1) && is_default(SIGUSR2) &&
           async_block_on(&wait.future) == ASYNC_ESHUTDOWN && async_block_on(&close.future) == 0 &&
           async_signal_set_init(&set, SIGUSR1) == 0 && raise(SIGUSR1) == 0;
}

TEST(a_forked_child_has_no_subscription_and_leaves_the_parents_alone) {
    int status;
    assert_int_equal(async_signal_set_init(&set, SIGUSR1, SIGUSR2), 0);
    expect_none();
    send_signal(SIGUSR2);
    pid_t child = fork();
    if (child == 0) _exit(!child_lets_go());
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(next_signal(&set), SIGUSR2);
    expect_none();
    close_set(&set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_waiter_is_woken_and_told_which_signal_came),
        NET_TEST(a_burst_that_fills_the_pipe_counts_once_and_hides_nothing),
        NET_TEST(signals_that_keep_coming_take_turns),
        NET_TEST(a_wait_that_is_woken_and_dropped_or_refused_takes_nothing),
        NET_TEST(every_set_hears_what_came_since_it_began_and_the_last_restores),
        NET_TEST(a_repeated_number_counts_once),
        NET_TEST(a_bad_number_leaves_the_set_closed_and_the_dispositions_alone),
        NET_TEST(a_set_holds_the_stated_number_of_signals),
        NET_TEST(a_forked_child_has_no_subscription_and_leaves_the_parents_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
