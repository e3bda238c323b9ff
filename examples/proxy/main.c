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

enum { MAX_CLIENTS = 10000, FOR_LOOKUPS = 8 };

#ifndef SIGUSR1
#define SIGUSR1 SIGBREAK
#endif

/* A client takes two descriptors, and one that is accepted with the last could only be dropped. So
 * the proxy serves as many as it has pairs for, and the rest wait in the backlog. */
static size_t clients_that_fit(void) {
#ifdef _WIN32
    return MAX_CLIENTS;
#else
    enum { ENOUGH = FOR_LOOKUPS + 2 * MAX_CLIENTS };
    struct rlimit limit;
    size_t unused = 0;
    if (getrlimit(RLIMIT_NOFILE, &limit)) return MAX_CLIENTS;
    for (int fd = 0; (rlim_t)fd < limit.rlim_cur && unused < ENOUGH; fd++)
        unused += fcntl(fd, F_GETFD) < 0;
    if (unused < FOR_LOOKUPS + 2) options_quit("tcp-proxy", "%s", async_strerror(ASYNC_EMFILE));
    return (unused - FOR_LOOKUPS) / 2;
#endif
}

/* Dumps the tasks at each SIGUSR1, and ends at any other signal. */
typedef struct {
    ASYNC_CORO_VOID;
    async_signal_set_t *signals;
    int number;
    async_any_t op;
} stop_t;

ASYNC_FN(stop_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_INTO(self->number, self->op, async_signal_set_wait(self->signals));
        if (self->number != SIGUSR1) break;
        async_runtime_dump(async_context_runtime(cx), NULL);
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    const options_t *options;
    upstream_t upstream;
    async_signal_set_t signals;
    async_tcp_listener_t listener;
    stop_t stop;
    async_serve_t serve;
    async_any_t op;
} proxy_t;

ASYNC_FN(proxy_t) {
    static relay_t relays[MAX_CLIENTS];
    ASYNC_BEGIN;
    ASYNC_TRY(async_signal_set_init(&self->signals, SIGTERM, SIGUSR1));
    self->stop = ASYNC_NEW(stop_t, .signals = &self->signals);
    options_listen(self->options, cx, &self->listener);
    AWAIT_TRY(self->serve,
              async_tcp_serve(&self->listener, relay_t, relays, clients_that_fit(),
                              .shared = &self->upstream, .until = &self->stop.future,
                              .idle_ns = ASYNC_SECONDS(300), .grace_ns = ASYNC_SECONDS(3),
                              .buffers_at = offsetof(relay_t, buffer)));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->signals); }
    ASYNC_END;
}

int main(int argc, char **argv) {
    options_t options = options_parse("tcp-proxy", "pTbt", 7001, argc, argv);
    proxy_t proxy =
        ASYNC_NEW(proxy_t, .options = &options, .upstream = {options.to, ASYNC_SECONDS(10)});
    return options_status(&options, options_run(&options, &proxy.future));
}
