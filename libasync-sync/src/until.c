/* SPDX-License-Identifier: MIT */
/* Waiting until a condition holds. The future is Ready whenever the coroutine is to check: at the
 * start, again once it is listening, and after a notification. So it only ever suspends on a wait
 * that was listening before the last check.
 *
 * That wait outlives the second of those polls. But the coroutine cannot suspend between a poll
 * and the call that follows its check, which either drops the wait or revives the future.
 */
#include <libasync/until.h>

enum { UNTIL_NEW, UNTIL_CHECKED };

static async_until_t *until_of(async_future_t *future) { return (async_until_t *)(void *)future; }

static async_poll_t until_poll(async_until_t *self, async_context_t *cx) {
    async_future_t *wait = &self->wait_.future;
    if (self->future.step == UNTIL_NEW)
        return async_context_spend(cx) ? ASYNC_READY : ASYNC_PENDING;
    if (wait->ops && !async_future_is_done(wait)) return async_future_poll(wait, cx);
    self->wait_ = async_notify_wait(self->notify_);
    async_notify_listen(&self->wait_);
    return ASYNC_READY;
}

static async_poll_t until_drop(async_until_t *self, async_context_t *cx) {
    return async_future_drop(&self->wait_.future, cx);
}

ASYNC_LEAF(async_until_t, until_poll, until_drop);

async_until_t async__until(async_notify_t *notify, int64_t deadline_ns) {
    return ASYNC_NEW(async_until_t, .notify_ = notify, .deadline_ = deadline_ns);
}

int64_t async__until_deadline(const async_future_t *until) {
    return ((const async_until_t *)(const void *)until)->deadline_;
}

/* The drop of a notify's wait is always Ready, and needs no waker. */
static bool end(async_future_t *until, int error) {
    async_context_t cx = async_context_noop();
    (void)until_drop(until_of(until), &cx);
    until->error = error;
    return true;
}

bool async__until_ends(async_future_t *until, bool met) {
    if (met) return end(until, 0);
    until->error = ASYNC_EINPROGRESS;
    until->step = UNTIL_CHECKED;
    return false;
}

bool async__until_ends_by(async_future_t *until, bool met, async_future_t *timer) {
    if (met) timer->error = 0;
    return timer->error ? end(until, ASYNC_ECANCELED) : async__until_ends(until, met);
}
