/* SPDX-License-Identifier: MIT */
/* An outbox's task, which does all the writing to the inner stream. outbox.h has the protocol. */
#include "outbox.h"

static async_outbox_t *outbox_of(async__outbox_sender_t *sender) {
    return ASYNC_CONTAINER_OF(sender, async_outbox_t, sender_);
}

static bool request_is_running(const async_outbox_t *outbox) {
    return outbox->request_stage_ == REQUEST_STARTED || outbox->request_stage_ == REQUEST_RECALLED;
}

/* Under the lock: gives back the room of bytes that have been written. */
static void consume(async_outbox_t *outbox, size_t size) {
    ASYNC__ASSERT(size <= outbox->length_);
    outbox->length_ -= size;
    outbox->head_ += size;
    if (outbox->head_ >= outbox->size_) outbox->head_ -= outbox->size_;
    if (outbox->length_ == 0) outbox->head_ = 0;
    if (outbox->request_stage_ == REQUEST_POSTED) outbox->ahead_ -= size;
}

/* Under the lock: takes in the result of the job that has just ended. */
static ASYNC__INLINE void end_job(async_outbox_t *outbox) {
    async__outbox_sender_t *self = &outbox->sender_;
    int error = self->op.future.error;
    if (self->job == JOB_RING || self->job == JOB_LONG_WRITE) {
        /* A stream that took nothing and gave no reason would be asked without end. */
        if (!error && self->op.write.out == 0) error = ASYNC_EPIPE;
        if (!error) {
            self->unflushed = outbox->inner_->ops && outbox->inner_->ops->flush;
            if (self->job == JOB_RING)
                consume(outbox, self->op.write.out);
            else
                outbox->written_ = self->op.write.out;
        }
    } else if (!error) {
        self->unflushed = false;
        if (self->job == JOB_SHUTDOWN) outbox->shut_ = true;
    }
    bool cancelled = self->dropping && error == ASYNC_ECANCELED;
    if (error && !cancelled && self->job != JOB_SHUTDOWN) outbox->error_ = error;
    if (request_is_running(outbox) && !(cancelled && outbox->request_stage_ == REQUEST_STARTED))
        outbox_answer(outbox, cancelled && outbox->closer_ ? ASYNC_ECLOSED : error);
    self->job = JOB_NONE;
    self->dropping = false;
}

static ASYNC__INLINE void start_ring(async_outbox_t *outbox, size_t size) {
    async__outbox_sender_t *self = &outbox->sender_;
    size_t to_end = outbox->size_ - outbox->head_;
    self->job = JOB_RING;
    self->op.write =
        async_write(outbox->inner_, outbox->buffer_ + outbox->head_, size < to_end ? size : to_end);
    if (size <= to_end) return;
    self->wrapped = (async_slice_t){outbox->buffer_, size - to_end};
    self->op.write.rest = &self->wrapped;
    self->op.write.rest_count = 1;
}

static void start_other(async_outbox_t *outbox, uint8_t job) {
    async__outbox_sender_t *self = &outbox->sender_;
    self->job = job;
    if (job == JOB_FLUSH) {
        self->op.flush = async_flush(outbox->inner_);
    } else if (job == JOB_SHUTDOWN) {
        self->op.shutdown = async_shutdown(outbox->inner_);
    } else {
        const async_write_t *write = (const async_write_t *)(void *)outbox->writer_;
        self->op.write = async_write(outbox->inner_, write->first.data, write->first.size);
        self->op.write.rest = write->rest;
        self->op.write.rest_count = write->rest_count;
    }
}

/* Under the lock: sets up the next job, if there is one. */
static ASYNC__INLINE void start_job(async_outbox_t *outbox) {
    bool posted = outbox->request_stage_ == REQUEST_POSTED;
    size_t size = posted ? outbox->ahead_ : outbox->length_;
    if (size > 0) {
        start_ring(outbox, size);
    } else if (posted) {
        outbox->request_stage_ = REQUEST_STARTED;
        start_other(outbox, outbox->request_);
    } else if (outbox->sender_.unflushed) {
        start_other(outbox, JOB_FLUSH);
    }
}

/* Under the lock, which it releases: the sender's last act. */
static async_poll_t stop(async_outbox_t *outbox, int outcome) {
    async_waker_t waker = async__waker_take(&outbox->sender_waker_);
    outbox->idle_ = false;
    if (outbox->request_stage_ == REQUEST_POSTED || request_is_running(outbox))
        outbox_answer(outbox, outbox->error_);
    async__outbox_unlock_and_settle(outbox);
    async_waker_drop(waker);
    return async_future_finish(&outbox->sender_.future, outcome);
}

/* A job that the writer can recall keeps the task's waker where the recall finds it. */
static async_poll_t advance_request(async_outbox_t *outbox, async_context_t *cx) {
    async__outbox_sender_t *self = &outbox->sender_;
    async_waker_t spare = async__clone_and_lock(&outbox->lock_, cx->waker);
    self->dropping = outbox->request_stage_ == REQUEST_RECALLED;
    if (!self->dropping) async__waker_swap(&outbox->sender_waker_, &spare);
    async__unlock_and_drop(&outbox->lock_, &spare);
    return self->dropping ? async_future_drop(&self->op.future, cx)
                          : async_future_poll(&self->op.future, cx);
}

static async_poll_t sender_poll(async__outbox_sender_t *self, async_context_t *cx) {
    async_outbox_t *outbox = outbox_of(self);
    do {
        if (self->job != JOB_NONE) {
            async_poll_t poll = self->job >= JOB_LONG_WRITE
                                    ? advance_request(outbox, cx)
                                    : async_future_poll(&self->op.future, cx);
            if (poll == ASYNC_PENDING) return ASYNC_PENDING;
        }
        async_waker_t spare = async__clone_and_lock(&outbox->lock_, cx->waker);
        if (self->job != JOB_NONE) end_job(outbox);
        if (!outbox->error_) start_job(outbox);
        outbox->idle_ = self->job == JOB_NONE;
        if (outbox->idle_ && (outbox->error_ || outbox->closer_)) {
            (void)stop(outbox, outbox->error_);
            async_waker_drop(spare);
            return ASYNC_READY;
        }
        if (outbox->idle_) async__waker_swap(&outbox->sender_waker_, &spare);
        if (outbox->users_)
            async__outbox_unlock_and_settle(outbox);
        else
            async__unlock(&outbox->lock_);
        async_waker_drop(spare);
    } while (self->job != JOB_NONE);
    return ASYNC_PENDING;
}

/* The executor is closing, or a close was dropped. The outcome says whether anything was lost. */
static async_poll_t sender_drop(async__outbox_sender_t *self, async_context_t *cx) {
    async_outbox_t *outbox = outbox_of(self);
    self->dropping = true;
    if (self->job != JOB_NONE && async_future_drop(&self->op.future, cx) == ASYNC_PENDING)
        return ASYNC_PENDING;
    async__lock(&outbox->lock_);
    if (self->job != JOB_NONE) end_job(outbox);
    bool intact = !outbox->error_ && outbox->length_ == 0 && !self->unflushed;
    if (!outbox->error_) outbox->error_ = ASYNC_ESHUTDOWN;
    return stop(outbox, intact ? 0 : outbox->error_);
}

ASYNC_LEAF(async__outbox_sender_t, sender_poll, sender_drop);

int async__outbox_start(async_outbox_t *outbox, async_executor_t *executor) {
    ASYNC__START(outbox->sender_, async__outbox_sender_t);
    return async_spawn(executor, &outbox->task_, &outbox->sender_.future);
}
