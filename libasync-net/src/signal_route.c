/* SPDX-License-Identifier: MIT */
/* The lock guards the dispositions and every change to the lists of subscribers. A handler takes no
 * lock: it walks its list while counted in `handlers`, and whoever has unlinked a subscriber waits
 * for that count to reach 0 before the subscriber's pipe and memory go.
 */
#include "signal_route.h"
#include "platform/platform.h"
#include <libasync/internal/port.h>
#include <signal.h>

#ifndef _WIN32
#include <errno.h>
#include <pthread.h>
#endif

/* `NSIG` leaves out the real-time signals on some systems. */
enum { MOST_SIGNALS = 129 };

typedef ASYNC__ATOMIC(async_signal_t *) link_t;

static async__lock_t lock;
static link_t subscribers[MOST_SIGNALS];
static ASYNC__ATOMIC(uintptr_t) handlers;
static bool hooked;

/* Returns whether anyone has subscribed. */
static bool notify_subscribers(int number) {
    async__fetch_add(&handlers, 1, SEQ_CST);
    async_signal_t *first = async__load(&subscribers[number], SEQ_CST);
    for (async_signal_t *each = first; each; each = async__load(&each->next_, SEQ_CST))
        async__wakeup_send(each->wakeup_[1]);
    async__fetch_sub(&handlers, 1, SEQ_CST);
    return first != NULL;
}

#ifdef _WIN32

/* It runs on a thread of its own. An event with no subscriber goes on to the next handler. */
static BOOL WINAPI on_console_event(DWORD event) {
    if (event == CTRL_C_EVENT) return notify_subscribers(SIGINT);
    if (event == CTRL_BREAK_EVENT) return notify_subscribers(SIGBREAK);
    /* The process would end as soon as this returned. */
    if ((event == CTRL_CLOSE_EVENT || event == CTRL_SHUTDOWN_EVENT) && notify_subscribers(SIGTERM))
        Sleep(INFINITE);
    return FALSE;
}

static bool can_await(int number) {
    return number == SIGINT || number == SIGBREAK || number == SIGTERM;
}

static int hook_process(void) {
    return SetConsoleCtrlHandler(on_console_event, TRUE) ? 0 : ASYNC_EOS((int)GetLastError());
}

static int install(int number) {
    (void)number;
    return 0;
}

/* The handler stays: removing it would wait for a call of it that never returns. */
static void restore(int number) { (void)number; }

#else

static struct sigaction previous[MOST_SIGNALS];
static sigset_t mask_before_fork;

static void on_signal(int number) { (void)notify_subscribers(number); }

/* Returning from the handler of a fault would only repeat it. */
static bool can_await(int number) {
    return number > 0 && number < MOST_SIGNALS && number != SIGKILL && number != SIGSTOP &&
           number != SIGSEGV && number != SIGBUS && number != SIGFPE && number != SIGILL;
}

static int install(int number) {
    struct sigaction action = {.sa_flags = SA_RESTART};
    action.sa_handler = on_signal;
    sigfillset(&action.sa_mask);
    if (sigaction(number, &action, &previous[number]) == 0) return 0;
    return errno == EINVAL ? ASYNC_EINVAL : async__last_error();
}

static void restore(int number) { (void)sigaction(number, &previous[number], NULL); }

/* A child shares its parent's pipes, so it takes no signal until it has forgotten them. */
static void before_fork(void) {
    sigset_t all;
    sigfillset(&all);
    async__lock(&lock);
    (void)pthread_sigmask(SIG_BLOCK, &all, &mask_before_fork);
}

static void after_fork(void) {
    sigset_t mask = mask_before_fork;
    async__unlock(&lock);
    (void)pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static void after_fork_in_child(void) {
    for (int number = 1; number < MOST_SIGNALS; number++)
        if (async__exchange(&subscribers[number], NULL, SEQ_CST)) restore(number);
    async__store(&handlers, 0, SEQ_CST);
    after_fork();
}

static int hook_process(void) {
    int number = pthread_atfork(before_fork, after_fork, after_fork_in_child);
    return number ? async__error_from_system(number) : 0;
}

#endif

/* Under the lock. The subscriber is linked first, so that the handler never finds nobody. */
static int add(async_signal_t *signal, int number) {
    async_signal_t *others = async__load(&subscribers[number], RELAXED);
    async__store(&signal->next_, others, RELAXED);
    async__store(&subscribers[number], signal, SEQ_CST);
    int error = others ? 0 : install(number);
    if (error)
        async__store(&subscribers[number], NULL, SEQ_CST);
    else
        signal->number_ = number;
    return error;
}

/* Under the lock. A subscriber that a child inherited is on no list. */
static void take_off(async_signal_t *signal, int number) {
    link_t *link = &subscribers[number];
    async_signal_t *next = async__load(&signal->next_, RELAXED);
    if (async__load(link, RELAXED) == signal && !next) restore(number);
    for (async_signal_t *each; (each = async__load(link, RELAXED)); link = &each->next_) {
        if (each != signal) continue;
        async__store(link, next, SEQ_CST);
        return;
    }
}

int async__signal_subscribe(async_signal_t *signal, int number) {
    if (!can_await(number)) return ASYNC_EINVAL;
    async__lock(&lock);
    int error = hooked ? 0 : hook_process();
    hooked = !error;
    if (!error) error = add(signal, number);
    async__unlock(&lock);
    return error;
}

bool async__signal_unsubscribe(async_signal_t *signal) {
    async__lock(&lock);
    int number = signal->number_;
    signal->number_ = 0;
    if (number) take_off(signal, number);
    async__unlock(&lock);
    for (unsigned attempt = 0; number && async__load(&handlers, SEQ_CST) > 0; attempt++)
        async__backoff(attempt);
    return number != 0;
}
