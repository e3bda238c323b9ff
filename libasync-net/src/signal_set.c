/* SPDX-License-Identifier: MIT */
/* The pipe only wakes a set. What has come is told by each signal's count of arrivals, so a burst
 * that fills the pipe loses nothing.
 *
 * A wait is a read of the set's socket, whose attempt is take(). So it runs while the wait owns the
 * read side, which guards `seen_` and `turn_`, keeps a close waiting, and refuses a second wait. */
#include "platform/platform.h"
#include "socket.h"
#include "subscription.h"
#include <libasync/signal_set.h>

/* The pipe is emptied first: a signal whose count this misses sends its byte afterwards. */
static int take(async_signal_set_t *set, size_t *number) {
    async__wakeup_clear(set->socket_.fd);
    for (size_t tried = 0; tried < set->count_; tried++) {
        size_t i = (set->turn_ + tried) % set->count_;
        uintptr_t arrivals = async__signal_arrivals(set->numbers_[i]);
        if (arrivals == set->seen_[i]) continue;
        set->seen_[i] = arrivals;
        set->turn_ = i + 1;
        *number = (size_t)set->numbers_[i];
        return 0;
    }
    return ASYNC_EAGAIN;
}

static subscription_t parts_of(async_signal_set_t *set) {
    return (subscription_t){&set->socket_, set->routes_, set->count_};
}

static async_poll_t stream_close(async_close_t *close, async_context_t *cx) {
    async_signal_set_t *set = ASYNC_CONTAINER_OF(close->stream, async_signal_set_t, stream_);
    return async__subscription_close(parts_of(set), &close->future, &close->release_, cx);
}

static int add(async_signal_set_t *set, int number) {
    if (!async__signal_can_await(number)) return ASYNC_EINVAL;
    for (size_t i = 0; i < set->count_; i++)
        if (set->numbers_[i] == number) return 0;
    if (set->count_ == ASYNC_MAX_SIGNALS) return ASYNC_EFULL;
    set->seen_[set->count_] = async__signal_arrivals(number);
    set->numbers_[set->count_++] = number;
    return 0;
}

int async_signal_set_init_array(async_signal_set_t *set, const int *numbers, size_t count) {
    static const async_stream_ops_t ops = {.close = stream_close};
    *set = (async_signal_set_t){.take_ = take};
    int error = numbers && count > 0 ? 0 : ASYNC_EINVAL;
    for (size_t i = 0; i < count && !error; i++) error = add(set, numbers[i]);
    if (!error) error = async__subscription_open(parts_of(set), set->numbers_, PIPE_SIGNAL_SET);
    if (!error) set->stream_.ops = &ops;
    return error;
}

static async_poll_t wait_poll(async_signal_set_wait_t *self, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_READ, .read = &self->read_};
    async_poll_t poll = async__socket_poll(&self->set_->socket_, &self->future, &request, cx);
    self->out = (int)self->read_.out;
    return poll;
}

static async_poll_t wait_drop(async_signal_set_wait_t *self, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_READ, .read = &self->read_};
    return async__socket_drop(&self->set_->socket_, &self->future, &request, cx);
}

ASYNC_LEAF(async_signal_set_wait_t, wait_poll, wait_drop);

async_signal_set_wait_t async_signal_set_wait(async_signal_set_t *set) {
    return ASYNC_NEW(async_signal_set_wait_t, .set_ = set);
}
