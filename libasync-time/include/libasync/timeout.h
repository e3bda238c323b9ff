/* SPDX-License-Identifier: MIT */
/** @file
 * Timeouts: a time limit round any future.
 *
 *     AWAIT_TRY_WITHIN(self->timer, ASYNC_MS(100), self->read, async_read(s, self->head, 2));
 */
#ifndef LIBASYNC_TIMEOUT_H
#define LIBASYNC_TIMEOUT_H

#include <libasync/coro.h>
#include <libasync/sleep.h>

ASYNC__BEGIN_DECLS

/** See async_timeout() and async_timeout_until(). */
typedef struct async_timeout_t {
    ASYNC_FUTURE_VOID;
    async_future_t *child_;
    async_sleep_t sleep_;
} async_timeout_t;

/**
 * Runs `child`, which it borrows until it is Ready, for up to `duration_ns` from the first poll.
 * The child is polled first, so it wins a tie, and one that is Ready at once needs no timer.
 *
 * `error` is the child's. When time is up the child is dropped, and once that drop has ended
 * `error` is ASYNC_ETIMEDOUT, unless the child had a result after all. If the child must wait and
 * the context has no timer queue, the same happens with ASYNC_ENOTIMERS.
 *
 * Dropped: drops the child, and takes its `error`.
 */
ASYNC__API ASYNC__MUST_USE async_timeout_t async_timeout(int64_t duration_ns,
                                                         async_future_t *child);

/** As async_timeout(), until async_now() has reached `deadline_ns`. */
ASYNC__API ASYNC__MUST_USE async_timeout_t async_timeout_until(int64_t deadline_ns,
                                                               async_future_t *child);

/**
 * `AWAIT_WITHIN(timer, duration_ns, slot, future)` is ASYNC_AWAIT() with a time limit, kept in the
 * async_timeout_t `timer`. Without `future`, it awaits what is already in `slot`. The outcome is in
 * `timer.error` and `slot.out`. `duration_ns` is evaluated once, after `future`.
 */
#define ASYNC_AWAIT_WITHIN(timer, duration_ns, ...) \
    ASYNC_AWAIT(timer, ASYNC__WITHIN(duration_ns, __VA_ARGS__))

/** As ASYNC_AWAIT_WITHIN(), but the child's error or ASYNC_ETIMEDOUT becomes this coroutine's. */
#define ASYNC_AWAIT_TRY_WITHIN(timer, duration_ns, ...) \
    ASYNC_AWAIT_TRY(timer, ASYNC__WITHIN(duration_ns, __VA_ARGS__))

/** `AWAIT_INTO_WITHIN(variable, timer, duration_ns, slot, future)`: ASYNC_AWAIT_INTO() with a
 * limit. */
#define ASYNC_AWAIT_INTO_WITHIN(variable, timer, duration_ns, ...) \
    do {                                                           \
        ASYNC_AWAIT_TRY_WITHIN(timer, duration_ns, __VA_ARGS__);   \
        ASYNC__TAKE(variable, __VA_ARGS__);                        \
    } while (0)

/** @cond PRIVATE */
#define ASYNC__WITHIN(duration_ns, ...) \
    (ASYNC__FILL(__VA_ARGS__), async_timeout(duration_ns, &(ASYNC__FIRST(__VA_ARGS__)).future))

/* On a board, copying a whole timeout into its slot would call memcpy(), which may take longer than
 * the rest of the await. In line, just these members are stored. */
#if ASYNC__BOARD
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_timeout_t;

#define ASYNC__TIMEOUT_START(timeout, kind, time_ns, child)              \
    (ASYNC__START(timeout, async_timeout_t), (timeout).child_ = (child), \
     ASYNC__SLEEP_START((timeout).sleep_, kind, time_ns))

#if defined(ASYNC__TIMEOUT_HOME) || \
    (defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__cplusplus))
#ifndef ASYNC__TIMEOUT_HOME
#define ASYNC__TIMEOUT_HOME extern inline __attribute__((gnu_inline, always_inline))
#endif

ASYNC__TIMEOUT_HOME async_timeout_t async_timeout(int64_t duration_ns, async_future_t *child) {
    async_timeout_t timeout;
    ASYNC__TIMEOUT_START(timeout, 0, duration_ns, child);
    return timeout;
}

ASYNC__TIMEOUT_HOME async_timeout_t async_timeout_until(int64_t deadline_ns,
                                                        async_future_t *child) {
    async_timeout_t timeout;
    ASYNC__TIMEOUT_START(timeout, ASYNC__SLEEP_UNTIL, deadline_ns, child);
    return timeout;
}
#endif
#endif
/** @endcond */

#ifndef ASYNC_NO_SHORT_NAMES
#define AWAIT_WITHIN ASYNC_AWAIT_WITHIN         /**< Short for ASYNC_AWAIT_WITHIN(). */
#define AWAIT_TRY_WITHIN ASYNC_AWAIT_TRY_WITHIN /**< Short for ASYNC_AWAIT_TRY_WITHIN(). */
#ifndef AWAIT_INTO_WITHIN
#define AWAIT_INTO_WITHIN ASYNC_AWAIT_INTO_WITHIN /**< Short for ASYNC_AWAIT_INTO_WITHIN(). */
#endif
#endif

ASYNC__END_DECLS

#endif
