/* SPDX-License-Identifier: MIT */
/* The cancel sweep over the futures that need the system's descriptors or threads. */
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "sweep.h" /* last: it defines a coroutine */

static async_reactor_t reactor;

/* Runs its child on a real reactor, and looks at it again each virtual millisecond. */
typedef struct {
    ASYNC_FUTURE_VOID;
    async_future_t *child;
    async_sleep_t pause;
} outside_t;

static async_poll_t advance(outside_t *self, bool drop, async_context_t *cx) {
    async_context_t real = async_context_noop();
    real.reactor = &reactor;
    (void)async_future_drop(&self->pause.future, cx);
    MUST(async_park_wait(&reactor.park, 0));
    if ((drop ? async_future_drop : async_future_poll)(self->child, &real) == ASYNC_READY)
        return async_future_finish(&self->future, self->child->error);
    if (async_now(cx) > ASYNC_MS(2)) poll(NULL, 0, 1); /* it is another thread's turn */
    self->pause = async_sleep(ASYNC_MS(1));
    (void)async_future_poll(&self->pause.future, cx);
    return ASYNC_PENDING;
}

static async_poll_t outside_poll(outside_t *self, async_context_t *cx) {
    return advance(self, false, cx);
}

static async_poll_t outside_drop(outside_t *self, async_context_t *cx) {
    return advance(self, true, cx);
}

ASYNC_WRAPPER(outside_t, outside_poll, outside_drop, child);

static bool sweep_outside(async_future_t *child, action_t *action) {
    outside_t outside = ASYNC_NEW(outside_t, .child = child);
    MUST(async_reactor_init(&reactor, NULL));
    return sweep(outside, action);
}

static int await_outside(async_future_t *child) {
    outside_t outside = ASYNC_NEW(outside_t, .child = child);
    return await(outside);
}

static void close_outside(async_close_t close) { MUST(await_outside(&close.future)); }

/* It refuses to close while a socket is left. */
static void close_reactor(void) { MUST(async_reactor_close(&reactor)); }

static void raise_signal(int turn) {
    if (turn == 0) MUST(raise(SIGUSR1));
}

SWEEP(signal_wait) {
    static async_signal_t signal;
    MUST(async_signal_init(&signal, SIGUSR1));
    async_signal_wait_t future = async_signal_wait(&signal), second = future;
    if (!sweep_outside(&future.future, raise_signal)) MUST(await_outside(&second.future));
    async_signal_close_t close = async_signal_close(&signal);
    MUST(await_outside(&close.future));
    close_reactor();
}

SWEEP(signal_close) {
    static async_signal_t signal;
    struct sigaction now;
    MUST(async_signal_init(&signal, SIGUSR1));
    async_signal_close_t future = async_signal_close(&signal);
    EXPECT(sweep_outside(&future.future, NULL));
    EXPECT(sigaction(SIGUSR1, NULL, &now) == 0 && now.sa_handler == SIG_DFL);
    close_reactor();
}

static int ends[2];

static void fill_pipe(int turn) { (void)turn, EXPECT(write(ends[1], "x", 1) == 1); }

SWEEP(watch_wait) {
    static async_watch_t watch;
    MUST(pipe(ends) || async_watch_init(&watch, ends[0]));
    async_watch_wait_t future = async_watch_readable(&watch);
    sweep_outside(&future.future, fill_pipe);
    close_outside(async_watch_close(&watch));
    MUST(close(ends[0]) || close(ends[1]));
    close_reactor();
}

static char path[64];
static async_unix_listener_t listener;
static async_unix_connect_t caller;

static void listen_on_path(void) {
    async_reactor_t maker;
    (void)snprintf(path, sizeof path, "/tmp/libasync-sweep-%ld", (long)getpid());
    MUST(async_reactor_init(&maker, NULL) || async_unix_listen(&listener, &maker, path, NULL));
    MUST(async_reactor_close(&maker));
    caller = async_unix_connect(path);
}

static void stop_listening(void) {
    close_outside(async_unix_close(&caller.out));
    close_outside(async_unix_listener_close(&listener));
    MUST(unlink(path));
    close_reactor();
}

static void call(int turn) {
    async_context_t real = async_context_noop();
    real.reactor = &reactor;
    if (turn == 0) (void)async_future_poll(&caller.future, &real);
}

SWEEP(unix_accept) {
    listen_on_path();
    async_unix_accept_t future = async_unix_accept(&listener);
    if (!sweep_outside(&future.future, call)) {
        future = async_unix_accept(&listener);
        MUST(await_outside(&future.future));
    }
    if (!async_future_is_done(&caller.future)) MUST(await_outside(&caller.future));
    close_outside(async_unix_close(&future.out));
    stop_listening();
}

SWEEP(unix_connect) {
    listen_on_path();
    sweep_outside(&caller.future, NULL);
    stop_listening();
}

static async_blocking_pool_t pool;
static async_blocking_thread_t threads[1];
static atomic_bool may_end;
static atomic_int calls;

static void let_it_end(int turn) { may_end = turn == 1; }

static int linger(void *data, const async_blocking_job_t *job) {
    (void)data, (void)job;
    while (!may_end) poll(NULL, 0, 1);
    return ++calls;
}

static void open_pool(void) {
    may_end = false;
    calls = 0;
    MUST(async_blocking_pool_init(&pool, threads, 1));
}

SWEEP(blocking) {
    open_pool();
    async_blocking_t future = async_blocking(&pool, linger, NULL);
    bool done = sweep_outside(&future.future, let_it_end);
    MUST(async_blocking_pool_close(&pool, ASYNC_FOREVER));
    EXPECT(calls == done);
    close_reactor();
}

/* Every name is the loopback address, so no look-up leaves the machine. */
static struct sockaddr_in found = {.sin_family = AF_INET};
static struct addrinfo entry = {
    .ai_family = AF_INET, .ai_addr = (struct sockaddr *)&found, .ai_addrlen = sizeof found};

int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai) {
    (void)name, (void)service;
    if (req && (req->ai_flags & AI_NUMERICHOST)) return EAI_NONAME;
    linger(NULL, NULL);
    found.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    *pai = &entry;
    return 0;
}

void freeaddrinfo(struct addrinfo *ai) { (void)ai; }

SWEEP(resolve) {
    static async_resolver_t resolver;
    static async_resolver_slot_t slots[1];
    async_address_t address;
    open_pool();
    MUST(async_resolver_init(&resolver, &pool, slots, 1));
    async_resolve_t future = async_resolve(&resolver, "name.invalid", 1, &address, 1);
    if (sweep_outside(&future.future, let_it_end)) EXPECT(address.bytes[0] == 127);
    MUST(async_resolver_close(&resolver, ASYNC_FOREVER));
    MUST(async_blocking_pool_close(&pool, ASYNC_FOREVER));
    close_reactor();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signal_wait), cmocka_unit_test(signal_close), cmocka_unit_test(watch_wait),
        cmocka_unit_test(unix_accept), cmocka_unit_test(unix_connect), cmocka_unit_test(blocking),
        cmocka_unit_test(resolve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
