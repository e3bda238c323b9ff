/* SPDX-License-Identifier: MIT */
/** @file
 * Waiting until a condition holds, which is checked at each notification.
 *
 *     AWAIT_UNTIL(self->op, &link_changed, link_is_up());
 *
 *     void phy_interrupt(void) { async_notify_all(&link_changed); }
 *
 * Whoever changes the condition notifies afterwards, from any thread or interrupt handler. Use
 * async_notify_all(), unless any one waiter will do: async_notify_one() has only the first check.
 */
#ifndef LIBASYNC_UNTIL_H
#define LIBASYNC_UNTIL_H

#include <libasync/coro.h>
#include <libasync/notify.h>

ASYNC__BEGIN_DECLS

/** The slot of ASYNC_AWAIT_UNTIL(), which alone may run it. It fits in an async_any_t. */
typedef struct async_until_t {
    ASYNC_FUTURE_VOID;
    async_notify_t *notify_;
    int64_t deadline_;
    async_notify_wait_t wait_;
} async_until_t;

/**
 * `AWAIT_UNTIL(slot, notify, condition)` goes on once the expression `condition` is true, which may
 * be at once. `notify` points to an async_notify_t, and is evaluated once.
 *
 * The condition is evaluated any number of times, but not again once it has been true. No lock is
 * held, so what a thread or a handler changes must be atomic or volatile. A notification that comes
 * during a check, or after it, always leads to another.
 *
 * Dropped: as async_notify_wait().
 */
#define ASYNC_AWAIT_UNTIL(slot, notify, ...)                         \
    do {                                                             \
        ASYNC_PUT(slot, async__until(notify, ASYNC_FOREVER));        \
        do {                                                         \
            ASYNC_AWAIT(slot);                                       \
        } while (!async__until_ends(&(slot).future, (__VA_ARGS__))); \
    } while (0)

/**
 * `AWAIT_UNTIL_WITHIN(timer, duration_ns, slot, notify, condition)` is the same with a limit on the
 * whole wait, kept in the async_timeout_t `timer`. It needs `<libasync/time.h>`. The condition is
 * checked once more when time is up. `timer.error` is 0 if it was true, and otherwise
 * ASYNC_ETIMEDOUT, or ASYNC_ENOTIMERS.
 */
#define ASYNC_AWAIT_UNTIL_WITHIN(timer, duration_ns, slot, notify, ...)                   \
    do {                                                                                  \
        ASYNC_PUT(slot, async__until(notify, async__deadline_in(cx, duration_ns)));       \
        do {                                                                              \
            ASYNC_AWAIT(timer, async_timeout_until(async__until_deadline(&(slot).future), \
                                                   &(slot).future));                      \
            async__until_note_time(&(slot).future, &(timer).future, async_now(cx));       \
        } while (!async__until_ends_by(&(slot).future, (__VA_ARGS__), &(timer).future));  \
    } while (0)

#ifndef ASYNC_NO_SHORT_NAMES
#ifndef AWAIT_UNTIL
#define AWAIT_UNTIL ASYNC_AWAIT_UNTIL /**< Short for ASYNC_AWAIT_UNTIL(). */
#endif
#ifndef AWAIT_UNTIL_WITHIN
#define AWAIT_UNTIL_WITHIN ASYNC_AWAIT_UNTIL_WITHIN /**< Short for ASYNC_AWAIT_UNTIL_WITHIN(). */
#endif
#endif

/** @cond PRIVATE */
ASYNC__API ASYNC__MUST_USE async_until_t async__until(async_notify_t *notify, int64_t deadline_ns);
ASYNC__API int64_t async__until_deadline(const async_future_t *until);

/* Before a check, so that the last one begins after the limit. A child wins a tie with its timeout,
 * so steady notifications would hold that off for ever. */
static inline void async__until_note_time(const async_future_t *until, async_future_t *timer,
                                          int64_t now_ns) {
    if (now_ns >= 0 && now_ns >= async__until_deadline(until)) timer->error = ASYNC_ETIMEDOUT;
}

/* After a check. Unless the wait is over, they make `until` fit to be awaited again. */
ASYNC__API bool async__until_ends(async_future_t *until, bool met);
ASYNC__API bool async__until_ends_by(async_future_t *until, bool met, async_future_t *timer);
/** @endcond */

ASYNC__END_DECLS

#endif
