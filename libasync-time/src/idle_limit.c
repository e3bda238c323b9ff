/* SPDX-License-Identifier: MIT */
/* The idle limit. Traffic only sets a flag, and the timer is moved at most once in each tick, which
 * is a sixteenth of the limit.
 *
 *     NEW --> QUIET --the flag is set--> TICKING <--> BUSY
 *              | ^                          |
 *              | +--a tick with no traffic--+
 *              +--the timer fires--> EXPIRED
 *
 * It is never early, because each stretch of silence is measured by durations that start after the
 * flag was last cleared. A store from another thread that the clearing wipes out came before them.
 */
#include "limit.h"
#include <libasync/internal/idle.h>
#include <libasync/internal/traffic.h>
#include <libasync/timers.h>

typedef struct {
    const async__binding_t *locals;
    bool watched;
} scope_t;

static scope_t enter(async_idle_limit_t *self, async_context_t *cx) {
    scope_t outer = {cx->locals_, async__traffic_watch(cx, true)};
    if (!self->binding_.key)
        self->binding_ = async__traffic_binding(&self->binding_, &self->moved_);
    /* A child that runs on another thread may be reading the chain, which rarely changes. */
    if (self->binding_.outer != outer.locals) self->binding_.outer = outer.locals;
    cx->locals_ = &self->binding_;
    return outer;
}

static void leave(scope_t outer, async_context_t *cx) {
    cx->locals_ = outer.locals;
    (void)async__traffic_watch(cx, outer.watched);
}

ASYNC__NOINLINE static async_poll_t wind_down(async_idle_limit_t *self, async_context_t *cx,
                                              int if_canceled) {
    scope_t outer = enter(self, cx);
    async_poll_t poll =
        limit_wind_down(&self->future, &self->sleep_, self->child_, cx, if_canceled);
    leave(outer, cx);
    return poll;
}

static int64_t tick_ns(const async_idle_limit_t *self) {
    return self->idle_ns_ == ASYNC_FOREVER ? ASYNC_FOREVER : ((self->idle_ns_ - 1) >> 4) + 1;
}

static bool has_moved(async_idle_limit_t *self) { return async__load(&self->moved_, RELAXED); }

static int wait_for(async_idle_limit_t *self, int64_t duration_ns, async_context_t *cx) {
    (void)async_future_drop(&self->sleep_.future, cx);
    self->sleep_ = async_sleep(duration_ns);
    return async__sleep_check(&self->sleep_, cx);
}

/* Returns what async__sleep_check() does, for the limit as a whole. */
static int check(async_idle_limit_t *self, async_context_t *cx) {
    if (self->future.step == ASYNC__IDLE_NEW) {
        async__store(&self->moved_, 0, RELAXED);
        self->future.step = ASYNC__IDLE_QUIET;
        return async__sleep_check(&self->sleep_, cx);
    }
    int outcome = async__sleep_check(&self->sleep_, cx);
    bool quiet = self->future.step == ASYNC__IDLE_QUIET;
    if (!quiet && outcome == ASYNC_EINPROGRESS) return outcome;
    if (self->idle_ns_ > 0 && has_moved(self)) {
        async__store(&self->moved_, 0, RELAXED);
        self->future.step = ASYNC__IDLE_TICKING;
        return wait_for(self, tick_ns(self), cx);
    }
    self->future.step = ASYNC__IDLE_QUIET;
    return quiet ? outcome : wait_for(self, self->idle_ns_ - tick_ns(self), cx);
}

#if ASYNC_HOSTED
/* Only an unshared queue's timer may be looked at without a call. */
static void consider_busy(async_idle_limit_t *self) {
    if (self->future.step == ASYNC__IDLE_TICKING && has_moved(self) &&
        !self->sleep_.timers_->shared_)
        self->future.step = ASYNC__IDLE_BUSY;
}

static bool is_steady(const async_idle_limit_t *self, const async_context_t *cx) {
    const async_waker_t *armed = &self->sleep_.timer_.waker;
    return async__idle_is_steady(self) && ASYNC__LIKELY(armed->target == cx->waker.target) &&
           ASYNC__LIKELY(armed->tag == cx->waker.tag) &&
           ASYNC__LIKELY(self->binding_.outer == cx->locals_);
}
#else
#define consider_busy(self) (void)(self)
#define is_steady(self, cx) false
#endif

/* The budget is treated as in timeout.c. */
ASYNC__NOINLINE static async_poll_t poll_in_general(async_idle_limit_t *self, async_context_t *cx) {
    if (self->future.step <= ASYNC__IDLE_BUSY) {
        bool first = self->future.step == ASYNC__IDLE_NEW;
        bool starved = cx->budget == 0;
        scope_t outer = enter(self, cx);
        async_poll_t poll = async_future_poll(self->child_, cx);
        leave(outer, cx);
        if (poll == ASYNC_READY) return wind_down(self, cx, ASYNC_ECANCELED);
        int outcome = check(self, cx);
        if (outcome == ASYNC_EINPROGRESS) {
            consider_busy(self);
            return ASYNC_PENDING;
        }
        if (first && !async_context_spend(cx) && starved) return ASYNC_PENDING;
        self->future.step = outcome ? ASYNC__IDLE_NO_TIMERS : ASYNC__IDLE_EXPIRED;
    }
    return wind_down(self, cx,
                     self->future.step == ASYNC__IDLE_EXPIRED ? ASYNC_ETIMEDOUT : ASYNC_ENOTIMERS);
}

static async_poll_t idle_poll(async_idle_limit_t *self, async_context_t *cx) {
    if (!is_steady(self, cx)) return poll_in_general(self, cx);
    cx->locals_ = &self->binding_;
    async_poll_t poll = self->child_->ops->poll(self->child_, cx); /* it was Pending last time */
    cx->locals_ = self->binding_.outer;
    if (ASYNC__LIKELY(poll == ASYNC_PENDING)) return poll;
    async__future_end(self->child_, 0);
    return wind_down(self, cx, ASYNC_ECANCELED);
}

static async_poll_t idle_drop(async_idle_limit_t *self, async_context_t *cx) {
    return wind_down(self, cx, ASYNC_ECANCELED);
}

ASYNC_WRAPPER(async_idle_limit_t, idle_poll, idle_drop, child_);

async_idle_limit_t async_idle_limit(int64_t idle_ns, async_future_t *child) {
    return ASYNC_NEW(async_idle_limit_t, .child_ = child, .idle_ns_ = idle_ns,
                     .sleep_ = async_sleep(idle_ns));
}

void async_idle_limit_touch(async_idle_limit_t *limit) { async__store(&limit->moved_, 1, RELAXED); }
