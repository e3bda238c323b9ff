/* SPDX-License-Identifier: MIT */
/* The lock guards the dispositions and every change to the lists of subscribers. A handler takes no
 * lock: it walks its list while counted in `handlers`, and whoever has unlinked a subscriber waits
 * for that count to reach 0 before the subscriber's pipe and memory go.
 */
#include "signal_route.h"
#include "platform/platform.h"
#include <libasync/internal/assert.h>
#include <libasync/internal/port.h>
#include <signal.h>

#ifndef _WIN32
#include <errno.h>
#include <pthread.h>
#endif

/* `NSIG` leaves out the real-time signals on some systems. */
enum { MOST_SIGNALS = 129 };

typedef ASYNC__ATOMIC(async__signal_route_t *) link_t;

static async__lock_t lock;
static link_t subscribers[MOST_SIGNALS];
static ASYNC__ATOMIC(uintptr_t) handlers, arrivals[MOST_SIGNALS];

/* Returns whether anyone has subscribed. */
static bool notify_subscribers(int number) {
    async__fetch_add(&arrivals[number], 1, SEQ_CST);
    async__fetch_add(&handlers, 1, SEQ_CST);
    async__signal_route_t *first = async__load(&subscribers[number], SEQ_CST);
    for (async__signal_route_t *each = first; each; each = async__load(&each->next, SEQ_CST))
        async__wakeup_send(each->wakeup[1]);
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

bool async__signal_can_await(int number) {
    return number == SIGINT || number == SIGBREAK || number == SIGTERM;
}

static int hook_process(void) {
    static bool hooked;
    if (!hooked) hooked = SetConsoleCtrlHandler(on_console_event, TRUE);
    return hooked ? 0 : ASYNC_EOS((int)GetLastError());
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
bool async__signal_can_await(int number) {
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

static int hook_failure;

/* At load: a fork during the first subscription would otherwise copy the lock while it is held. */
__attribute__((constructor)) static void hook_forks(void) {
    hook_failure = pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

static int hook_process(void) { return async__error_from_system(hook_failure); }

#endif

/* Under the lock. The subscriber is linked first, so that the handler never finds nobody. */
static int add(async__signal_route_t *route, int number) {
    async__signal_route_t *others = async__load(&subscribers[number], RELAXED);
    async__store(&route->next, others, RELAXED);
    route->previous = NULL;
    if (others) others->previous = route;
    async__store(&subscribers[number], route, SEQ_CST);
    int error = others ? 0 : install(number);
    if (error)
        async__store(&subscribers[number], NULL, SEQ_CST);
    else
        route->number = number;
    return error;
}

/* Under the lock. The route keeps its `next`, for a handler that has reached it. */
static void take_off(async__signal_route_t *route, int number) {
    async__signal_route_t *before = route->previous;
    async__signal_route_t *next = async__load(&route->next, RELAXED);
    if (!before && !next) restore(number);
    if (next) next->previous = before;
    async__store(before ? &before->next : &subscribers[number], next, SEQ_CST);
}

int async__signal_subscribe(async__signal_route_t *route, int number) {
    ASYNC__ASSERT(async__signal_can_await(number));
    async__lock(&lock);
    int error = hook_process();
    if (!error) error = add(route, number);
    async__unlock(&lock);
    return error;
}

bool async__signal_unsubscribe(async__signal_route_t *route, bool inherited) {
    async__lock(&lock);
    int number = route->number;
    route->number = 0;
    if (number && !inherited) take_off(route, number);
    async__unlock(&lock);
    for (unsigned attempt = 0; number && async__load(&handlers, SEQ_CST) > 0; attempt++)
        async__backoff(attempt);
    return number != 0;
}

uintptr_t async__signal_arrivals(int number) { return async__load(&arrivals[number], SEQ_CST); }
