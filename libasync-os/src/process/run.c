/* SPDX-License-Identifier: MIT */
/* Serving a child's three pipes at once, since it may be stuck on any of them. Each of the parts
 * returns 0 when it is over, ASYNC_EINPROGRESS, or an error. */
#include "child.h"

enum { SERVING, CLOSING };

static int advance(async_future_t *future, async_context_t *cx) {
    if (!async_future_is_done(future) && async_future_poll(future, cx) == ASYNC_PENDING)
        return ASYNC_EINPROGRESS;
    return future->error;
}

static int feed(async_process_run_t *self, async_context_t *cx) {
    int error = self->io_.input.size ? advance(&self->feed_.future, cx) : 0;
    return error && error != ASYNC_EPIPE ? error : advance(&self->end_input_.future, cx);
}

/* Once the room is used up, one more byte is asked for, to tell the end from an excess. */
static int collect(async_process_run_t *self, int which, async_context_t *cx) {
    async_pipe_t *pipe = which ? &self->process_->errors : &self->process_->output;
    char *buffer = which ? self->io_.errors : self->io_.output;
    size_t room = which ? self->io_.errors_size : self->io_.output_size;
    size_t *size = which ? &self->errors_size : &self->output_size;
    async_read_t *read = &self->reads_[which];
    if (!pipe->stream.ops) return 0;
    for (;;) {
        if (!read->future.ops)
            *read = *size < room ? async_read(&pipe->stream, buffer + *size, room - *size)
                                 : async_read(&pipe->stream, &self->excess_[which], 1);
        int error = advance(&read->future, cx);
        if (error || read->out == 0) return error;
        if (*size == room) return ASYNC_EFULL;
        *size += read->out;
        *read = (async_read_t){0};
    }
}

/* An error outranks ASYNC_EINPROGRESS, which outranks 0. */
static int worse(int a, int b) { return a == 0 || (a == ASYNC_EINPROGRESS && b) ? b : a; }

static int serve(async_process_run_t *self, async_context_t *cx) {
    int state = feed(self, cx);
    for (int which = 0; which < 2; which++) state = worse(state, collect(self, which, cx));
    return state ? state : advance(&self->wait_.future, cx);
}

static async_poll_t run_drop(async_process_run_t *self, async_context_t *cx) {
    async_future_t *parts[] = {&self->feed_.future, &self->end_input_.future,
                               &self->reads_[0].future, &self->reads_[1].future,
                               &self->wait_.future};
    bool pending = false;
    for (size_t i = 0; i < sizeof parts / sizeof parts[0]; i++)
        if (async_future_drop(parts[i], cx) == ASYNC_PENDING) pending = true;
    if (pending || advance(&self->close_.future, cx) == ASYNC_EINPROGRESS) return ASYNC_PENDING;
    if (!self->close_.error && self->process_->stream.ops) self->out = self->process_->status;
    return async_future_finish(&self->future, self->outcome_);
}

static async_poll_t run_poll(async_process_run_t *self, async_context_t *cx) {
    if (self->future.step == SERVING) {
        int state = serve(self, cx);
        if (state == ASYNC_EINPROGRESS) return ASYNC_PENDING;
        self->outcome_ = state;
        self->future.step = CLOSING;
    }
    return run_drop(self, cx);
}

ASYNC_LEAF(async_process_run_t, run_poll, run_drop);

async_process_run_t async_process_run(async_process_t *process, const async_process_io_t *io) {
    static const async_process_io_t nothing = {0};
    if (!io) io = &nothing;
    return ASYNC_NEW(async_process_run_t, .out = ASYNC__NO_STATUS, .process_ = process, .io_ = *io,
                     .feed_ = async_write_all(&process->stream, io->input.data, io->input.size),
                     .end_input_ = async_shutdown(&process->stream),
                     .wait_ = async_process_wait(process), .close_ = async_close(process),
                     .outcome_ = ASYNC_ECANCELED);
}
