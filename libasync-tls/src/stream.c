/* SPDX-License-Identifier: MIT */
/* The plain text of a connection, as a stream. */
#include "connection.h"
#include <string.h>

enum {
    RECORD = SSL3_RT_MAX_PLAIN_LENGTH,
    MOST_UNSENT = 16 * RECORD /* of answers to a peer that provokes them, and does not read */
};

static async_tls_t *tls_of(async_stream_t *stream) {
    return ASYNC_CONTAINER_OF(stream, async_tls_t, stream);
}

/* Plain text is taken only when the read can be Ready at once. Until then it is peeked at. */
static int read_step(turn_t *turn, async_future_t *future) {
    async_read_t *read = (async_read_t *)(void *)future;
    async_tls_t *tls = turn->tls;
    int error = 0;
    while (!error && !tls->error_) {
        bool peeks = async__tls_is_waiting(turn);
        unsigned char first;
        size_t count = 0;
        ERR_clear_error();
        int done = peeks ? SSL_peek_ex(tls->ssl_, &first, 1, &count)
                         : SSL_read_ex(tls->ssl_, read->buffer, read->size, &count);
        error = done ? 0 : async__tls_judge(turn, done);
        /* OpenSSL answers key updates even after close-notify, which has left the BIO by now. */
        BIO *output = SSL_get_wbio(tls->ssl_);
        if (tls->notified_ && BIO_ctrl_pending(output) > 0) (void)BIO_reset(output);
        if (error == ASYNC_EEOF) return 0;
        if (done && !peeks) {
            read->out = count;
            return 0;
        }
        if (done)
            error = async__tls_withdraw(turn);
        else if (async__tls_unsent(tls) > MOST_UNSENT)
            error = async__tls_fail(turn, ASYNC_ETLS, "the peer does not read what it asks for");
        else if (error == ASYNC_EAGAIN)
            error = async__tls_receive(turn);
    }
    return error ? error : tls->error_;
}

static int encrypt_record(turn_t *turn, const void *data, size_t size, size_t *count) {
    ERR_clear_error();
    int done = SSL_write_ex(turn->tls->ssl_, data, size < RECORD ? size : RECORD, count);
    return done ? 0 : async__tls_judge(turn, done);
}

/* Several slices share a record. Apart, so that other writes need no such stack. */
ASYNC__NOINLINE static int encrypt_slices(turn_t *turn, async_write_t *write) {
    unsigned char record[RECORD];
    size_t size = write->first.size;
    memcpy(record, write->first.data, size);
    for (size_t i = 0; i < write->rest_count && size < RECORD; i++) {
        size_t part = write->rest[i].size < RECORD - size ? write->rest[i].size : RECORD - size;
        if (part > 0) memcpy(record + size, write->rest[i].data, part);
        size += part;
    }
    return encrypt_record(turn, record, size, &write->out);
}

static int encrypt_write(turn_t *turn, async_write_t *write) {
    if (write->rest_count > 0 && write->first.size < RECORD) return encrypt_slices(turn, write);
    return encrypt_record(turn, write->first.data, write->first.size, &write->out);
}

int async__tls_notify(turn_t *turn) {
    async_tls_t *tls = turn->tls;
    if (tls->error_ || tls->notified_) return tls->error_;
    ERR_clear_error();
    /* SSL_shutdown() fails while a key update or a ticket is under way. */
    int returned = SSL_in_init(tls->ssl_) ? SSL_do_handshake(tls->ssl_) : 1;
    if (returned <= 0) return async__tls_judge(turn, returned);
    returned = SSL_shutdown(tls->ssl_);
    if (returned < 0) return async__tls_judge(turn, returned);
    tls->notified_ = true;
    return 0;
}

/* Once all before it is sent, encrypts `write`, or close-notify if that is NULL. OpenSSL first
 * wants the rest of any message that it has half read. */
static int commit(turn_t *turn, async_write_t *write) {
    async_tls_t *tls = turn->tls;
    while (!turn->side->committed) {
        int error = async__tls_send(turn, false);
        if (error || tls->error_) return error ? error : tls->error_;
        error = write ? encrypt_write(turn, write) : async__tls_notify(turn);
        /* The reader takes its lane back. */
        if (tls->writer_needs_input_ != (error == ASYNC_EAGAIN)) turn_wake(turn, READER);
        tls->writer_needs_input_ = error == ASYNC_EAGAIN;
        turn->side->committed = !error;
        if (error == ASYNC_EAGAIN) error = async__tls_receive(turn);
        if (error) return error;
    }
    return async__tls_send(turn, !write);
}

static int write_step(turn_t *turn, async_future_t *future) {
    return turn->tls->notified_ ? ASYNC_EPIPE : commit(turn, (async_write_t *)(void *)future);
}

static int shutdown_step(turn_t *turn, async_future_t *future) {
    (void)future;
    return commit(turn, NULL);
}

static int flush_step(turn_t *turn, async_future_t *future) {
    (void)future;
    return async__tls_send(turn, true);
}

static int hangup_step(turn_t *turn, async_future_t *future) {
    (void)future;
    return async__tls_watch(turn);
}

static async_poll_t poll_read(async_read_t *read, async_context_t *cx) {
    return async__tls_poll(tls_of(read->stream), READER, &read->future, read_step, cx);
}

static async_poll_t drop_read(async_read_t *read, async_context_t *cx) {
    return async__tls_poll(tls_of(read->stream), READER, &read->future, NULL, cx);
}

static async_poll_t poll_hangup(async_hangup_t *hangup, async_context_t *cx) {
    return async__tls_poll(tls_of(hangup->stream), READER, &hangup->future, hangup_step, cx);
}

static async_poll_t drop_hangup(async_hangup_t *hangup, async_context_t *cx) {
    return async__tls_poll(tls_of(hangup->stream), READER, &hangup->future, NULL, cx);
}

static async_poll_t advance_write(async_write_t *write, step_t *step, async_context_t *cx) {
    async_poll_t poll = async__tls_poll(tls_of(write->stream), WRITER, &write->future, step, cx);
    if (poll == ASYNC_READY && write->error) write->out = 0;
    return poll;
}

static async_poll_t poll_write(async_write_t *write, async_context_t *cx) {
    return advance_write(write, write_step, cx);
}

static async_poll_t drop_write(async_write_t *write, async_context_t *cx) {
    return advance_write(write, NULL, cx);
}

static async_poll_t poll_flush(async_flush_t *flush, async_context_t *cx) {
    return async__tls_poll(tls_of(flush->stream), WRITER, &flush->future, flush_step, cx);
}

static async_poll_t drop_flush(async_flush_t *flush, async_context_t *cx) {
    return async__tls_poll(tls_of(flush->stream), WRITER, &flush->future, NULL, cx);
}

static async_poll_t poll_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    return async__tls_poll(tls_of(shutdown->stream), WRITER, &shutdown->future, shutdown_step, cx);
}

static async_poll_t drop_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    return async__tls_poll(tls_of(shutdown->stream), WRITER, &shutdown->future, NULL, cx);
}

static const async_stream_more_ops_t more_ops = {.hangup = poll_hangup, .drop_hangup = drop_hangup};

const async_stream_ops_t async__tls_stream_ops = {
    .read = poll_read,
    .write = poll_write,
    .shutdown = poll_shutdown,
    .drop_read = drop_read,
    .drop_write = drop_write,
    .drop_shutdown = drop_shutdown,
    .flush = poll_flush,
    .drop_flush = drop_flush,
    .close = async__tls_close,
    .more = &more_ops,
};
