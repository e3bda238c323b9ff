/* SPDX-License-Identifier: MIT */
#include "sweep.h"
#include <signal.h>

static async_signal_set_t set;

static void raise_both(int turn) { MUST(raise(turn == 0 ? SIGUSR1 : SIGUSR2)); }

static bool is_default(int number) {
    struct sigaction now;
    return sigaction(number, NULL, &now) == 0 && now.sa_handler == SIG_DFL;
}

SWEEP(signal_set_wait) {
    MUST(async_signal_set_init(&set, SIGUSR1, SIGUSR2));
    async_signal_set_wait_t future = async_signal_set_wait(&set), again = future, second = future;
    bool took = sweep(future, raise_both);
    if (!took) MUST(await(again));
    EXPECT(took ? future.out == SIGUSR1 : future.out == 0 && again.out == SIGUSR1);
    EXPECT(await(second) == 0 && second.out == SIGUSR2);
    close_and_wait(async_close(&set));
}

SWEEP(signal_set_close_under_a_waiter) {
    async_task_t task;
    MUST(async_signal_set_init(&set, SIGUSR1, SIGUSR2));
    async_signal_set_wait_t wait = async_signal_set_wait(&set);
    async_yield_t yield = async_yield();
    start(&task, &wait.future);
    MUST(await(yield));
    async_close_t future = async_close(&set);
    EXPECT(sweep(future, NULL) && wait.error == ASYNC_ECLOSED);
    EXPECT(is_default(SIGUSR1) && is_default(SIGUSR2));
}
