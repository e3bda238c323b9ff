/* SPDX-License-Identifier: MIT */
/* kv-server [--port N] [--backend NAME] [--config FILE] [--log FILE]
 *
 * A small Redis, with an append-only log. The config is two numbers: the unsent bytes at which a
 * subscriber is cut off, and 1 if a reply must wait until its write is synced. SIGHUP reads it
 * again. On SIGTERM or SIGINT it sends the replies that it owes, writes the log out, and exits 0.
 */
#include "../options.h"
#include "store.h"
#include <libasync/os.h>
#include <libasync/sync.h>
#include <signal.h>
#include <stdlib.h>

enum { MAX_CLIENTS = 4096, MAX_BATCH = 64 << 10, MAX_BACKLOG = 16 << 20, SPARE_RING = 32 << 20 };

static options_t options;
static store_t store;
static store_config_t config = {.output_limit = 8 << 20};

/* ---- The log ---- */

static struct {
    async_file_t file;
    store_buffer_t batch;
    uint64_t durable; /* how many of the store's records are on the disk */
    async_notify_t has_work, has_synced;
} journal;

/* Group commit: all that is logged during one write and sync shares the next. It runs until it is
 * dropped, and then the `last` one writes out what is left. */
typedef struct {
    ASYNC_CORO_VOID;
    bool last;
    uint64_t taken;
    async_write_all_t write;
    async_any_t op;
} commit_t;

ASYNC_FN(commit_t) {
    store_buffer_t *batch = &journal.batch;
    ASYNC_BEGIN;
    do {
        while (!store.log.size && !self->last)
            AWAIT(self->op, async_notify_wait(&journal.has_work));
        self->taken = store_take_log(&store, batch);
        AWAIT_TRY(self->write, async_write_all(&journal.file.stream, batch->data, batch->size));
        store_discard(batch, batch->size);
        AWAIT_TRY(self->op, async_file_sync(&journal.file));
        journal.durable = self->taken;
        async_notify_all(&journal.has_synced);
    } while (!self->last);
    ASYNC_FINALLY {
        if (batch->size) store_discard(batch, self->write.out);
    }
    ASYNC_END;
}

/* ---- A client ---- */

typedef struct {
    store_client_t state;
    async_tcp_t *conn;
    void *ring;
    async_outbox_t outbox; /* from its first SUBSCRIBE, when others begin to write to it */
    async_notify_t may_pop;
} peer_t;

static bool crowded; /* a subscriber is half way to its limit, so the publisher lets it send */

static void wake(store_client_t *state) {
    async_notify_one(&ASYNC_CONTAINER_OF(state, peer_t, state)->may_pop);
}

static bool deliver(store_client_t *state, const char *data, size_t size) {
    peer_t *peer = ASYNC_CONTAINER_OF(state, peer_t, state);
    size_t unsent = async_outbox_length(&peer->outbox);
    bool sent =
        unsent <= config.output_limit && !async_outbox_try_append(&peer->outbox, data, size);
    if (!sent) async_serve_abort(peer->conn);
    crowded |= unsent + size > config.output_limit / 2;
    return sent;
}

/* The ring is touched only as far as output piles up. Its spare room lets a reload raise the limit.
 */
static int open_outbox(peer_t *peer, async_executor_t *executor) {
    size_t size = config.output_limit + SPARE_RING;
    peer->ring = malloc(size);
    return async_outbox_init(&peer->outbox, executor, &peer->conn->stream, peer->ring, size);
}

/* Sends the replies so far, after one sync and in one write. Dropped, it keeps what is unsent. */
typedef struct {
    ASYNC_CORO_VOID;
    peer_t *peer;
    async_notify_wait_t wait;
    async_write_all_t write;
} reply_t;

ASYNC_FN(reply_t) {
    store_client_t *state = &self->peer->state;
    async_stream_t *stream =
        self->peer->ring ? &self->peer->outbox.stream : &self->peer->conn->stream;
    ASYNC_BEGIN;
    if (store.log.size) async_notify_one(&journal.has_work);
    while ((config.synced || store.log.size > MAX_BACKLOG) && journal.durable < state->logged)
        AWAIT_TRY(self->wait, async_notify_wait(&journal.has_synced));
    AWAIT_TRY(self->write, async_write_all(stream, state->reply.data, state->reply.size));
    ASYNC_FINALLY { store_discard(&state->reply, self->write.out); }
    ASYNC_END;
}

/* Waits for a BLPOP's item. The hang-up comes first, so one who left takes nothing. */
typedef struct {
    ASYNC_CORO_VOID;
    peer_t *peer;
    const store_request_t *request;
    async_select_t race;
    async_any_t hangup, turn;
} pop_t;

ASYNC_FN(pop_t) {
    ASYNC_BEGIN;
    while (!store_pop(&store, &self->peer->state, self->request)) {
        AWAIT_TRY_RACE(self->race, (self->hangup, async_hangup(&self->peer->conn->stream)),
                       (self->turn, async_notify_wait(&self->peer->may_pop)));
        if (self->race.out == 0) ASYNC_FAIL(ASYNC_EEOF);
    }
    ASYNC_END;
}

/* Runs requests until the client leaves, quits or breaks the protocol. */
typedef struct {
    ASYNC_CORO_VOID;
    peer_t *peer;
    store_request_t *request;
    async_reader_t reader;
    store_step_t step;
    async_reader_fill_t fill;
    reply_t reply;
    pop_t pop;
    async_any_t op;
} session_t;

ASYNC_FN(session_t) {
    peer_t *peer = self->peer;
    async_slice_t input;
    ASYNC_BEGIN;
    while (self->step != STORE_CLOSE) {
        input = async_reader_buffered(&self->reader);
        if (!store_parse(self->request, input.data, input.size)) {
            AWAIT_TRY(self->reply, ASYNC_NEW(reply_t, .peer = peer));
            AWAIT_TRY(self->fill, async_reader_fill(&self->reader));
            continue;
        }
        async_reader_consume(&self->reader, self->request->size);
        self->step = store_execute(&store, &peer->state, self->request);
        if (self->step != STORE_DONE || peer->state.reply.size > MAX_BATCH)
            AWAIT_TRY(self->reply, ASYNC_NEW(reply_t, .peer = peer));
        if (self->step == STORE_SUBSCRIBE) {
            if (!peer->ring) ASYNC_TRY(open_outbox(peer, cx->executor));
            store_subscribe(&store, &peer->state, self->request);
        } else if (self->step == STORE_BLOCK) {
            self->pop = ASYNC_NEW(pop_t, .peer = peer, .request = self->request);
            AWAIT_WITHIN(self->op, self->request->timeout_ns, self->pop);
            if (self->op.error != ASYNC_ETIMEDOUT) ASYNC_TRY(self->op.error);
            if (self->op.error) store_time_out(&store, &peer->state);
        }
        if (crowded) ASYNC_YIELD;
        crowded = false;
    }
    ASYNC_END;
}

/* A stop ends the session wherever it waits, and the replies that are owed by then still go out. */
typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    peer_t peer;
    session_t session;
    async_any_t op, stopping;
    store_request_t request;
    char input[STORE_MAX_REQUEST];
} client_t;

ASYNC_FN(client_t) {
    ASYNC_BEGIN;
    self->peer.conn = &self->conn;
    self->session = ASYNC_NEW(session_t, .peer = &self->peer, .request = &self->request);
    self->session.reader = async_reader(&self->conn.stream, self->input, sizeof self->input);
    AWAIT_TRY_RACE(self->op, (self->session), (self->stopping, async_stopping()));
    AWAIT_TRY(self->session.reply, ASYNC_NEW(reply_t, .peer = &self->peer));
    ASYNC_FINALLY {
        store_leave(&store, &self->peer.state);
        AWAIT_CLOSE(self->op, &self->peer.outbox);
        free(self->peer.ring);
    }
    ASYNC_END;
}

/* ---- The server ---- */

static int load_config(void *into, const async_blocking_job_t *job) {
    (void)job;
    return !options.config || store_load_config(into, options.config) ? 0 : ASYNC_EINVAL;
}

/* Reloads the config at each SIGHUP, off this thread, and ends at any other signal. */
typedef struct {
    ASYNC_CORO_VOID;
    async_signal_set_t signals;
    int number;
    store_config_t loaded;
    async_any_t op;
} control_t;

ASYNC_FN(control_t) {
    async_blocking_pool_t *pool = async_context_blocking_pool(cx);
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_INTO(self->number, self->op, async_signal_set_wait(&self->signals));
        if (self->number != SIGHUP) break;
        self->loaded = config;
        AWAIT(self->op, async_blocking(pool, load_config, &self->loaded));
        config = self->loaded;
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    async_tcp_listener_t listener;
    control_t control;
    commit_t commit;
    async_serve_t serve;
    async_any_t op;
} server_t;

ASYNC_FN(server_t) {
    static client_t clients[MAX_CLIENTS];
    ASYNC_BEGIN;
    self->control = ASYNC_NEW(control_t);
    ASYNC_TRY(async_signal_set_init(&self->control.signals, SIGHUP, SIGTERM, SIGINT));
    options_listen(&options, cx, &self->listener);
    self->serve = async_tcp_serve(&self->listener, client_t, clients, MAX_CLIENTS,
                                  .until = &self->control.future, .grace_ns = ASYNC_SECONDS(2),
                                  .buffers_at = offsetof(client_t, request));
    AWAIT_TRY_RACE(self->op, (self->serve), (self->commit, ASYNC_NEW(commit_t)));
    if (options.log) AWAIT_TRY(self->commit, ASYNC_NEW(commit_t, .last = true));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &journal.file, &self->control.signals); }
    ASYNC_END;
}

int main(int argc, char **argv) {
    options = options_parse("kv-server", "pbcl", 6379, argc, argv);
    store = (store_t){.wake = wake, .deliver = deliver};
    if (load_config(&config, NULL)) return EXIT_FAILURE;
    if (options.log) {
        int fd = store_open_log(&store, options.log);
        if (fd < 0) return EXIT_FAILURE;
        (void)options_status(&options, async_file_adopt(&journal.file, fd));
    }
    server_t server = ASYNC_NEW(server_t);
    return options_status(&options, options_run(&options, &server.future));
}
