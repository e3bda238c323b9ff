/* SPDX-License-Identifier: MIT */
/** @file
 * Serving: the accept loop, with a task for each client and a graceful stop.
 *
 *     typedef struct {
 *         ASYNC_CORO_VOID;
 *         ASYNC_SERVED;
 *         async_any_t op;
 *     } client_t;
 *
 *     ASYNC_FN(client_t) {
 *         ASYNC_BEGIN;
 *         AWAIT_TRY(self->op, async_write_all(&self->conn.stream, "hello\n", 6));
 *         ASYNC_END;
 *     }
 *
 *     static client_t slots[1000];
 *
 *     AWAIT_TRY(self->serve, async_tcp_serve(&self->listener, client_t, slots, 1000,
 *                                            .until = &self->stop.future));
 */
#ifndef LIBASYNC_SERVE_H
#define LIBASYNC_SERVE_H

#include <libasync/adapters.h>
#include <libasync/group.h>
#include <libasync/internal/served.h>
#include <libasync/slab.h>
#include <libasync/tcp.h>
#include <libasync/timeout.h>
#include <libasync/unix.h>

ASYNC__BEGIN_DECLS

/**
 * The members that make a coroutine a handler for async_tcp_serve(): `conn`, its client's
 * async_tcp_t, and `void *shared`, from the options. Its other members start as zero.
 *
 * `conn` is the server's to close. async_close() of it, or of a layer above it, succeeds and leaves
 * it open; async_shutdown() shows the client the end before the handler has ended. Other tasks may
 * use it until the handler ends.
 */
#define ASYNC_SERVED                           \
    async__served_t async__needs_ASYNC_SERVED; \
    async_tcp_t conn;                          \
    void *shared

/** ASYNC_SERVED for async_unix_serve(), where `conn` is an async_unix_t. */
#define ASYNC_SERVED_UNIX                           \
    async__served_t async__needs_ASYNC_SERVED_UNIX; \
    async_unix_t conn;                              \
    void *shared

/** How to serve: the designated initialisers that end async_tcp_serve(). Zero is the default. */
typedef struct async_serve_options_t {
    /** A future whose end begins the stop. The server borrows it, and runs it or drops it. */
    async_future_t *until;
    /**
     * Aborts a handler, with ASYNC_ETIMEDOUT, once no byte has moved for this long on `conn` or
     * under its awaits: see async_idle_limit(). After bytes that another task moved, as an outbox
     * does, that may take up to twice as long. 0 is no limit.
     */
    int64_t idle_ns;
    /** How long a stop waits for the clients. 0 aborts them at once, and ASYNC_FOREVER never. */
    int64_t grace_ns;
    /**
     * How long to wait, after a handler has ended, for its client to end too. 0 is five seconds,
     * and a negative time does not wait.
     */
    int64_t linger_ns;
    /** Given to each handler, and to `on_error`. */
    void *shared;
    /**
     * Hears of each handler that failed or was aborted (ASYNC_ECANCELED), in that client's task, so
     * on a pool several calls may run at once. `client` is its slot, which is valid for the call.
     * ASYNC_EEOF is a client's leaving, and is not reported. With a NULL `client`, accepting has
     * paused for want of descriptors or memory; that is said once until an accept succeeds.
     */
    void (*on_error)(void *shared, void *client, int error);
    /**
     * `offsetof(type, member)`, for a member after ASYNC_SERVED. The server neither zeroes nor
     * touches a slot from there on, so a new client finds what the last one left. 0 zeroes it all.
     */
    size_t buffers_at;
    ASYNC__SPARE(6)
} async_serve_options_t;

/** See async_tcp_serve(). */
typedef struct async_serve_t {
    ASYNC_CORO_VOID;
    async_tcp_listener_t *listener_;
    async__slots_t slots_;
    async_serve_options_t options_;
    async_stream_ops_t stream_ops_; /* of each `conn` */
    async__binding_t binding_;      /* by which handlers find it */
    async_wait_list_t stop_waiters_;
    ASYNC__ATOMIC(uint32_t) stopping_;
    int outcome_;
    uint8_t waiting_for_;
    bool exhausted_;
    async_slab_t slab_;
    async_group_t clients_;
    void *next_slot_;
    async__served_t *refused_;
    ASYNC__EXTENSION union {
        async_poll_fn_t accepting_;
        async_close_t close_;
        async_timeout_t grace_;
    };
    ASYNC__EXTENSION union {
        async_ready_t wait_; /* whichever of these the accept loop is at */
        async_slab_acquire_t acquire_;
        async_tcp_accept_t accept_;
        async_sleep_t pause_;
    };
    ASYNC__SPARE(16)
} async_serve_t;

/**
 * `async_tcp_serve(listener, type, slots, count, .option = value, ...)` is an async_serve_t, which
 * accepts clients and runs a coroutine of `type` for each, as a task on the awaiting task's
 * executor. `type` has ASYNC_SERVED, and `slots` points to `count` of them, which need no
 * initialising. The options, which may be left out, are those of async_serve_options_t. The
 * listener and the slots are borrowed until it is Ready.
 *
 * It touches only as many slots as it has had clients at once. While all are taken, or descriptors
 * or memory have run out, new clients wait in the listener's backlog.
 *
 * After a handler ends, the server half-closes `conn`, discards up to 64 MiB of what the client
 * still sends, and closes when the client has ended or `linger_ns` has passed. So unread input
 * causes no reset that would cut the reply short. When it aborts a handler it closes at once, so
 * that an ASYNC_FINALLY which waits for the client gets ASYNC_ECLOSED.
 *
 * It stops when `until` ends or the listener fails: it closes the listener, tells the handlers (see
 * async_stopping()), and aborts those that outlast `grace_ns`. It is Ready when all have ended.
 * `error` is that of `until` or of the listener, and never a client's. A `count` of 0 or more than
 * the compiler sees in `slots`, a negative `idle_ns` or a misplaced `buffers_at` is ASYNC_EINVAL.
 *
 * Dropped, even before its first poll: stops with no grace. However it ends, the listener is
 * closed.
 */
#define async_tcp_serve(listener, type, slots, ...)                                      \
    ASYNC__SERVE(async_tcp_listener_t, async__needs_ASYNC_SERVED, listener, type, slots, \
                 __VA_ARGS__, )

/** async_tcp_serve() for an async_unix_listener_t, and a `type` that has ASYNC_SERVED_UNIX. */
#define async_unix_serve(listener, type, slots, ...)                                           \
    ASYNC__SERVE(async_unix_listener_t, async__needs_ASYNC_SERVED_UNIX, listener, type, slots, \
                 __VA_ARGS__, )

/**
 * `async_serve_abort(&client->conn)` cuts a client off, as the end of the grace does: it aborts the
 * handler that has this `conn`, and closes the connection. It only asks, so the handler ends later,
 * in its own task. Callable from any thread, any number of times, until that handler has ended.
 *
 * A layer over `conn`, such as TLS or an outbox, does not compile. An open connection that is not a
 * handler's is a panic.
 */
#define async_serve_abort(conn) async__serve_abort(&ASYNC__SERVED_CONN(conn)->stream)

/**
 * Whether the server has begun to stop. It is for a handler and whatever that awaits; elsewhere, as
 * in a task that a handler has spawned, it is false.
 */
ASYNC__API bool async_context_is_stopping(const async_context_t *cx);

/** See async_stopping(). */
typedef struct async_stopping_t {
    ASYNC_FUTURE_VOID;
    async_serve_t *server_;
    async_waiter_t waiter_;
    async_waker_t registered_; /* the waiter's waker, if that is one of the library's */
} async_stopping_t;

/**
 * Ready once async_context_is_stopping() is true, so never outside a handler. Race it against the
 * read of the next request, and an idle client does not use up the grace.
 *
 * Dropped: has changed nothing.
 */
ASYNC__API ASYNC__MUST_USE async_stopping_t async_stopping(void);

/** @cond PRIVATE */
ASYNC__API ASYNC__MUST_USE async_serve_t async__serve(void *listener, const async__slots_t *slots,
                                                      const async_serve_options_t *options);
ASYNC__API void async__serve_abort(async_stream_t *stream);

/* clang-format off */
#define ASYNC__SERVED_CONN(conn) _Generic((conn), async_tcp_t *: (conn), async_unix_t *: (conn))
#define ASYNC__SERVE(listener_type, member, listener, type, slots, how_many, ...)     \
    async__serve(_Generic((listener), listener_type *: (listener)),                   \
                 &(async__slots_t){.first = _Generic(&*(slots), type *: (slots)),     \
                                   .room = __builtin_object_size(slots, 0),           \
                                   .size = sizeof(type),                              \
                                   .count = (how_many),                               \
                                   .served_at = offsetof(type, member),               \
                                   .ops = &async__ops_##type},                        \
                 &(async_serve_options_t){.spare_ = {0}, __VA_ARGS__})
/* clang-format on */
/** @endcond */

ASYNC__END_DECLS

#endif
