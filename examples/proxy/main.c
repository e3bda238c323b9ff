/* SPDX-License-Identifier: MIT */
/* tcp-proxy --port N --to HOST:PORT [--backend NAME] [--threads N]
 *
 * Relays each connection to HOST:PORT. On SIGTERM it stops accepting, drains, and exits 0. On
 * SIGUSR1 it dumps its tasks to standard error.
 */
#include "../options.h"
#include "proxy.h"
#include <signal.h>
#include <stdio.h>

#ifndef _WIN32
#include <fcntl.h>
#include <sys/resource.h>
#endif

enum { MAX_CLIENTS = 10000, LOOKUP_THREADS = 4, LOOKUPS = 64 };

static async_runtime_t runtime;
static async_blocking_thread_t lookup_threads[LOOKUP_THREADS];
static async_blocking_pool_t lookup_pool;
static async_resolver_slot_t lookups[LOOKUPS];
static async_resolver_t resolver;
static async_signal_t sigterm;
static proxy_slot_t slots[MAX_CLIENTS];

static void check(int error) {
    if (error) options_quit("tcp-proxy", async_strerror(error));
}

#ifdef SIGUSR1
typedef struct {
    ASYNC_CORO_VOID;
    async_signal_t sigusr1;
    async_signal_wait_t wait;
    async_signal_close_t close;
} reporter_t;

ASYNC_FN(reporter_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_TRY(self->wait, async_signal_wait(&self->sigusr1));
        async_runtime_dump(&runtime, NULL);
    }
    ASYNC_FINALLY { AWAIT(self->close, async_signal_close(&self->sigusr1)); }
    ASYNC_END;
}

/* Closing the runtime ends it. */
static void start_reporter(void) {
    static reporter_t reporter;
    static async_task_t task;
    reporter = ASYNC_NEW(reporter_t);
    check(async_signal_init(&reporter.sigusr1, SIGUSR1));
    check(async_spawn(&runtime.executor, &task, &reporter.future));
}
#else
static void start_reporter(void) {}
#endif

/* A client takes two descriptors, and one that is accepted with the last could only be dropped. So
 * the proxy serves as many as it has pairs for, and the rest wait in the backlog. */
static size_t clients_that_fit(void) {
#ifdef _WIN32
    return MAX_CLIENTS;
#else
    enum { FOR_LOOKUPS = 2 * LOOKUP_THREADS, ENOUGH = FOR_LOOKUPS + 2 * MAX_CLIENTS };
    struct rlimit limit;
    size_t unused = 0;
    if (getrlimit(RLIMIT_NOFILE, &limit)) return MAX_CLIENTS;
    for (int fd = 0; (rlim_t)fd < limit.rlim_cur && unused < ENOUGH; fd++)
        unused += fcntl(fd, F_GETFD) < 0;
    if (unused < FOR_LOOKUPS + 2) check(ASYNC_EMFILE);
    return (unused - FOR_LOOKUPS) / 2;
#endif
}

int main(int argc, char **argv) {
    options_t options = options_parse("tcp-proxy", "pTbt", 7001, argc, argv);
    check(async_signal_init(&sigterm, SIGTERM));
    check(async_blocking_pool_init(&lookup_pool, lookup_threads, LOOKUP_THREADS));
    check(async_resolver_init(&resolver, &lookup_pool, lookups, LOOKUPS));

    async_signal_wait_t terminated = async_signal_wait(&sigterm);
    proxy_t proxy = ASYNC_NEW(proxy_t, .stop = &terminated.future, .slots = slots);
    proxy.config = (proxy_config_t){.resolver = &resolver,
                                    .host = options.to_host,
                                    .port = options.to_port,
                                    .connect_ns = ASYNC_SECONDS(10),
                                    .idle_ns = ASYNC_SECONDS(300),
                                    .drain_ns = ASYNC_SECONDS(3)};
    options_open_runtime(&options, &runtime);
    start_reporter();
    options_listen(&options, &runtime, &proxy.listener);
    proxy.slot_count = clients_that_fit();
    check(async_runtime_block_on(&runtime, &proxy.future));

    async_signal_close_t unsubscribe = async_signal_close(&sigterm);
    check(async_runtime_block_on(&runtime, &unsubscribe.future));
    check(async_runtime_close(&runtime, ASYNC_FOREVER));
    /* A look-up cannot be interrupted, so one that is stuck is left to end with the process. */
    if (async_resolver_close(&resolver, ASYNC_MS(100)) == 0)
        check(async_blocking_pool_close(&lookup_pool, ASYNC_FOREVER));
    return 0;
}
