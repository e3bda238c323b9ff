/* SPDX-License-Identifier: MIT */
/* Appending to an outbox: the ring, and the queue for room in it. outbox.h has the protocol. */
#include "outbox.h"

static ASYNC__INLINE bool has_room(const async_outbox_t *outbox, size_t size) {
    return size <= outbox->size_ - outbox->length_;
}

/* Under the lock, with room. */
static ASYNC__INLINE void put(async_outbox_t *outbox, const void *data, size_t size) {
    if (size == 0) return;
    size_t tail = outbox->head_ + outbox->length_;
    if (tail >= outbox->size_) tail -= outbox->size_;
    size_t to_end = outbox->size_ - tail;
    outbox->length_ += size;
    if (ASYNC__LIKELY(size <= to_end)) {
        __builtin_memcpy(outbox->buffer_ + tail, data, size);
        return;
    }
    __builtin_memcpy(outbox->buffer_ + tail, data, to_end);
    __builtin_memcpy(outbox->buffer_, (const char *)data + to_end, size - to_end);
}

static ASYNC__INLINE void put_slices(async_outbox_t *outbox, const async_slice_t *slices,
                                     size_t count) {
    for (size_t i = 0; i < count; i++) put(outbox, slices[i].data, slices[i].size);
}

/* Under the lock: why a message cannot be appended now, or 0. */
static ASYNC__INLINE int check(const async_outbox_t *outbox, size_t size, bool has_turn) {
    if (ASYNC__UNLIKELY(outbox->size_ == 0)) return ASYNC_ECLOSED;
    if (ASYNC__UNLIKELY(outbox->refusal_)) return outbox->refusal_;
    if (ASYNC__UNLIKELY(!has_room(outbox, size)))
        return size > outbox->size_ ? ASYNC_EMSGSIZE : ASYNC_EFULL;
    return has_turn || !(outbox->turn_ || outbox->claims_.first) ? 0 : ASYNC_EFULL;
}

/* A sender that is not idle looks at the ring again by itself. */
static ASYNC__INLINE void unlock_after_put(async_outbox_t *outbox) {
    if (!outbox->idle_) {
        async__unlock(&outbox->lock_);
        return;
    }
    outbox->idle_ = false;
    async__unlock_and_wake(&outbox->lock_, async__waker_mark(&outbox->sender_waker_));
}

static int refusal_of(const async_outbox_t *outbox) {
    if (outbox->closer_ || outbox->closed_) return ASYNC_ECLOSED;
    if (outbox->error_) return outbox->error_;
    return outbox->shut_ || outbox->request_ == JOB_SHUTDOWN ? ASYNC_EPIPE : 0;
}

/* The first in the queue gets the turn once its message fits. Nobody else appends until it has. */
static void offer_turn(async_outbox_t *outbox, async__wakes_t *wakes) {
    async_waiter_t *first = async__waiter_first(&outbox->claims_);
    if (!first || outbox->turn_) return;
    async__outbox_claim_t *claim = ASYNC_CONTAINER_OF(first, async__outbox_claim_t, waiter);
    if (!has_room(outbox, claim->size)) return;
    outbox->turn_ = claim;
    async__wakes_add(wakes, &outbox->claims_, first);
}

void async__outbox_unlock_and_settle(async_outbox_t *outbox) {
    async__wakes_t wakes = {.overflowed = false};
    async_waker_t sender = async_waker_noop(), writer = sender, closer = sender;
    outbox->refusal_ = refusal_of(outbox);
    if (outbox->refusal_)
        async__wakes_add_all(&wakes, &outbox->claims_);
    else
        offer_turn(outbox, &wakes);

    uint8_t stage = outbox->request_stage_;
    bool has_work = outbox->length_ || stage == REQUEST_POSTED || outbox->closer_;
    if ((outbox->idle_ && has_work) || stage == REQUEST_RECALLED) {
        outbox->idle_ = false;
        sender = async__waker_mark(&outbox->sender_waker_);
    }
    if (stage == REQUEST_ANSWERED) writer = async__waker_mark(&outbox->writer_waker_);
    if (outbox->users_ == 0) closer = async__waker_mark(&outbox->closer_waker_);
    async__unlock_and_flush(&outbox->lock_, &wakes);
    async__wake_after(sender);
    async__wake_after(writer);
    async__wake_after(closer);
}

static ASYNC__INLINE int try_append(async_outbox_t *outbox, const async_slice_t *slices,
                                    size_t count, size_t size) {
    async__lock(&outbox->lock_);
    int error = check(outbox, size, false);
    if (ASYNC__UNLIKELY(error)) {
        async__unlock(&outbox->lock_);
        return error;
    }
    put_slices(outbox, slices, count);
    unlock_after_put(outbox);
    return 0;
}

int async_outbox_try_append(async_outbox_t *outbox, const void *data, size_t size) {
    async_slice_t slice = {data, size};
    return try_append(outbox, &slice, 1, size);
}

int async_outbox_try_append_vectored(async_outbox_t *outbox, const async_slice_t *slices,
                                     size_t count) {
    return try_append(outbox, slices, count, outbox_total(0, slices, count));
}

size_t async_outbox_length(async_outbox_t *outbox) {
    async__lock(&outbox->lock_);
    size_t length = outbox->length_;
    async__unlock(&outbox->lock_);
    return length;
}

void async__outbox_end_claim(async_outbox_t *outbox, async__outbox_claim_t *claim) {
    (void)async__waiter_leave(&outbox->claims_, &claim->waiter);
    /* The writer's claim is a part of the outbox, which may be gone after the unlock. */
    async_waker_t waker = async__waker_take(&claim->waiter.waker_);
    if (outbox->turn_ == claim) outbox->turn_ = NULL;
    if (claim == &outbox->writer_claim_) outbox->writer_ = NULL;
    claim->waiting = false;
    outbox->users_--;
    async__outbox_unlock_and_settle(outbox);
    async_waker_drop(waker);
}

int async__outbox_poll_claim(async_outbox_t *outbox, async__outbox_claim_t *claim,
                             async_slice_t first, const async_slice_t *rest, size_t rest_count,
                             async_waker_t *spare) {
    int error = check(outbox, claim->size, outbox->turn_ == claim);
    if (error == ASYNC_EFULL && !outbox->refusal_) {
        /* It may have been woken by a shutdown that was then cancelled. */
        (void)async__waiter_take_wake(&claim->waiter);
        async__waiter_enqueue(&outbox->claims_, &claim->waiter, spare);
        async__outbox_hold_claim(outbox, claim);
        async__unlock(&outbox->lock_);
        return ASYNC_EINPROGRESS;
    }
    if (!error) {
        put(outbox, first.data, first.size);
        put_slices(outbox, rest, rest_count);
    }
    if (claim->waiting) {
        async__outbox_end_claim(outbox, claim);
    } else {
        if (claim == &outbox->writer_claim_) outbox->writer_ = NULL;
        unlock_after_put(outbox);
    }
    return error;
}

void async__outbox_hold_claim(async_outbox_t *outbox, async__outbox_claim_t *claim) {
    if (!claim->waiting) outbox->users_++;
    claim->waiting = true;
}

ASYNC__NOINLINE static async_poll_t append_later(async_outbox_append_t *self) {
    async_outbox_t *outbox = self->outbox_;
    self->claim_.waiter = (async_waiter_t){.waker_ = async_waker_noop()};
    async__lock(&outbox->lock_);
    if (outbox->size_ && !outbox->closed_) async__outbox_hold_claim(outbox, &self->claim_);
    async__unlock(&outbox->lock_);
    return ASYNC_PENDING;
}

ASYNC__NOINLINE static async_poll_t append_slowly(async_outbox_append_t *self,
                                                  async_context_t *cx) {
    if (!self->claim_.waiting) self->claim_.waiter = (async_waiter_t){.waker_ = async_waker_noop()};
    async_waker_t spare = async__clone_and_lock(&self->outbox_->lock_, cx->waker);
    async_slice_t message = {self->data_, self->claim_.size};
    int error = async__outbox_poll_claim(self->outbox_, &self->claim_, message, NULL, 0, &spare);
    async_waker_drop(spare);
    return error == ASYNC_EINPROGRESS ? ASYNC_PENDING : async_future_finish(&self->future, error);
}

static async_poll_t append_poll(async_outbox_append_t *self, async_context_t *cx) {
    if (!self->claim_.waiting) {
        if (!async_context_spend(cx)) return append_later(self);
        if (async_outbox_try_append(self->outbox_, self->data_, self->claim_.size) == 0)
            return ASYNC_READY;
    }
    return append_slowly(self, cx);
}

static async_poll_t append_drop(async_outbox_append_t *self, async_context_t *cx) {
    (void)cx;
    if (!self->claim_.waiting) return ASYNC_READY;
    async__lock(&self->outbox_->lock_);
    async__outbox_end_claim(self->outbox_, &self->claim_);
    return ASYNC_READY;
}

ASYNC_LEAF(async_outbox_append_t, append_poll, append_drop);

async_outbox_append_t async_outbox_append(async_outbox_t *outbox, const void *data, size_t size) {
    async_outbox_append_t append;
    ASYNC__START(append, async_outbox_append_t);
    append.outbox_ = outbox;
    append.data_ = data;
    append.claim_.size = size;
    append.claim_.waiting = false;
    return append;
}
