/* SPDX-License-Identifier: MIT */
/* The cancel sweep over the futures that need the system's descriptors or threads. */
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "sweep.h"

static void raise_signal(int turn) {
    if (turn == 0) MUST(raise(SIGUSR1));
}

SWEEP(signal_wait) {
    static async_signal_t signal;
    MUST(async_signal_init(&signal, SIGUSR1));
    async_signal_wait_t future = async_signal_wait(&signal), second = future;
    if (!sweep(future, raise_signal)) MUST(await(second));
    async_signal_close_t close = async_signal_close(&signal);
    MUST(await(close));
}

SWEEP(signal_close) {
    static async_signal_t signal;
    struct sigaction now;
    MUST(async_signal_init(&signal, SIGUSR1));
    async_signal_close_t future = async_signal_close(&signal);
    EXPECT(sweep(future, NULL));
    EXPECT(sigaction(SIGUSR1, NULL, &now) == 0 && now.sa_handler == SIG_DFL);
}

SWEEP(signal_close_under_a_waiter) {
    static async_signal_t signal;
    async_task_t task;
    MUST(async_signal_init(&signal, SIGUSR1));
    async_signal_wait_t wait = async_signal_wait(&signal);
    async_yield_t yield = async_yield();
    start(&task, &wait.future);
    MUST(await(yield));
    async_signal_close_t future = async_signal_close(&signal);
    EXPECT(sweep(future, NULL) && wait.error == ASYNC_ECLOSED);
}

static int ends[2];

static void fill_pipe(int turn) { (void)turn, EXPECT(write(ends[1], "x", 1) == 1); }

SWEEP(watch_wait) {
    static async_watch_t watch;
    MUST(pipe(ends) || async_watch_init(&watch, ends[0]));
    async_watch_wait_t future = async_watch_readable(&watch);
    sweep(future, fill_pipe);
    close_and_wait(async_watch_close(&watch));
    MUST(close(ends[0]) || close(ends[1]));
}

static char path[64];
static async_unix_listener_t listener;
static async_unix_connect_t caller;

static void listen_on_path(void) {
    (void)snprintf(path, sizeof path, "/tmp/libasync-sweep-%ld", (long)getpid());
    MUST(async_unix_listen(&listener, sweep_reactor(), path, NULL));
    caller = async_unix_connect(path);
}

static void stop_listening(void) {
    close_and_wait(async_unix_close(&caller.out));
    close_and_wait(async_unix_listener_close(&listener));
    MUST(unlink(path));
}

static void call(int turn) {
    if (turn == 0) MUST(at_once(caller));
}

SWEEP(unix_accept) {
    listen_on_path();
    async_unix_accept_t future = async_unix_accept(&listener);
    if (!sweep(future, call)) {
        future = async_unix_accept(&listener);
        MUST(await(future));
    }
    close_and_wait(async_unix_close(&future.out));
    stop_listening();
}

SWEEP(unix_connect) {
    listen_on_path();
    sweep(caller, NULL);
    count_if_cancelled(caller);
    stop_listening();
}

static async_blocking_pool_t pool;
static async_blocking_thread_t threads[1];
static atomic_bool has_begun, may_end;
static atomic_int calls;

/* The first turn waits for a thread to take the job, unless the job may have been withdrawn. */
static void let_it_end(int turn) {
    while (!has_begun && !sweeping.reached) poll(NULL, 0, 1);
    may_end = turn == 1;
}

static int linger(void *data, const async_blocking_job_t *job) {
    (void)data, (void)job;
    has_begun = true;
    while (!may_end) poll(NULL, 0, 1);
    return ++calls;
}

static void open_pool(void) {
    has_begun = false;
    may_end = false;
    calls = 0;
    MUST(async_blocking_pool_init(&pool, threads, 1));
}

SWEEP(blocking) {
    open_pool();
    async_blocking_t future = async_blocking(&pool, linger, NULL);
    bool done = sweep(future, let_it_end);
    MUST(async_blocking_pool_close(&pool, ASYNC_FOREVER));
    EXPECT(calls == done);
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
    if (sweep(future, let_it_end)) EXPECT(address.bytes[0] == 127);
    MUST(async_resolver_close(&resolver, ASYNC_FOREVER));
    MUST(async_blocking_pool_close(&pool, ASYNC_FOREVER));
}
