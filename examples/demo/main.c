/* SPDX-License-Identifier: MIT */
/* async-demo [--serve] [--port N] [--backend NAME]
 *
 * An HTTP server, eight clients and a statistics task share one runtime, while a pool of two
 * threads counts primes. It checks every result. With --serve it only serves, until it is killed.
 */
#include "../options.h"
#include "client.h"
#include "http.h"
#include "primes.h"
#include <stdio.h>
#include <string.h>

enum { SLOTS = 4, CLIENTS = 8, PRIME_LIMIT = 1000000, PRIMES_BELOW_LIMIT = 78498 };

#define GET(path) "GET " path " HTTP/1.0\r\n\r\n"

static char oversized[2 * HTTP_HEAD_LIMIT];

static const struct {
    const char *name, *request;
    int64_t patience_ns;
    int expected; /* an HTTP status, or an error */
} errands[CLIENTS] = {
    {"GET /", GET("/"), ASYNC_SECONDS(30), 200},
    {"GET /wait/300", GET("/wait/300"), ASYNC_SECONDS(30), 200},
    {"GET /wait/100", GET("/wait/100"), ASYNC_SECONDS(30), 200},
    {"GET /wait/200", GET("/wait/200"), ASYNC_SECONDS(30), 200},
    {"GET /missing", GET("/missing"), ASYNC_SECONDS(30), 404},
    {"an oversized request", oversized, ASYNC_SECONDS(30), 431},
    {"a stalled request", "GET / HT", ASYNC_SECONDS(30), 408},
    {"GET /wait/60000, impatiently", GET("/wait/60000"), ASYNC_MS(500), ASYNC_ETIMEDOUT},
};

#define EWRONG ASYNC_EUSER(1)

/* Runs one errand under its timeout, and fails unless the outcome is the expected one. */
typedef struct {
    ASYNC_CORO_VOID;
    int number;
    async_address_t server;
    async_timeout_t timeout;
    fetch_t fetch;
} client_t;

ASYNC_FN(client_t) {
    ASYNC_BEGIN;
    AWAIT_WITHIN(
        self->timeout, errands[self->number].patience_ns, self->fetch,
        ASYNC_NEW(fetch_t, .server = self->server, .request = errands[self->number].request));
    int outcome = self->timeout.error ? self->timeout.error : self->fetch.out;
    printf("client %d: %s: ", self->number + 1, errands[self->number].name);
    outcome < 0 ? puts(async_strerror(outcome)) : printf("%d\n", outcome);
    if (outcome != errands[self->number].expected) ASYNC_FAIL(EWRONG);
    ASYNC_END;
}

/* Prints the server's counts on an interval, until it is dropped. */
typedef struct {
    ASYNC_CORO_VOID;
    const http_counts_t *counts;
    async_interval_t interval;
    async_any_t op;
} statistics_t;

ASYNC_FN(statistics_t) {
    ASYNC_BEGIN;
    self->interval = async_interval(ASYNC_MS(250), ASYNC_MISSED_SKIP);
    for (;;) {
        AWAIT_TRY(self->op, async_interval_tick(&self->interval));
        printf("statistics: %u accepted, %u answered, %u refused\n", self->counts->accepted,
               self->counts->answered, self->counts->refused);
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    const options_t *options;
    async_pool_t *pool;
    async_tcp_listener_t listener;
    async_serve_t server;
    http_handler_t handlers[SLOTS];
    http_counts_t counts;
    async_token_wait_t stopped;
    async_address_t address;
    async_token_t stop;
    async_group_t services, clients;
    async_task_t server_task, statistics_task, primes_task, client_tasks[CLIENTS];
    statistics_t statistics;
    async_with_token_t statistics_until_stop;
    prime_count_t primes;
    prime_answer_t answer;
    long prime_count;
    async_any_t op;
    client_t client[CLIENTS];
} demo_t;

static int start_everything(demo_t *self, async_executor_t *here) {
    self->services = async_group(0);
    self->clients = async_group(ASYNC_GROUP_FAIL_FAST);
    self->statistics = ASYNC_NEW(statistics_t, .counts = &self->counts);
    self->statistics_until_stop = async_with_token(&self->stop, &self->statistics.future);
    self->primes = ASYNC_NEW(prime_count_t, .limit = PRIME_LIMIT, .answer = &self->answer);

    async_group_t *services = &self->services;
    int error = async_group_spawn(services, here, &self->server_task, &self->server.future);
    if (!error)
        error = async_group_spawn(services, here, &self->statistics_task,
                                  &self->statistics_until_stop.future);
    if (!error)
        error = async_group_spawn(services, &self->pool->executor, &self->primes_task,
                                  &self->primes.future);
    for (int i = 0; !error && i < CLIENTS; i++) {
        self->client[i] = ASYNC_NEW(client_t, .number = i, .server = self->address);
        error = async_group_spawn(&self->clients, here, &self->client_tasks[i],
                                  &self->client[i].future);
    }
    return error;
}

ASYNC_FN(demo_t) {
    ASYNC_BEGIN;
    options_listen(self->options, cx, &self->listener);
    self->stopped = async_token_wait(&self->stop);
    self->server = async_tcp_serve(&self->listener, http_handler_t, self->handlers, SLOTS,
                                   .shared = &self->counts, .until = &self->stopped.future,
                                   .grace_ns = ASYNC_MS(100));
    if (self->options->serve) {
        AWAIT_TRY(self->server);
        ASYNC_RETURN_VOID;
    }

    ASYNC_TRY(async_tcp_listener_address(&self->listener, &self->address));
    ASYNC_TRY(start_everything(self, cx->executor));
    AWAIT_TRY(self->op, async_oneshot_receive(&self->answer, &self->prime_count));
    printf("pool: %ld primes below %d\n", self->prime_count, PRIME_LIMIT);
    if (self->prime_count != PRIMES_BELOW_LIMIT) ASYNC_FAIL(EWRONG);

    AWAIT_TRY(self->clients);
    puts("main: the clients are done; cancelling the token");
    async_token_cancel(&self->stop);
    AWAIT(self->services);
    if (!async_succeeded(&self->server) || self->statistics.error != ASYNC_ECANCELED)
        ASYNC_FAIL(EWRONG);
    if (self->counts.answered != 4 || self->counts.refused != 3) ASYNC_FAIL(EWRONG);
    ASYNC_FINALLY {
        AWAIT_DROP(self->clients);
        AWAIT_DROP(self->services);
        AWAIT_DROP(self->server); /* in case it was never spawned */
    }
    ASYNC_END;
}

int main(int argc, char **argv) {
    static async_pool_worker_t workers[2];
    static async_pool_t pool;
    static demo_t demo;
    options_t options = options_parse("async-demo", "spb", 0, argc, argv);
    memset(oversized, 'a', sizeof oversized - 1);
    demo = ASYNC_NEW(demo_t, .options = &options, .pool = &pool);

    int error = async_pool_init(&pool, workers, 2, NULL);
    if (error) return options_status(&options, error);
    error = options_run(&options, &demo.future);
    int closed = async_pool_close(&pool, ASYNC_FOREVER);
    if (error == EWRONG) options_quit("async-demo", "a result was wrong");
    if (!error && !closed) puts("main: every result was right, and nothing is left running");
    return options_status(&options, error ? error : closed);
}
