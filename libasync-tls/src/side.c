/* SPDX-License-Identifier: MIT */
/* How futures come to a connection and leave it, and its close. connection.h has the protocol. */
#include "connection.h"

static turn_t begin_turn(async_tls_t *tls, int side, async_context_t *cx) {
    async_waker_t spare = async__clone_and_lock(&tls->lock_, cx->waker);
    return (turn_t){.tls = tls, .cx = cx, .side = &tls->sides_[side], .spare = spare};
}

/* With a result, `future` leaves its side. After that the connection may be gone. */
static async_poll_t end_turn(turn_t *turn, async_future_t *future, int result) {
    async_waker_t stored = async_waker_noop();
    if (result != ASYNC_EINPROGRESS && turn->side->user == future) {
        stored = turn->side->waker;
        *turn->side = (async__tls_side_t){.user = NULL};
        turn_wake(turn, CLOSER);
    }
    turn_unlock(turn);
    async_waker_drop(stored);
    async_waker_drop(turn->spare);
    return result == ASYNC_EINPROGRESS ? ASYNC_PENDING : async_future_finish(future, result);
}

static void relay_wake(void *data, uintptr_t tag) {
    turn_t turn = {.tls = data};
    (void)tag;
    async__lock(&turn.tls->lock_);
    turn_wake(&turn, READER);
    turn_wake(&turn, WRITER);
    turn_unlock(&turn);
}

static void relay_clone(void *data, uintptr_t tag) {
    async_tls_t *tls = data;
    (void)tag;
    async__lock(&tls->lock_);
    tls->relay_clones_++;
    async__unlock(&tls->lock_);
}

static void relay_drop(void *data, uintptr_t tag) {
    turn_t turn = {.tls = data};
    (void)tag;
    async__lock(&turn.tls->lock_);
    if (--turn.tls->relay_clones_ == 0) turn_wake(&turn, CLOSER);
    turn_unlock(&turn);
}

async_wake_target_t async__tls_relay(async_tls_t *tls) {
    return (async_wake_target_t){
        .wake = relay_wake, .clone = relay_clone, .drop = relay_drop, .data = tls};
}

static void occupy(turn_t *turn, async_future_t *future) {
    turn->side->user = future;
    async__waker_swap(&turn->side->waker, &turn->spare);
}

static int admit(const turn_t *turn) {
    const async_tls_t *tls = turn->tls;
    if (tls->closed_ || tls->sides_[CLOSER].user) return ASYNC_ECLOSED;
    if (turn->side->user) return ASYNC_EBUSY;
    if (tls->error_) return tls->error_;
    return turn_is(turn, READER) && !tls->established_ ? ASYNC_EBUSY : 0;
}

/* What is encrypted cannot be taken back, so it counts as written. */
static int give_up(turn_t *turn, int error) {
    if (!turn->side->committed) return error;
    turn->tls->held_ = async__tls_unsent(turn->tls);
    return 0;
}

/* The budget is charged last, which leaves the inner stream some. */
static int advance(turn_t *turn, async_future_t *future, step_t *step) {
    async_tls_t *tls = turn->tls;
    if (tls->sides_[CLOSER].user) return give_up(turn, ASYNC_ECLOSED);
    if (tls->error_) return tls->error_;
    if (turn->cx->budget == 0) {
        turn->after[turn->side - tls->sides_] = async__waker_mark(&turn->side->waker);
        return ASYNC_EINPROGRESS;
    }
    int result = step(turn, future);
    if (result == ASYNC_EINPROGRESS) return result;
    if (turn->cx->budget > 0) async__context_charge(turn->cx);
    /* If there is no room for the alert now, the close sends it. */
    if (result && result == tls->error_) (void)async__tls_send(turn, true);
    return result;
}

static void writer_leaves(turn_t *turn, int result) {
    async_tls_t *tls = turn->tls;
    if (!tls->established_ && !tls->error_) {
        /* A handshake that was not refused has nothing left that is worth sending. */
        bool abandoned = result == ASYNC_ECANCELED || result == ASYNC_ECLOSED;
        tls->output_.error = async__tls_fail(turn, abandoned ? ASYNC_ENOTCONN : result,
                                             "the handshake was cut short");
    }
    if (tls->writer_needs_input_ || async__tls_has_output(tls)) turn_wake(turn, READER);
    tls->writer_needs_input_ = false;
}

async_poll_t async__tls_poll(async_tls_t *tls, int side, async_future_t *future, step_t *step,
                             async_context_t *cx) {
    turn_t turn = begin_turn(tls, side, cx);
    async__tls_side_t *own = turn.side;
    int error = own->user == future ? 0 : admit(&turn);
    if (error) return end_turn(&turn, future, error);
    occupy(&turn, future);
    if (!own->ending) {
        own->result = step ? advance(&turn, future, step) : give_up(&turn, ASYNC_ECANCELED);
        own->ending = own->result != ASYNC_EINPROGRESS;
    }
    if (!own->ending || async__tls_withdraw(&turn))
        return end_turn(&turn, future, ASYNC_EINPROGRESS);
    if (side == WRITER) writer_leaves(&turn, own->result);
    return end_turn(&turn, future, own->result);
}

/* In the middle of a message from the peer, OpenSSL will not write close-notify, and the close does
 * not wait for the rest. */
static int send_the_rest(turn_t *turn, bool dropped) {
    async_tls_t *tls = turn->tls;
    if (!tls->ssl_) return 0;
    if (dropped) {
        if (async__tls_withdraw(turn)) return ASYNC_EINPROGRESS;
    } else {
        (void)async__tls_notify(turn);
        if (async__tls_send(turn, true) == ASYNC_EINPROGRESS) return ASYNC_EINPROGRESS;
    }
    if (tls->held_ == 0) return 0;
    return tls->output_.error ? tls->output_.error : ASYNC_ECANCELED;
}

async_poll_t async__tls_close(async_close_t *close, async_context_t *cx) {
    async_tls_t *tls = ASYNC_CONTAINER_OF(close->stream, async_tls_t, stream);
    async_future_t *future = &close->future;
    turn_t turn = begin_turn(tls, CLOSER, cx);
    if (tls->closed_) return end_turn(&turn, future, 0);
    if (turn.side->user && turn.side->user != future) return end_turn(&turn, future, ASYNC_EBUSY);
    if (!turn.side->user) turn_wake_all(&turn);
    occupy(&turn, future);

    bool in_use = tls->sides_[READER].user || tls->sides_[WRITER].user || tls->relay_clones_ > 0;
    int result = in_use ? ASYNC_EINPROGRESS : send_the_rest(&turn, async_close_is_dropped(close));
    if (result == ASYNC_EINPROGRESS) return end_turn(&turn, future, result);

    async_stream_t *inner = tls->inner_;
    SSL_free(tls->ssl_);
    OPENSSL_free(tls->outgoing_);
    tls->ssl_ = NULL;
    tls->outgoing_ = NULL;
    tls->closed_ = true;
    (void)end_turn(&turn, future, result);
    return async_close_inner(close, inner, cx);
}
