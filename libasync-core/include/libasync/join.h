/* SPDX-License-Identifier: MIT */
/** @file
 * Join: several futures at once, within one task.
 *
 *     AWAIT_TRY_JOIN(self->both, (self->a, fetch(x)), (self->b, fetch(y)));
 *     use(self->a.out, self->b.out);
 *
 * Each child keeps its own `error` and `out`. A join is Ready only when every child has finished or
 * has been dropped. Its `error` is the first error that a child ended with, not counting the
 * cancellations that the join caused, and its `out` is the number of children that succeeded.
 *
 * Dropped: drops every child, started or not. It still succeeds if all of them do.
 */
#ifndef LIBASYNC_JOIN_H
#define LIBASYNC_JOIN_H

#include <libasync/coro.h>
#include <libasync/futures.h>

ASYNC__BEGIN_DECLS

/** When a join drops the children that are left. */
typedef enum async_join_mode_t {
    ASYNC_JOIN_ALL,         /**< Never. */
    ASYNC_JOIN_FIRST_ERROR, /**< When one fails. */
    ASYNC_JOIN_FIRST_END    /**< When one ends, either way. */
} async_join_mode_t;

/** @cond PRIVATE */
typedef struct async__tally_t {
    size_t ended, succeeded;
    int error;
    uint8_t mode;
    bool stopping; /* the rest are being dropped */
    bool decided;  /* a child caused that, not a drop of the join */
} async__tally_t;
/** @endcond */

/** A join of a few futures. */
typedef struct async_join_t {
    ASYNC_FUTURE(size_t);
    async_futures_t children_;
    async__tally_t tally_;
} async_join_t;

/** Runs `children` together. Each wake polls all that are unfinished; for many, see below. */
ASYNC__API ASYNC__MUST_USE async_join_t async_join(async_futures_t children,
                                                   async_join_mode_t mode);

/** What async_join_many() needs for one child. It takes no initialising. */
typedef struct async_join_node_t {
    struct async_join_many_t *join_;
    struct async_join_node_t *next_;
    bool queued_;
} async_join_node_t;

/** A join of any number of futures. */
typedef struct async_join_many_t {
    ASYNC_FUTURE(size_t);
    async_futures_t children_;
    async__tally_t tally_;
    async_join_node_t *nodes_;
    size_t window_, started_;
    async__lock_t lock_;
    async_join_node_t *first_woken_, *last_woken_;
    async_waker_t waker_;
} async_join_many_t;

/**
 * Runs `children` together, and polls only those that were woken. `nodes` has one element for each
 * child, and is free again when the join is Ready.
 */
ASYNC__API ASYNC__MUST_USE async_join_many_t async_join_many(async_futures_t children,
                                                             async_join_node_t *nodes,
                                                             async_join_mode_t mode);

/**
 * The unpolled `join`, limited to `window` children at once: they start in order, each as another
 * ends. A window of 0 drops them all and fails with ASYNC_EINVAL.
 */
ASYNC__API ASYNC__MUST_USE async_join_many_t async_join_windowed(async_join_many_t join,
                                                                 size_t window);

ASYNC__END_DECLS

/** Awaits an async_join() in `slot` of all of two or three arms: `(slot, future)` or `(slot)`. */
#define ASYNC_AWAIT_JOIN(slot, ...) \
    ASYNC_AWAIT(slot, async_join(ASYNC__ARMS(__VA_ARGS__), ASYNC_JOIN_ALL))

/** As ASYNC_AWAIT_JOIN(), but the first error drops the other arms and becomes this coroutine's. */
#define ASYNC_AWAIT_TRY_JOIN(slot, ...) \
    ASYNC_AWAIT_TRY(slot, async_join(ASYNC__ARMS(__VA_ARGS__), ASYNC_JOIN_FIRST_ERROR))

#ifndef ASYNC_NO_SHORT_NAMES
#define AWAIT_JOIN ASYNC_AWAIT_JOIN         /**< Short for ASYNC_AWAIT_JOIN(). */
#define AWAIT_TRY_JOIN ASYNC_AWAIT_TRY_JOIN /**< Short for ASYNC_AWAIT_TRY_JOIN(). */
#endif

#endif
