/* SPDX-License-Identifier: MIT */
/* An outbox as a layer, from its opening to its close. outbox.h has the protocol. */
#include "outbox.h"

static async_outbox_t *outbox_of(async_stream_t *stream) {
    return ASYNC_CONTAINER_OF(stream, async_outbox_t, stream);
}

/* Hands a future over to the inner stream, for this poll and all that follow. */
static async_poll_t pass_through(async_future_t *future, async_stream_t **stream,
                                 async_context_t *cx) {
    async_outbox_t *outbox = outbox_of(*stream);
    async__lock(&outbox->lock_);
    bool closed = outbox->closed_;
    async__unlock(&outbox->lock_);
    if (closed) return async_future_finish(future, ASYNC_ECLOSED);
    *stream = outbox->inner_;
    future->step = 0;
    return future->ops->poll(future, cx);
}

static async_poll_t outbox_read(async_read_t *read, async_context_t *cx) {
    return pass_through(&read->future, &read->stream, cx);
}

static async_poll_t outbox_hangup(async_hangup_t *hangup, async_context_t *cx) {
    return pass_through(&hangup->future, &hangup->stream, cx);
}

/* Under the lock: takes a request back, with `error` if that can be done at once. A flush that has
 * started borrows nothing, so the sender just goes on with it. */
static void recall(async_outbox_t *outbox, int error) {
    bool started = outbox->request_stage_ == REQUEST_STARTED;
    if (started && outbox->request_ != JOB_FLUSH)
        outbox->request_stage_ = REQUEST_RECALLED;
    else if (started || outbox->request_stage_ == REQUEST_POSTED)
        outbox_answer(outbox, error);
}

/* Under the lock, which it releases: ends the writer's future if its request has been answered. */
static int await_answer(async_outbox_t *outbox, async_waker_t *spare) {
    int error = ASYNC_EINPROGRESS;
    if (outbox->request_stage_ == REQUEST_ANSWERED) {
        error = outbox->request_error_;
        if (!error && outbox->request_ == JOB_LONG_WRITE)
            ((async_write_t *)(void *)outbox->writer_)->out = outbox->written_;
        outbox->request_ = JOB_NONE;
        outbox->request_stage_ = REQUEST_NONE;
        outbox->writer_ = NULL;
        outbox->users_--;
    } else {
        async__waker_swap(&outbox->writer_waker_, spare);
    }
    /* A drop that answers its own request leaves the waker of its last poll. */
    async_waker_t stale =
        outbox->writer_ ? async_waker_noop() : async__waker_take(&outbox->writer_waker_);
    async__outbox_unlock_and_settle(outbox);
    async_waker_drop(stale);
    return error;
}

/* Under the lock: makes `future` the writer, with a request, or says why not. */
static int post(async_outbox_t *outbox, async_future_t *future, uint8_t job) {
    if (outbox->writer_) return ASYNC_EBUSY;
    bool only_shut = outbox->refusal_ == ASYNC_EPIPE && !outbox->error_;
    if (outbox->refusal_ && (job == JOB_LONG_WRITE || !only_shut)) return outbox->refusal_;
    outbox->writer_ = future;
    outbox->request_ = job;
    outbox->request_stage_ = REQUEST_POSTED;
    outbox->ahead_ = outbox->length_;
    outbox->users_++;
    return 0;
}

static async_poll_t conclude(async_future_t *future, int error, async_waker_t spare) {
    async_waker_drop(spare);
    return error == ASYNC_EINPROGRESS ? ASYNC_PENDING : async_future_finish(future, error);
}

static async_poll_t poll_request(async_outbox_t *outbox, async_future_t *future, uint8_t job,
                                 async_context_t *cx) {
    async_waker_t spare = async__clone_and_lock(&outbox->lock_, cx->waker);
    int error = outbox->writer_ == future ? 0 : post(outbox, future, job);
    if (error)
        async__unlock(&outbox->lock_);
    else
        error = await_answer(outbox, &spare);
    return conclude(future, error, spare);
}

static async_poll_t drop_writer(async_outbox_t *outbox, async_future_t *future,
                                async_context_t *cx) {
    async_waker_t spare = async__clone_and_lock(&outbox->lock_, cx->waker);
    int error = ASYNC_ECANCELED;
    if (outbox->writer_ != future) {
        async__unlock(&outbox->lock_);
    } else if (outbox->request_ == JOB_NONE) {
        async__outbox_end_claim(outbox, &outbox->writer_claim_);
    } else {
        recall(outbox, ASYNC_ECANCELED);
        error = await_answer(outbox, &spare);
    }
    return conclude(future, error, spare);
}

static async_poll_t outbox_write(async_write_t *write, async_context_t *cx) {
    async_outbox_t *outbox = outbox_of(write->stream);
    size_t size = outbox_total(write->first.size, write->rest, write->rest_count);
    if (size > outbox->size_) return poll_request(outbox, &write->future, JOB_LONG_WRITE, cx);
    bool may_go_on = async_context_spend(cx);

    async_waker_t spare = async__clone_and_lock(&outbox->lock_, cx->waker);
    int error = ASYNC_EBUSY;
    if (outbox->writer_ && outbox->writer_ != &write->future) {
        async__unlock(&outbox->lock_);
    } else if (!may_go_on) {
        if (!outbox->closed_) {
            outbox->writer_ = &write->future;
            async__outbox_hold_claim(outbox, &outbox->writer_claim_);
        }
        async__unlock(&outbox->lock_);
        error = ASYNC_EINPROGRESS;
    } else {
        outbox->writer_ = &write->future;
        outbox->writer_claim_.size = size;
        error = async__outbox_poll_claim(outbox, &outbox->writer_claim_, write->first, write->rest,
                                         write->rest_count, &spare);
    }
    if (!error) write->out = size;
    return conclude(&write->future, error, spare);
}

static async_poll_t outbox_drop_write(async_write_t *write, async_context_t *cx) {
    return drop_writer(outbox_of(write->stream), &write->future, cx);
}

static async_poll_t outbox_flush(async_flush_t *flush, async_context_t *cx) {
    return poll_request(outbox_of(flush->stream), &flush->future, JOB_FLUSH, cx);
}

static async_poll_t outbox_drop_flush(async_flush_t *flush, async_context_t *cx) {
    return drop_writer(outbox_of(flush->stream), &flush->future, cx);
}

static async_poll_t outbox_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    return poll_request(outbox_of(shutdown->stream), &shutdown->future, JOB_SHUTDOWN, cx);
}

static async_poll_t outbox_drop_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    return drop_writer(outbox_of(shutdown->stream), &shutdown->future, cx);
}

/* Makes `close` the outbox's one close. Returns ASYNC_EINPROGRESS, or else its result. */
static int begin_close(async_outbox_t *outbox, async_close_t *close) {
    async__lock(&outbox->lock_);
    if (outbox->closer_ || outbox->closed_) {
        int error = outbox->closer_ == close ? ASYNC_EINPROGRESS
                    : outbox->closer_        ? ASYNC_EBUSY
                                             : 0;
        async__unlock(&outbox->lock_);
        return error;
    }
    outbox->closer_ = close;
    outbox->join_ = async_task_join(&outbox->task_);
    recall(outbox, ASYNC_ECLOSED);
    async__outbox_unlock_and_settle(outbox);
    return ASYNC_EINPROGRESS;
}

/* The sender ends by itself once it has sent everything. Its slot then holds the inner close. */
static async_poll_t outbox_close(async_close_t *close, async_context_t *cx) {
    async_outbox_t *outbox = outbox_of(close->stream);
    async_close_t *inner = &outbox->sender_.op.close;
    bool dropped = async_close_is_dropped(close);
    int error = begin_close(outbox, close);
    if (error != ASYNC_EINPROGRESS) return async_future_finish(&close->future, error);

    if (!async_future_is_done(&outbox->join_.future)) {
        if (dropped) async_task_abort(&outbox->task_);
        if (async_future_poll(&outbox->join_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
        *inner = async_close(outbox->inner_);
    }
    if (!async_future_is_done(&inner->future)) {
        async_poll_t poll =
            dropped ? async_future_drop(&inner->future, cx) : async_future_poll(&inner->future, cx);
        if (poll == ASYNC_PENDING) return ASYNC_PENDING;
    }
    error = outbox->join_.error ? outbox->join_.error : inner->error;
    if (dropped && error == ASYNC_ESHUTDOWN) error = ASYNC_ECANCELED;

    async_waker_t spare = async__clone_and_lock(&outbox->lock_, cx->waker);
    if (outbox->users_) {
        async__waker_swap(&outbox->closer_waker_, &spare);
        error = ASYNC_EINPROGRESS;
    } else {
        outbox->closer_ = NULL;
        outbox->closed_ = true;
    }
    async__unlock(&outbox->lock_);
    return conclude(&close->future, error, spare);
}

static const async_stream_more_ops_t outbox_more_ops = {.hangup = outbox_hangup};

static const async_stream_ops_t outbox_ops = {.read = outbox_read,
                                              .write = outbox_write,
                                              .shutdown = outbox_shutdown,
                                              .drop_write = outbox_drop_write,
                                              .drop_shutdown = outbox_drop_shutdown,
                                              .flush = outbox_flush,
                                              .drop_flush = outbox_drop_flush,
                                              .close = outbox_close,
                                              .more = &outbox_more_ops};

int async_outbox_init(async_outbox_t *outbox, async_executor_t *executor, async_stream_t *inner,
                      void *buffer, size_t size) {
    *outbox = (async_outbox_t){
        .stream = {&outbox_ops}, .inner_ = inner, .buffer_ = buffer, .size_ = size};
    int error = inner && buffer && size ? async__outbox_start(outbox, executor) : ASYNC_EINVAL;
    if (error) *outbox = (async_outbox_t){.size_ = 0};
    return error;
}
