/* SPDX-License-Identifier: MIT */
/* How a connection works inside.
 *
 * OpenSSL reads and writes two BIOs in memory. So it never wants to write, and a call that wants to
 * read has taken nothing: it may be repeated with other arguments, or not at all.
 *
 * Up to three futures use a connection, each as one *side*. A poll or drop of one is a *turn*,
 * which holds the lock, except while it polls the inner stream. Its waker is stored from its start,
 * so it misses nothing that another side does meanwhile.
 *
 * Each direction of the inner stream is a *lane*, with at most one operation. That belongs to the
 * connection, and has the waker of the side that polled it last. Another side that needs the lane
 * just polls it, and so never depends on a future that its owner has put aside. A side ends only
 * when no operation has its waker. A reader sends only while there is no writer. While the writer
 * needs input too, that lane has the *relay* instead: a counted waker that wakes both.
 *
 * The functions that take a turn return 0, an error, or ASYNC_EINPROGRESS for "Pending".
 */
#ifndef LIBASYNC_TLS_CONNECTION_H
#define LIBASYNC_TLS_CONNECTION_H

#include <libasync/internal/wake.h>
#include <libasync/tls.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

enum { READER, WRITER, CLOSER, SIDES }; /* a handshake is the writer */

typedef struct {
    async_tls_t *tls;
    async_context_t *cx;
    async__tls_side_t *side;
    async_waker_t spare, after[SIDES];
} turn_t;

static inline bool turn_is(const turn_t *turn, int side) {
    return turn->side == &turn->tls->sides_[side];
}

/* Wakes `side`, unless the turn is its own. */
static inline void turn_wake(turn_t *turn, int side) {
    if (turn_is(turn, side) || turn->after[side].target) return;
    turn->after[side] = async__waker_mark(&turn->tls->sides_[side].waker);
}

static inline void turn_wake_all(turn_t *turn) {
    for (int side = 0; side < SIDES; side++) turn_wake(turn, side);
}

static inline void turn_unlock(turn_t *turn) {
    async__unlock(&turn->tls->lock_);
    for (int side = 0; side < SIDES; side++)
        async__wake_after(async__waker_take(&turn->after[side]));
}

/* side.c */

/* What a future does in one poll. It sets its side's `committed` once a drop is too late. */
typedef int step_t(turn_t *turn, async_future_t *future);

/* Polls `future` as the reader or the writer, or drops it if `step` is NULL. */
async_poll_t async__tls_poll(async_tls_t *tls, int side, async_future_t *future, step_t *step,
                             async_context_t *cx);
async_poll_t async__tls_close(async_close_t *close, async_context_t *cx);
/* The target of the relay. The close waits for its clones, and so for any wake in flight. */
async_wake_target_t async__tls_relay(async_tls_t *tls);

/* lanes.c */

/* How many bytes of cipher text the inner stream has yet to take. */
size_t async__tls_unsent(const async_tls_t *tls);
/* Whether async__tls_send() would have anything to do, with `flush`. */
bool async__tls_has_output(const async_tls_t *tls);
/* Sends all cipher text, and shuts the inner stream if that ends in close-notify. */
int async__tls_send(turn_t *turn, bool flush);
/* For when OpenSSL wants to read. It sends meanwhile. After 0, call OpenSSL again. */
int async__tls_receive(turn_t *turn);
/* Waits for the inner stream's hang-up, and sends meanwhile. */
int async__tls_watch(turn_t *turn);
/* Whether an operation on the inner stream has this side's waker. */
bool async__tls_is_waiting(const turn_t *turn);
/* Drops those operations. */
int async__tls_withdraw(turn_t *turn);

/* refusal.c */

/* Ends the connection, unless it has ended. Returns the error that it ended with. */
int async__tls_fail(turn_t *turn, int error, const char *reason);
/* Judges a call of OpenSSL's that has just returned `returned`, and not succeeded: ASYNC_EAGAIN if
 * it wants to read, ASYNC_EEOF after close-notify, or else the refusal. */
int async__tls_judge(turn_t *turn, int returned);

/* stream.c */

extern const async_stream_ops_t async__tls_stream_ops;

/* Has OpenSSL write close-notify. Returns as async__tls_judge() does, or 0. */
int async__tls_notify(turn_t *turn);

/* config.c */

/* Gives a server's `ssl` the demand for a client certificate that `config` has. */
void async__tls_config_serve(const async_tls_config_t *config, SSL *ssl);

#endif
