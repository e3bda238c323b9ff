/* SPDX-License-Identifier: MIT */
/* Starting, moving and stopping timers without an operating system, and sleeping until one. A part
 * of timers.c. */
#ifndef LIBASYNC_TIME_BARE_TIMERS_H
#define LIBASYNC_TIME_BARE_TIMERS_H

#include <libasync/internal/board_park.h>
#include <libasync/internal/interrupts.h>

/* Member by member, since a copy of the whole calls memcpy. */
static void store_clone(async_waker_t *stored, const async_waker_t *waker) {
    *stored = async_waker_clone(async_waker(waker->target, waker->tag));
}

bool async__timers_start(async_timers_t *timers, async__timer_t *timer, time_kind_t kind,
                         const async_waker_t *waker) {
    if (driver_of(timers)) return driver_of(timers)->start(timers, timer, kind, waker);
    int64_t deadline_ns = timer->deadline_ns = resolve(timers, kind, timer->deadline_ns);
    if (deadline_ns == 0) return false;
    enqueue(timers, timer, deadline_ns);
    store_clone(&timer->waker, waker);
    return true;
}

void async__timers_move(async_timers_t *timers, async__timer_t *timer, time_kind_t kind,
                        int64_t time_ns) {
    if (driver_of(timers)) {
        driver_of(timers)->move(timers, timer, kind, time_ns);
        return;
    }
    dequeue(timers, timer);
    enqueue(timers, timer, resolve(timers, kind, time_ns));
}

bool async__timers_renew(async_timers_t *timers, async__timer_t *timer,
                         const async_waker_t *waker) {
    if (driver_of(timers)) return driver_of(timers)->renew(timers, timer, waker);
    async_waker_t old = async_waker(timer->waker.target, timer->waker.tag);
    bool stays = waker && is_waiting(timers, timer);
    if (stays) {
        store_clone(&timer->waker, waker);
    } else {
        timer->waker.target = NULL;
        dequeue(timers, timer);
    }
    async_waker_drop(old);
    return stays;
}

/* A handler that ran between the reading of the clock and the sleep would lengthen the sleep by its
 * own time. A board park sleeps masked, so for that one the mask starts before the reading. */
static ASYNC__INLINE_ON_BOARDS int sleep_until_due(async_timers_t *timers, int64_t timeout_ns) {
    async_park_t *inner = timers->inner_;
    bool masks = inner->ops->unpark == async__board_unpark;
    uint32_t saved = masks ? interrupts_mask() : 0;
    if (timeout_ns > 0 && timers->queue_.root) {
        int64_t now_ns = async_timers_now(timers);
        int64_t left_ns = timers->queue_.root->deadline_ns - now_ns;
        if (left_ns < timeout_ns) timeout_ns = left_ns;
    }
    int error = async_park_wait(inner, timeout_ns < 0 ? 0 : timeout_ns);
    if (masks) interrupts_restore(saved);
    return error;
}

/* This fires in less code than fire(): with no lock a wake needs no halves, async_timers_now() is
 * never behind the queue, and a heap may stand at ASYNC_FOREVER. */
static ASYNC__INLINE_ON_BOARDS int sleep_and_fire(async_timers_t *timers, int64_t timeout_ns) {
    int error = timers->inner_   ? sleep_until_due(timers, timeout_ns)
                : timeout_ns > 0 ? ASYNC_ESTALLED
                                 : 0;
    if (!timers->queue_.root) return error;
    async__queue_advance(&timers->queue_, async_timers_now(timers));
    for (async__timer_t *timer; (timer = async__queue_pop_due(&timers->queue_));) {
        async_waker_t waker = async_waker(timer->waker.target, timer->waker.tag);
        timer->waker.target = NULL;
        timers->count_--;
        async_waker_wake(waker);
        if (!timers->inner_) error = 0;
    }
    return error;
}

#endif
