/* SPDX-License-Identifier: MIT */
/* The close of a stream, which passes down through its layers, and of several things in turn. */
#include <libasync/stream.h>

static async_poll_t close_poll(async_close_t *self, async_context_t *cx) {
    const async_stream_ops_t *ops = self->stream->ops;
    if (ops && ops->close && ops->close(self, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    if (self->release_.outcome) self->error = self->release_.outcome;
    if (self->error == ASYNC_EINPROGRESS) self->error = 0;
    return ASYNC_READY;
}

static async_poll_t close_drop(async_close_t *self, async_context_t *cx) {
    self->future.step = ASYNC__CLOSE_DROPPED;
    return close_poll(self, cx);
}

ASYNC_LEAF(async_close_t, close_poll, close_drop);

async_close_t async__stream_close(void *stream) {
    return ASYNC_NEW(async_close_t, .stream = stream);
}

async_poll_t async_close_inner(async_close_t *close, async_stream_t *inner, async_context_t *cx) {
    int first_error = close->release_.outcome;
    if (!first_error && close->error != ASYNC_EINPROGRESS) first_error = close->error;
    close->error = ASYNC_EINPROGRESS;
    close->stream = inner;
    close->release_ = (async__release_t){.outcome = first_error};
    return close_poll(close, cx);
}

/* `step` counts the closes that have begun. */
static async_poll_t all_poll(async__close_all_t *self, async_context_t *cx) {
    for (;;) {
        async_future_t *current = &self->current.future;
        if (current->ops) {
            if ((self->dropped ? async_future_drop : async_future_poll)(current, cx) ==
                ASYNC_PENDING)
                return ASYNC_PENDING;
            if (!self->first_error) self->first_error = current->error;
        }
        const async__closing_t *next = &self->things[self->future.step];
        if (self->future.step++ == ASYNC__MOST_CLOSED || !next->close)
            return async_future_finish(&self->future, self->first_error);
        self->current = next->close(next->thing);
    }
}

static async_poll_t all_drop(async__close_all_t *self, async_context_t *cx) {
    self->dropped = true;
    return all_poll(self, cx);
}

ASYNC__OPS(static, async__close_all_t, all_poll, all_drop, .inside_ = ASYNC__INSIDE_HERE,
           .inside_at_ = offsetof(async__close_all_t, current));

async__close_all_t async__close_all(const async__closing_t *things, bool dropped) {
    async__close_all_t all = ASYNC_NEW(async__close_all_t, .dropped = dropped);
    __builtin_memcpy(all.things, things, sizeof all.things);
    return all;
}
