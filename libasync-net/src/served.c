/* SPDX-License-Identifier: MIT */
/* One client of a server: its stream, and the future of its task.
 *
 *     HANDLING --> SHUTTING --> LINGERING --> CLOSING
 *
 * A client that has ended, an error and an abort each go straight to CLOSING. Only the client's
 * task touches this state, except that any task which uses the stream may touch the idle limit.
 */
#include "served.h"
#include <libasync/internal/idle.h>

enum { HANDLING, SHUTTING, LINGERING, CLOSING };
enum { MOST_DISCARDED = 64 << 20, DISCARD_SIZE = 8192 };

static connection_t *connection_of(async__served_t *served) {
    return &ASYNC_CONTAINER_OF(served, served_members_t, served)->conn;
}

static async__served_t *served_of(async_stream_t *stream) {
    return &ASYNC_CONTAINER_OF(stream, served_members_t, conn.stream)->served;
}

/* The idle limit sees for itself what the client's own task moves. */
static bool is_own_task(async_stream_t *stream, const async_context_t *cx) {
    return ASYNC__LIKELY(cx->waker.tag == (uintptr_t)&served_of(stream)->task);
}

static async_poll_t touch_if_moved(async_poll_t poll, async_stream_t *stream, const size_t *size) {
    if (poll == ASYNC_READY && *size > 0) async_idle_limit_touch(&served_of(stream)->idle);
    return poll;
}

ASYNC__NOINLINE static async_poll_t read_and_touch(async_read_t *read, async_context_t *cx) {
    return touch_if_moved(async__socket_stream_read(read, cx), read->stream, &read->out);
}

static async_poll_t stream_read(async_read_t *read, async_context_t *cx) {
    return is_own_task(read->stream, cx) ? async__socket_stream_read(read, cx)
                                         : read_and_touch(read, cx);
}

ASYNC__NOINLINE static async_poll_t write_and_touch(async_write_t *write, async_context_t *cx) {
    return touch_if_moved(async__socket_stream_write(write, cx), write->stream, &write->out);
}

static async_poll_t stream_write(async_write_t *write, async_context_t *cx) {
    return is_own_task(write->stream, cx) ? async__socket_stream_write(write, cx)
                                          : write_and_touch(write, cx);
}

static async_poll_t stream_send_file(async__file_part_t *part, async_context_t *cx) {
    async_poll_t poll = async__socket_stream_ops.more->send_file_(part, cx);
    return is_own_task(part->stream, cx) ? poll : touch_if_moved(poll, part->stream, &part->out);
}

static async_poll_t stream_drop_send_file(async__file_part_t *part, async_context_t *cx) {
    return async__socket_stream_ops.more->drop_send_file_(part, cx);
}

static async_poll_t stream_hangup(async_hangup_t *hangup, async_context_t *cx) {
    return async__socket_stream_ops.more->hangup(hangup, cx);
}

static async_poll_t stream_drop_hangup(async_hangup_t *hangup, async_context_t *cx) {
    return async__socket_stream_ops.more->drop_hangup(hangup, cx);
}

async_stream_ops_t async__served_stream_ops(bool has_idle_limit) {
    static const async_stream_more_ops_t more = {.hangup = stream_hangup,
                                                 .drop_hangup = stream_drop_hangup,
                                                 .send_file_ = stream_send_file,
                                                 .drop_send_file_ = stream_drop_send_file};
    async_stream_ops_t ops = async__socket_stream_ops;
    ops.close = NULL;
    if (!has_idle_limit) return ops;
    ops.read = stream_read;
    ops.write = stream_write;
    ops.more = &more;
    return ops;
}

/* Only a server's connections have no close of their own. */
void async__serve_abort(async_stream_t *stream) {
    if (!stream->ops) return;
    if (stream->ops->close) ASYNC_PANIC("async_serve_abort of no handler: give it `&client->conn`");
    async_task_abort(&served_of(stream)->task);
}

/* Begins the close, or goes on with it. */
static async_poll_t close_connection(async__served_t *self, async_context_t *cx) {
    if (!self->closing) self->close = async__socket_close(&connection_of(self)->socket);
    self->closing = true;
    return async_future_drop(&self->close.future, cx);
}

static async_poll_t handling_poll(async__handling_t *self, async_context_t *cx) {
    if (async_future_poll(self->handler, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    self->error = self->handler->error;
    return ASYNC_READY;
}

static bool is_failure(int error) { return error != 0 && error != ASYNC_EEOF; }

/* A handler that had returned, and was cut short in its clean-up, counts as aborted too. */
static async_poll_t handling_drop(async__handling_t *self, async_context_t *cx) {
    async__served_t *served = ASYNC_CONTAINER_OF(self, async__served_t, handling);
    served->aborted = true;
    if (async_future_drop(self->handler, cx) == ASYNC_PENDING) {
        (void)close_connection(served, cx);
        return ASYNC_PENDING;
    }
    if (is_failure(self->handler->error)) self->error = self->handler->error;
    return ASYNC_READY;
}

ASYNC_WRAPPER(async__handling_t, handling_poll, handling_drop, handler);

/* Polls or drops the handler, with the server bound for async_context_is_stopping(). A task has no
 * locals of its own for the binding to hide. */
static ASYNC__INLINE async_poll_t advance_handler(async__served_t *self, async_future_t *future,
                                                  bool drop, async_context_t *cx) {
    const async__binding_t *outer = cx->locals_;
    cx->locals_ = &self->server->binding_;
    async_poll_t poll = drop ? async_future_drop(future, cx) : async_future_poll(future, cx);
    cx->locals_ = outer;
    return poll;
}

static void report(async__served_t *self, int error) {
    const async_serve_options_t *options = &self->server->options_;
    if (is_failure(error) && options->on_error)
        options->on_error(options->shared, self->handling.handler, error);
}

/* A read fills its buffer only in the poll that is Ready, so each poll can lend it another. Past
 * the limit it reads no more, but still gives the reply its time to arrive. */
static async_poll_t linger(async__served_t *self, async_context_t *cx) {
    char buffer[DISCARD_SIZE];
    async_read_t *read = &self->discard;
    while (self->discarded < MOST_DISCARDED) {
        read->buffer = buffer;
        async_poll_t poll = async_future_poll(&read->future, cx);
        read->buffer = NULL;
        if (poll == ASYNC_PENDING) break;
        if (read->error || read->out == 0) return ASYNC_READY;
        self->discarded += (uint32_t)read->out;
        *read = async_read(read->stream, NULL, DISCARD_SIZE);
    }
    return async_future_poll(&self->linger.future, cx);
}

/* Drops what the present step awaits, and closes. */
static async_poll_t finish(async__served_t *self, async_context_t *cx) {
    if (self->future.step == SHUTTING &&
        async_future_drop(&self->shutdown.future, cx) == ASYNC_PENDING)
        return ASYNC_PENDING;
    if (self->future.step == LINGERING) {
        (void)async_future_drop(&self->linger.future, cx);
        if (async_future_drop(&self->discard.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    }
    self->future.step = CLOSING;
    self->current = &self->close.future;
    if (close_connection(self, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    connection_of(self)->stream.ops = NULL; /* the table is the server's, which may go first */
    return ASYNC_READY;
}

ASYNC__NOINLINE static async_poll_t after_handler(async__served_t *self, async_context_t *cx) {
    async_stream_t *stream = &connection_of(self)->stream;
    int64_t linger_ns = self->server->options_.linger_ns;
    if (self->future.step == HANDLING) {
        report(self, self->current->error);
        if (self->aborted || linger_ns < 0 ||
            async__socket_peer_has_ended(&connection_of(self)->socket))
            return finish(self, cx);
        self->shutdown = async_shutdown(stream);
        self->current = &self->shutdown.future;
        self->future.step = SHUTTING;
    }
    if (self->future.step == SHUTTING && !async_future_is_done(self->current)) {
        if (async_future_poll(self->current, cx) == ASYNC_PENDING) return ASYNC_PENDING;
        if (self->shutdown.error) return finish(self, cx);
        self->discard = async_read(stream, NULL, DISCARD_SIZE);
        self->linger = async_sleep(linger_ns ? linger_ns : ASYNC_SECONDS(5));
        self->current = &self->linger.future;
        self->future.step = LINGERING;
    }
    if (self->future.step == LINGERING && !async_future_is_done(self->current) &&
        linger(self, cx) == ASYNC_PENDING)
        return ASYNC_PENDING;
    return finish(self, cx);
}

ASYNC__NOINLINE static async_poll_t poll_in_general(async__served_t *self, async_context_t *cx) {
    if (ASYNC__LIKELY(self->future.step == HANDLING) &&
        advance_handler(self, self->current, false, cx) == ASYNC_PENDING)
        return ASYNC_PENDING;
    return after_handler(self, cx);
}

/* Ends the futures that a steady poll went past, as they would have ended. It finds the client by
 * the binding, so that each poll has one pointer less to keep. */
ASYNC__NOINLINE static async_poll_t after_steady_handler(async_context_t *cx) {
    async__served_t *self =
        ASYNC_CONTAINER_OF((async__binding_t *)cx->locals_, async__served_t, idle.binding_);
    cx->locals_ = NULL;
    async__future_end(self->handling.handler, 0);
    if (self->current == &self->idle.future) {
        async__future_end(&self->handling.future, self->handling.handler->error);
        (void)advance_handler(self, self->current, true, cx);
    }
    return after_handler(self, cx);
}

/* With no idle limit, or while that has nothing to do, this goes straight to the handler. It is a
 * whole task, so every waker that it was given wakes the same. */
static async_poll_t served_poll(async__served_t *self, async_context_t *cx) {
    async_future_t *handler = self->handling.handler;
    if ((self->current != handler && !async__idle_is_steady(&self->idle)) || cx->locals_)
        return poll_in_general(self, cx);
    cx->locals_ = &self->idle.binding_;
    if (handler->ops->poll(handler, cx) == ASYNC_READY) return after_steady_handler(cx);
    cx->locals_ = NULL;
    return ASYNC_PENDING;
}

static async_poll_t served_drop(async__served_t *self, async_context_t *cx) {
    if (self->future.step == HANDLING) {
        if (self->current == self->handling.handler) self->current = &self->handling.future;
        if (advance_handler(self, self->current, true, cx) == ASYNC_PENDING) return ASYNC_PENDING;
        report(self, self->current->error);
    }
    return finish(self, cx);
}

ASYNC_WRAPPER(async__served_t, served_poll, served_drop, current);

async__served_t *async__served_init(async_serve_t *server, void *slot, async_stream_t *accepted) {
    const async_serve_options_t *options = &server->options_;
    served_members_t *members = (void *)((char *)slot + server->slots_.served_at);
    async__served_t *served = &members->served;
    async__future_init(slot, options->buffers_at ? options->buffers_at : server->slots_.size,
                       server->slots_.ops);
    async__connection_move(&members->conn.stream, accepted);
    members->conn.stream.ops = &server->stream_ops_;
    members->shared = options->shared;

    ASYNC__START(*served, async__served_t);
    served->server = server;
    served->handling = ASYNC_NEW(async__handling_t, .handler = slot);
    served->current = slot;
    if (options->idle_ns) {
        served->idle = async_idle_limit(options->idle_ns, &served->handling.future);
        served->current = &served->idle.future;
    } else {
        served->idle.binding_ = server->binding_; /* where served_poll() looks for one */
    }
    return served;
}
