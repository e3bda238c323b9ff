/* SPDX-License-Identifier: MIT */
/* A child's life: its start, its wait, its stream and its close.
 *
 * The futures that a wait and a half-close need are in the process. Each claims them under the
 * lock. A close sets `closing_`, which refuses new claims, and takes over when the old ones end.
 * The lock is also held from the look that shows the id to be ours until the signal is sent. */
#include "child.h"
#include <libasync/internal/wake.h>

#define DEFAULT_GRACE_NS ASYNC_SECONDS(2)
#define FIRST_PAUSE_NS ASYNC_MS(1)
#define LONGEST_PAUSE_NS ASYNC_MS(50)

static async_process_t *process_of(async_stream_t *stream) {
    return ASYNC_CONTAINER_OF(stream, async_process_t, stream);
}

/* Makes `future` the `*owner`, if it is not yet. A wait leaves its waker, for a close to wake. */
static int claim(async_process_t *process, const void **owner, const void *future,
                 async_context_t *cx) {
    async_waker_t spare = async__clone_and_lock(&process->lock_, cx->waker);
    int error = 0;
    if (process->closing_ || !process->id_)
        error = ASYNC_ECLOSED;
    else if (*owner && *owner != future)
        error = ASYNC_EBUSY;
    else
        *owner = future;
    if (!error && owner == &process->wait_) async__waker_swap(&process->wait_waker_, &spare);
    async__unlock_and_drop(&process->lock_, &spare);
    return error;
}

/* The process may be gone when this returns. */
static void release(async_process_t *process, const void **owner) {
    async__lock(&process->lock_);
    async_waker_t stale = async_waker_noop();
    if (owner == &process->wait_) stale = async__waker_take(&process->wait_waker_);
    *owner = NULL;
    async__unlock_and_wake(&process->lock_, async__waker_mark(&process->close_waker_));
    async_waker_drop(stale);
}

static bool is_running(const async_future_t *future) {
    return future->ops && !async_future_is_done(future);
}

/* Waits before another look, for longer each time. Returns 0, ASYNC_EINPROGRESS or an error. */
static int take_pause(async_process_t *process, async_context_t *cx) {
    if (!is_running(&process->pause_.future)) {
        process->pause_ = async_sleep(process->pause_ns_);
        process->pause_ns_ =
            process->pause_ns_ < LONGEST_PAUSE_NS / 2 ? 2 * process->pause_ns_ : LONGEST_PAUSE_NS;
    }
    if (async_future_poll(&process->pause_.future, cx) == ASYNC_PENDING) return ASYNC_EINPROGRESS;
    return process->pause_.error;
}

/* Returns as async__child_look(), or ASYNC_ENOTIMERS. Pauses take over from a watch that is closed
 * or fails, or that is readable before the status is there, as when a debugger has it first. */
static int await_exit(async_process_t *process, async_process_status_t *status,
                      async_context_t *cx) {
    for (;;) {
        int state = async__child_look(process, status);
        if (state != ASYNC_EINPROGRESS) return state;
        if (!process->exited_.future.ops) process->exited_ = async_watch_readable(&process->exit_);
        if (is_running(&process->exited_.future)) {
            if (async_future_poll(&process->exited_.future, cx) == ASYNC_PENDING) return state;
        } else if ((state = take_pause(process, cx)) != 0) {
            return state;
        }
    }
}

static bool stop_awaiting(async_process_t *process, async_context_t *cx) {
    (void)async_future_drop(&process->pause_.future, cx);
    if (async_future_drop(&process->exited_.future, cx) == ASYNC_PENDING) return false;
    process->exited_ = (async_watch_wait_t){0};
    process->pause_ns_ = FIRST_PAUSE_NS;
    return true;
}

enum { WAIT_NEW, WAIT_WAITING };

static async_poll_t wait_drop(async_process_wait_t *self, async_context_t *cx) {
    if (self->future.step == WAIT_NEW) return ASYNC_READY;
    if (!stop_awaiting(self->process_, cx)) return ASYNC_PENDING;
    release(self->process_, &self->process_->wait_);
    return ASYNC_READY;
}

/* Leaving may take more polls, so the outcome is worked out again by each. */
static async_poll_t wait_poll(async_process_wait_t *self, async_context_t *cx) {
    async_process_t *process = self->process_;
    if (self->future.step == WAIT_NEW && !async_context_spend(cx)) return ASYNC_PENDING;
    int error = claim(process, &process->wait_, self, cx);
    if (error && self->future.step == WAIT_NEW) return async_future_finish(&self->future, error);
    self->future.step = WAIT_WAITING;
    if (!error) error = await_exit(process, &self->out, cx);
    if (error == ASYNC_EINPROGRESS || wait_drop(self, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async_future_finish(&self->future, error);
}

ASYNC_LEAF(async_process_wait_t, wait_poll, wait_drop);

async_process_wait_t async_process_wait(async_process_t *process) {
    return ASYNC_NEW(async_process_wait_t, .out = ASYNC__NO_STATUS, .process_ = process);
}

/* A read, a write or a hang-up is handed to its pipe, where its later polls and its drop go. */

static async_poll_t poll_read(async_read_t *read, async_context_t *cx) {
    async_stream_t *pipe = &process_of(read->stream)->output.stream;
    if (!pipe->ops) return async_future_finish(&read->future, ASYNC_ECLOSED);
    read->stream = pipe;
    return pipe->ops->read(read, cx);
}

static async_poll_t poll_write(async_write_t *write, async_context_t *cx) {
    async_stream_t *pipe = &process_of(write->stream)->input.stream;
    if (!pipe->ops) return async_future_finish(&write->future, ASYNC_ECLOSED);
    write->stream = pipe;
    return pipe->ops->write(write, cx);
}

static async_poll_t poll_hangup(async_hangup_t *hangup, async_context_t *cx) {
    async_stream_t *pipe = &process_of(hangup->stream)->output.stream;
    if (!pipe->ops) return async_future_finish(&hangup->future, ASYNC_ECLOSED);
    hangup->stream = pipe;
    return pipe->ops->more->hangup(hangup, cx);
}

/* It is its own drop, since a close cannot be undone. */
static async_poll_t poll_shutdown(async_shutdown_t *shutdown, async_context_t *cx) {
    async_process_t *process = process_of(shutdown->stream);
    async__lock(&process->lock_);
    bool begun = process->shutdown_ == shutdown;
    async__unlock(&process->lock_);
    if (!begun) {
        int error = claim(process, &process->shutdown_, shutdown, cx);
        if (error) return async_future_finish(&shutdown->future, error);
        process->part_ = async_close(&process->input);
    }
    if (async_future_poll(&process->part_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    int error = process->part_.error;
    release(process, &process->shutdown_);
    return async_future_finish(&shutdown->future, error);
}

/* The stages of a close, in order. Each function returns true when its stage is over. */
enum {
    CLOSE_NEW,
    CLOSE_EVICT,
    CLOSE_INPUT,
    CLOSE_OUTPUT,
    CLOSE_ERRORS,
    CLOSE_GRACE,
    CLOSE_REAP,
    CLOSE_WATCH
};

static int begin_close(async_process_t *process) {
    async__lock(&process->lock_);
    int error = process->closing_ ? ASYNC_EBUSY : process->id_ ? 0 : ASYNC_ECLOSED;
    if (!error) process->closing_ = true;
    async__unlock_and_wake(&process->lock_, async__waker_mark(&process->wait_waker_));
    return error;
}

static bool evict(async_process_t *process, async_context_t *cx) {
    async_waker_t spare = async__clone_and_lock(&process->lock_, cx->waker);
    bool in_use = process->wait_ || process->shutdown_;
    if (in_use) async__waker_swap(&process->close_waker_, &spare);
    async__unlock_and_drop(&process->lock_, &spare);
    return !in_use;
}

/* Another task's close of the same pipe ends soon, and must have before the memory is free. */
static bool close_part(async_process_t *process, async_close_t close, async_context_t *cx) {
    if (!is_running(&process->part_.future)) process->part_ = close;
    if (async_future_poll(&process->part_.future, cx) == ASYNC_PENDING) return false;
    if (process->part_.error != ASYNC_EBUSY) return true;
    async_waker_wake_by_ref(cx->waker);
    return false;
}

/* Nothing tells of the end of a group, so it is looked at after each pause. */
static bool give_grace(async_process_t *process, async_context_t *cx) {
    if (!process->grace_.future.ops) {
        async__child_terminate(process);
        process->grace_ = async_sleep(process->grace_ns_);
    }
    int state = await_exit(process, &process->status, cx);
    if (state == 0 && is_running(&process->pause_.future)) state = take_pause(process, cx);
    while (state == 0 && async__child_has_survivors(process)) state = take_pause(process, cx);
    if (state == ASYNC_EINPROGRESS &&
        async_future_poll(&process->grace_.future, cx) == ASYNC_PENDING)
        return false;
    (void)async_future_drop(&process->grace_.future, cx);
    /* Even if all seem to have ended: a look at a group can miss a member that is being forked. */
    async__child_kill(process);
    return true;
}

static bool reap(async_process_t *process, async_context_t *cx) {
    int state = await_exit(process, &process->status, cx);
    if (state == ASYNC_EINPROGRESS || !stop_awaiting(process, cx)) return false;
    async__lock(&process->lock_);
    if (state == 0 || state == ASYNC_ENOTIMERS) async__child_reap(process);
    process->id_ = 0;
    async__unlock(&process->lock_);
    return true;
}

static bool run_stage(async_process_t *process, int stage, async_context_t *cx) {
    switch (stage) {
    case CLOSE_EVICT: return evict(process, cx);
    case CLOSE_INPUT: return close_part(process, async_close(&process->input), cx);
    case CLOSE_OUTPUT: return close_part(process, async_close(&process->output), cx);
    case CLOSE_ERRORS: return close_part(process, async_close(&process->errors), cx);
    case CLOSE_GRACE: return give_grace(process, cx);
    case CLOSE_REAP: return reap(process, cx);
    default: return close_part(process, async_close(&process->exit_), cx);
    }
}

static async_poll_t poll_close(async_close_t *close, async_context_t *cx) {
    async_process_t *process = process_of(close->stream);
    uint8_t *stage = &close->release_.stage;
    if (*stage == CLOSE_NEW) {
        int error = begin_close(process);
        if (error) return async_future_finish(&close->future, error == ASYNC_EBUSY ? error : 0);
        *stage = CLOSE_EVICT;
    }
    for (; *stage <= CLOSE_WATCH; ++*stage)
        if (!run_stage(process, *stage, cx)) return ASYNC_PENDING;
    async__lock(&process->lock_);
    process->closing_ = false;
    async__unlock(&process->lock_);
    return ASYNC_READY;
}

static const async_stream_more_ops_t more_ops = {.hangup = poll_hangup};

static const async_stream_ops_t stream_ops = {
    .read = poll_read,
    .write = poll_write,
    .shutdown = poll_shutdown,
    .drop_shutdown = poll_shutdown,
    .close = poll_close,
    .more = &more_ops,
};

int async_process_start(async_process_t *process, const char *const *arguments,
                        const async_process_options_t *options) {
    static const async_process_options_t defaults = {0};
    if (!options) options = &defaults;
    *process = (async_process_t){.status = ASYNC__NO_STATUS};
    if (!arguments || !arguments[0]) return ASYNC_EINVAL;
    int error = async__child_spawn(process, arguments, options);
    if (error) {
        *process = (async_process_t){.status = ASYNC__NO_STATUS};
        return error;
    }
    process->stream.ops = &stream_ops;
    process->grace_ns_ = options->grace_ns ? options->grace_ns : DEFAULT_GRACE_NS;
    process->own_group_ = options->own_group;
    process->pause_ns_ = FIRST_PAUSE_NS;
    async__child_watch(process);
    return 0;
}

int async_process_id(async_process_t *process) {
    async__lock(&process->lock_);
    int id = process->id_;
    async__unlock(&process->lock_);
    return id;
}

int async_process_signal(async_process_t *process, int number) {
    async__lock(&process->lock_);
    int error = process->id_ ? async__child_signal(process, number) : ASYNC_ECLOSED;
    async__unlock(&process->lock_);
    return error;
}
