/* SPDX-License-Identifier: MIT */
/* Cipher text, between OpenSSL's BIOs and the inner stream. connection.h has the protocol. */
#include "connection.h"

typedef enum { JOB_NONE, JOB_READ, JOB_HANGUP, JOB_WRITE, JOB_FLUSH, JOB_SHUTDOWN } job_t;

static void start(async_tls_t *tls, async__tls_lane_t *lane, job_t job) {
    async_stream_t *inner = tls->inner_;
    lane->job = (uint8_t)job;
    if (job == JOB_READ)
        lane->op.read = async_read(inner, tls->incoming_, sizeof tls->incoming_);
    else if (job == JOB_HANGUP)
        lane->op.hangup = async_hangup(inner);
    else if (job == JOB_WRITE)
        lane->op.write =
            async_write(inner, tls->outgoing_ + tls->sent_, tls->outgoing_size_ - tls->sent_);
    else if (job == JOB_FLUSH)
        lane->op.flush = async_flush(inner);
    else
        lane->op.shutdown = async_shutdown(inner);
}

/* OpenSSL would wait for five bytes, and has many names for what it then finds. */
static bool begins_tls(const unsigned char *bytes, size_t count) {
    return (bytes[0] == SSL3_RT_HANDSHAKE || bytes[0] == SSL3_RT_ALERT) &&
           (count < 2 || bytes[1] == SSL3_VERSION_MAJOR);
}

/* OpenSSL is not told of the end: it would take that for fatal, and refuse to write as well. */
static int took_in(turn_t *turn, size_t count) {
    async_tls_t *tls = turn->tls;
    if (count == 0) return ASYNC_EEOF;
    if (!tls->heard_ && !begins_tls(tls->incoming_, count))
        return async__tls_fail(turn, ASYNC_ENOTTLS, "the peer's first bytes are not a TLS record");
    tls->heard_ = true;
    if (BIO_write(SSL_get_rbio(tls->ssl_), tls->incoming_, (int)count) == (int)count) return 0;
    ERR_clear_error();
    return ASYNC_ENOMEM;
}

static void gave_out(async_tls_t *tls, size_t count) {
    tls->held_ -= count < tls->held_ ? count : tls->held_;
    tls->unflushed_ = tls->inner_->ops->flush != NULL;
    tls->sent_ += count;
    if (tls->sent_ < tls->outgoing_size_) return;
    OPENSSL_free(tls->outgoing_);
    tls->outgoing_ = NULL;
    tls->outgoing_size_ = tls->sent_ = 0;
}

/* Takes the result of the lane's operation. A hang-up's is left for async__tls_watch(). */
static void finish(turn_t *turn, async__tls_lane_t *lane) {
    async_tls_t *tls = turn->tls;
    int error = lane->op.future.error;
    if (lane->job == JOB_HANGUP || (lane->dropping && error == ASYNC_ECANCELED)) return;
    if (lane->job == JOB_SHUTDOWN) {
        tls->shut_ = true;
        if (error == ASYNC_ENOTSUP) return; /* close-notify is enough */
    }
    if (error)
        lane->error = error;
    else if (lane->job == JOB_READ)
        lane->error = took_in(turn, lane->op.read.out);
    else if (lane->job == JOB_WRITE)
        gave_out(tls, lane->op.write.out);
    else
        tls->unflushed_ = false;
}

/* Polls `job` on the lane, or else drops the other job that is there. Returns whether that ended.
 */
static bool run(turn_t *turn, async__tls_lane_t *lane, job_t job) {
    async_tls_t *tls = turn->tls;
    if (lane->busy) {
        lane->contended = true;
        return false;
    }
    if (lane->job == JOB_NONE) start(tls, lane, job);
    if (lane->job != job) lane->dropping = true;

    async_waker_t own = turn->cx->waker;
    if (lane == &tls->input_ && tls->writer_needs_input_)
        turn->cx->waker = async_waker(&tls->relay_, 0);
    lane->busy = true;
    turn_unlock(turn);
    async_poll_t poll = lane->dropping ? async_future_drop(&lane->op.future, turn->cx)
                                       : async_future_poll(&lane->op.future, turn->cx);
    turn->cx->waker = own;
    async__lock(&tls->lock_);
    if (lane->contended) turn_wake_all(turn);
    /* The reader was waiting for this drop, which no longer has its waker. */
    if (lane == &tls->output_ && lane->dropping && lane->waiter == &tls->sides_[READER])
        turn_wake(turn, READER);
    lane->busy = lane->contended = false;
    lane->waiter = poll == ASYNC_PENDING ? turn->side : NULL;
    if (poll == ASYNC_PENDING) return false;

    finish(turn, lane);
    lane->job = JOB_NONE;
    lane->dropping = false;
    if (lane == &tls->input_) {
        turn_wake(turn, READER);
        if (tls->writer_needs_input_) turn_wake(turn, WRITER);
    }
    return true;
}

size_t async__tls_unsent(const async_tls_t *tls) {
    return tls->outgoing_size_ - tls->sent_ + BIO_ctrl_pending(SSL_get_wbio(tls->ssl_));
}

static job_t next_output(const async_tls_t *tls, bool flush) {
    if (tls->output_.error) return JOB_NONE;
    if (async__tls_unsent(tls) > 0) return JOB_WRITE;
    if (tls->notified_ && !tls->shut_ && !tls->sides_[CLOSER].user) return JOB_SHUTDOWN;
    return flush && tls->unflushed_ ? JOB_FLUSH : JOB_NONE;
}

bool async__tls_has_output(const async_tls_t *tls) { return next_output(tls, true) != JOB_NONE; }

/* The BIO's memory moves as it grows, so the inner stream is lent a copy. */
static int take_outgoing(async_tls_t *tls) {
    BIO *bio = SSL_get_wbio(tls->ssl_);
    size_t size = BIO_ctrl_pending(bio);
    tls->outgoing_ = OPENSSL_malloc(size);
    if (tls->outgoing_ && BIO_read_ex(bio, tls->outgoing_, size, &tls->outgoing_size_)) return 0;
    ERR_clear_error();
    return ASYNC_ENOMEM;
}

int async__tls_send(turn_t *turn, bool flush) {
    async_tls_t *tls = turn->tls;
    async__tls_lane_t *lane = &tls->output_;
    for (;;) {
        if (turn_is(turn, READER) && tls->sides_[WRITER].user) return ASYNC_EINPROGRESS;
        job_t job = next_output(tls, flush);
        if (job == JOB_NONE && lane->job == JOB_NONE) return lane->error;
        if (job == JOB_WRITE && !tls->outgoing_)
            lane->error = take_outgoing(tls);
        else if (!run(turn, lane, job))
            return ASYNC_EINPROGRESS;
    }
}

int async__tls_receive(turn_t *turn) {
    async_tls_t *tls = turn->tls;
    int error = async__tls_send(turn, true);
    if (!tls->established_ && error && error != ASYNC_EINPROGRESS) return error;
    while (!tls->error_ && BIO_ctrl_pending(SSL_get_rbio(tls->ssl_)) == 0) {
        if (tls->input_.error) return tls->input_.error;
        if (!run(turn, &tls->input_, JOB_READ)) return ASYNC_EINPROGRESS;
    }
    return tls->error_;
}

int async__tls_watch(turn_t *turn) {
    async_tls_t *tls = turn->tls;
    async__tls_lane_t *lane = &tls->input_;
    (void)async__tls_send(turn, true);
    while (!tls->writer_needs_input_) {
        bool watches = lane->job == JOB_NONE || (lane->job == JOB_HANGUP && !lane->dropping);
        if (!run(turn, lane, JOB_HANGUP)) break;
        if (watches) return lane->op.future.error;
    }
    return ASYNC_EINPROGRESS;
}

bool async__tls_is_waiting(const turn_t *turn) {
    return turn->tls->input_.waiter == turn->side || turn->tls->output_.waiter == turn->side;
}

int async__tls_withdraw(turn_t *turn) {
    async_tls_t *tls = turn->tls;
    if (tls->input_.waiter == turn->side) (void)run(turn, &tls->input_, JOB_NONE);
    if (tls->output_.waiter == turn->side) (void)run(turn, &tls->output_, JOB_NONE);
    return async__tls_is_waiting(turn) ? ASYNC_EINPROGRESS : 0;
}
