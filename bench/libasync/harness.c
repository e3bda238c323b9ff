/* SPDX-License-Identifier: MIT */
/* The runtimes that the workloads run in. */
#include "harness.h"
#include <stdlib.h>

async_runtime_options_t bench_runtime_options(void) {
    return (async_runtime_options_t){.reactor.backend = getenv("BENCH_BACKEND")};
}

bool bench_wants_idle_socket(void) { return getenv("BENCH_IDLE_SOCKET") != NULL; }

unsigned bench_listen_on_loopback(async_tcp_listener_t *listener, async_context_t *cx) {
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    BENCH_CHECK(async_tcp_listen(listener, cx->reactor, address,
                                 &(async_socket_options_t){.no_delay = true}) == 0);
    BENCH_CHECK(async_tcp_listener_address(listener, &address) == 0);
    return address.port;
}

/* Times `work` as a task, beside one that waits for a client who never comes if that is wanted. */
typedef struct {
    ASYNC_CORO(double);
    async_future_t *work;
    double (*clock_ns)(void);
    double start_ns;
    async_tcp_listener_t listener;
    async_tcp_accept_t accept;
    async_task_t acceptor, worker;
    async_any_t op;
} stopwatch_t;

ASYNC_FN(stopwatch_t) {
    ASYNC_BEGIN;
    if (bench_wants_idle_socket()) {
        bench_listen_on_loopback(&self->listener, cx);
        self->accept = async_tcp_accept(&self->listener);
        BENCH_CHECK(async_spawn(cx->executor, &self->acceptor, &self->accept.future) == 0);
        ASYNC_YIELD;
    }
    self->start_ns = self->clock_ns();
    BENCH_CHECK(async_spawn(cx->executor, &self->worker, self->work) == 0);
    AWAIT_TRY(self->op, async_task_join(&self->worker));
    ASYNC_RETURN(self->clock_ns() - self->start_ns);
    ASYNC_FINALLY {
        if (bench_wants_idle_socket()) {
            async_task_abort(&self->acceptor);
            AWAIT(self->op, async_task_join(&self->acceptor));
            BENCH_CHECK(self->accept.error == ASYNC_ECANCELED);
            AWAIT_CLOSE(self->op, &self->listener);
        }
    }
    ASYNC_END;
}

double bench_in_runtime(async_future_t *future, const async_runtime_options_t *options,
                        double (*clock_ns)(void)) {
    stopwatch_t stopwatch = ASYNC_NEW(stopwatch_t, .work = future, .clock_ns = clock_ns);
    BENCH_CHECK(async_runtime_main(&stopwatch.future, options) == 0);
    return stopwatch.out;
}

double bench_block_on(async_future_t *future) {
    async_runtime_options_t options = bench_runtime_options();
    if (bench_wants_idle_socket()) return bench_in_runtime(future, &options, bench_cpu_ns);
    double start_ns = bench_cpu_ns();
    BENCH_CHECK(async_block_on(future) == 0);
    return bench_cpu_ns() - start_ns;
}
