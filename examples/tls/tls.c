/* SPDX-License-Identifier: MIT */
/* OpenSSL sees only two memory BIOs. The reader fills one from the inner stream, and the writer
 * empties the other into it. With renegotiation off, neither ever needs the other's direction: what
 * a read has to say, such as an alert, waits for the next write. */
#include "tls.h"
#include <openssl/err.h>

/* The helpers here return 0, an error or WAIT. */
enum { WAIT = ASYNC_EINPROGRESS, NEEDS_INPUT = 1 };

/* Makes `future` the reader or the writer. */
static bool claim(tls_t *tls, const async_future_t **role, const async_future_t *future) {
    pthread_mutex_lock(&tls->lock_);
    if (!*role) *role = future;
    bool claimed = *role == future;
    pthread_mutex_unlock(&tls->lock_);
    return claimed;
}

/* Turns a status into the answer to a poll or a drop. A future that ends gives up its roles. */
static async_poll_t answer(tls_t *tls, async_future_t *future, int status) {
    if (status == WAIT) return ASYNC_PENDING;
    pthread_mutex_lock(&tls->lock_);
    if (tls->reader_ == future) tls->reader_ = NULL;
    if (tls->writer_ == future) tls->writer_ = NULL;
    pthread_mutex_unlock(&tls->lock_);
    return async_future_finish(future, status);
}

/* Hands OpenSSL what the inner read brought, which even a dropped one may have. */
static int received(tls_t *tls) {
    async_read_t read = tls->read_;
    tls->read_ = (async_read_t){0};
    if (read.error) return read.error;
    if (read.out == 0) return ASYNC_EEOF;
    pthread_mutex_lock(&tls->lock_);
    if (BIO_write(SSL_get_rbio(tls->ssl_), tls->incoming_, (int)read.out) <= 0)
        tls->error_ = ASYNC_ENOMEM;
    pthread_mutex_unlock(&tls->lock_);
    return 0;
}

static int receive(tls_t *tls, async_context_t *cx) {
    if (!tls->read_.future.ops)
        tls->read_ = async_read(tls->inner_, tls->incoming_, sizeof tls->incoming_);
    return async_future_poll(&tls->read_.future, cx) == ASYNC_PENDING ? WAIT : received(tls);
}

static int stop_receiving(tls_t *tls, async_context_t *cx) {
    if (async_future_drop(&tls->read_.future, cx) == ASYNC_PENDING) return WAIT;
    (void)received(tls);
    return ASYNC_ECANCELED;
}

/* Counts what the inner write sent, however it ended. */
static int sent(tls_t *tls) {
    int error = tls->write_.error;
    tls->sent_ += tls->write_.out;
    tls->write_ = (async_write_all_t){0};
    return error;
}

/* Sends everything that OpenSSL has encrypted. */
static int send_all(tls_t *tls, async_context_t *cx) {
    for (;;) {
        if (tls->sent_ == tls->length_) {
            tls->sent_ = tls->length_ = 0;
            pthread_mutex_lock(&tls->lock_);
            int more = BIO_read_ex(SSL_get_wbio(tls->ssl_), tls->outgoing_, sizeof tls->outgoing_,
                                   &tls->length_);
            pthread_mutex_unlock(&tls->lock_);
            if (!more) return 0;
        }
        if (!tls->write_.future.ops)
            tls->write_ = async_write_all(tls->inner_, tls->outgoing_ + tls->sent_,
                                          tls->length_ - tls->sent_);
        if (async_future_poll(&tls->write_.future, cx) == ASYNC_PENDING) return WAIT;
        int error = sent(tls);
        if (error) return error;
    }
}

static int stop_sending(tls_t *tls, async_context_t *cx) {
    if (async_future_drop(&tls->write_.future, cx) == ASYNC_PENDING) return WAIT;
    (void)sent(tls);
    return ASYNC_ECANCELED;
}

typedef enum { HANDSHAKE, DECRYPT, ENCRYPT, CLOSE_NOTIFY } action_t;

static int act(tls_t *tls, action_t action, void *future) {
    async_read_t *read = future;
    async_write_t *write = future;
    SSL *ssl = tls->ssl_;
    int result = 0;
    if (tls->error_) return tls->error_; /* OpenSSL forbids any call after a fatal error */
    if (action != HANDSHAKE && !tls->established_) return ASYNC_ENOTCONN;
    if (action == ENCRYPT && SSL_get_shutdown(ssl) & SSL_SENT_SHUTDOWN) return ASYNC_EPIPE;
    ERR_clear_error();
    switch (action) {
    case HANDSHAKE: result = SSL_do_handshake(ssl); break;
    case DECRYPT: result = SSL_read_ex(ssl, read->buffer, read->size, &read->out); break;
    case ENCRYPT:
        result = SSL_write_ex(ssl, write->first.data, write->first.size, &write->out);
        break;
    case CLOSE_NOTIFY: /* a second SSL_shutdown() would read */
        result = SSL_get_shutdown(ssl) & SSL_SENT_SHUTDOWN || SSL_shutdown(ssl) >= 0;
        break;
    }
    if (result == 1) return 0;
    int why = SSL_get_error(ssl, result);
    if (why == SSL_ERROR_ZERO_RETURN && action == DECRYPT) return 0;
    if (why == SSL_ERROR_WANT_READ && action <= DECRYPT) return NEEDS_INPUT;
    return tls->error_ = TLS_EPROTOCOL;
}

/* Calls OpenSSL for `future`. It may also return NEEDS_INPUT. */
static int call(tls_t *tls, action_t action, void *future) {
    pthread_mutex_lock(&tls->lock_);
    int status = act(tls, action, future);
    if (action == HANDSHAKE && status == 0) tls->established_ = true;
    pthread_mutex_unlock(&tls->lock_);
    return status;
}

static async_poll_t read_poll(async_read_t *read, async_context_t *cx) {
    tls_t *tls = (tls_t *)read->stream;
    if (!claim(tls, &tls->reader_, &read->future)) return answer(tls, &read->future, ASYNC_EBUSY);
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    /* An inner read that is under way is seen to its end, whatever the writer has met since. */
    int status = tls->read_.future.ops ? NEEDS_INPUT : call(tls, DECRYPT, read);
    while (status == NEEDS_INPUT) {
        status = receive(tls, cx);
        if (!status) status = call(tls, DECRYPT, read);
    }
    return answer(tls, &read->future, status);
}

static async_poll_t read_drop(async_read_t *read, async_context_t *cx) {
    tls_t *tls = (tls_t *)read->stream;
    return answer(tls, &read->future, stop_receiving(tls, cx));
}

/* One record at a time, and only when the last has gone: that is the backpressure. */
static async_poll_t write_poll(async_write_t *write, async_context_t *cx) {
    tls_t *tls = (tls_t *)write->stream;
    int status = claim(tls, &tls->writer_, &write->future) ? send_all(tls, cx) : ASYNC_EBUSY;
    if (!status && !write->out) {
        status = call(tls, ENCRYPT, write);
        if (!status) status = send_all(tls, cx);
    }
    return answer(tls, &write->future, status);
}

static async_poll_t write_drop(async_write_t *write, async_context_t *cx) {
    tls_t *tls = (tls_t *)write->stream;
    int status = stop_sending(tls, cx);
    return answer(tls, &write->future, status != WAIT && write->out ? 0 : status);
}

/* After a fatal error there is no close-notify, but the alert that says why still goes out. */
static async_poll_t shutdown_poll(async_shutdown_t *shutdown, async_context_t *cx) {
    tls_t *tls = (tls_t *)shutdown->stream;
    async_future_t *future = &shutdown->future;
    if (!claim(tls, &tls->writer_, future)) return answer(tls, future, ASYNC_EBUSY);
    int error = call(tls, CLOSE_NOTIFY, NULL);
    int status = send_all(tls, cx);
    return answer(tls, future, status ? status : error);
}

static async_poll_t shutdown_drop(async_shutdown_t *shutdown, async_context_t *cx) {
    tls_t *tls = (tls_t *)shutdown->stream;
    if (stop_sending(tls, cx) == WAIT) return ASYNC_PENDING;
    return answer(tls, &shutdown->future, call(tls, CLOSE_NOTIFY, NULL)); /* as it was polled */
}

static async_poll_t handshake_poll(tls_handshake_t *self, async_context_t *cx) {
    tls_t *tls = self->tls_;
    if (!claim(tls, &tls->reader_, &self->future) || !claim(tls, &tls->writer_, &self->future))
        return answer(tls, &self->future, ASYNC_EBUSY);
    self->future.step = 1;
    for (;;) {
        int outcome = call(tls, HANDSHAKE, NULL);
        int status = send_all(tls, cx);
        if (!status) status = outcome == NEEDS_INPUT ? receive(tls, cx) : outcome;
        if (status || !outcome) return answer(tls, &self->future, status);
    }
}

static async_poll_t handshake_drop(tls_handshake_t *self, async_context_t *cx) {
    if (!self->future.step) return ASYNC_READY;
    if (stop_receiving(self->tls_, cx) == WAIT) return ASYNC_PENDING;
    return answer(self->tls_, &self->future, stop_sending(self->tls_, cx));
}

ASYNC_LEAF(tls_handshake_t, handshake_poll, handshake_drop);

tls_handshake_t tls_handshake(tls_t *tls) { return ASYNC_NEW(tls_handshake_t, .tls_ = tls); }

static async_poll_t flush_poll(async_flush_t *flush, async_context_t *cx) {
    tls_t *tls = (tls_t *)flush->stream;
    bool claimed = claim(tls, &tls->writer_, &flush->future);
    return answer(tls, &flush->future, claimed ? send_all(tls, cx) : ASYNC_EBUSY);
}

static async_poll_t flush_drop(async_flush_t *flush, async_context_t *cx) {
    tls_t *tls = (tls_t *)flush->stream;
    return answer(tls, &flush->future, stop_sending(tls, cx));
}

int tls_open(tls_t *tls, SSL *ssl, async_stream_t *inner) {
    static const async_stream_ops_t ops = {.read = read_poll,
                                           .write = write_poll,
                                           .shutdown = shutdown_poll,
                                           .drop_read = read_drop,
                                           .drop_write = write_drop,
                                           .drop_shutdown = shutdown_drop,
                                           .flush = flush_poll,
                                           .drop_flush = flush_drop};
    *tls = (tls_t){.inner_ = inner, .ssl_ = ssl};
    SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    if (!SSL_get_rbio(ssl) || !SSL_get_wbio(ssl) || pthread_mutex_init(&tls->lock_, NULL)) {
        SSL_free(ssl);
        return ASYNC_ENOMEM;
    }
    SSL_set_options(ssl, SSL_OP_NO_RENEGOTIATION);
    SSL_set_mode(ssl, SSL_MODE_ENABLE_PARTIAL_WRITE); /* one record for each call */
    tls->stream.ops = &ops;
    return 0;
}

void tls_close(tls_t *tls) {
    if (!tls->stream.ops) return;
    tls->stream.ops = NULL;
    SSL_free(tls->ssl_);
    pthread_mutex_destroy(&tls->lock_);
}
