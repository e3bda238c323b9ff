/* SPDX-License-Identifier: MIT */
/** @file
 * Small futures, and wrappers that change how another future runs.
 *
 * A wrapper borrows its child, which must stay put until the wrapper is Ready. Its `error` is the
 * child's unless it says otherwise, and the result is in the child's `out`. Callbacks run in the
 * task that polls the wrapper. The constructors may be called from anywhere.
 */
#ifndef LIBASYNC_ADAPTERS_H
#define LIBASYNC_ADAPTERS_H

#include <libasync/future.h>

ASYNC__BEGIN_DECLS

/** @cond PRIVATE */
ASYNC__API async_future_t async__ready_header(int error);
/** @endcond */

/** A future of any `type` that is Ready at its first poll, with `value` as its `out`. */
#define ASYNC_READY_WITH(type, value) ((type){.future = async__ready_header(0), .out = (value)})

/** See async_ready(). */
typedef struct async_ready_t {
    ASYNC_FUTURE_VOID;
} async_ready_t;

/** Ready at its first poll, with `error`, which is 0 or negative. Dropped: nothing is held. */
ASYNC__API ASYNC__MUST_USE async_ready_t async_ready(int error);

/** See async_pending(). */
typedef struct async_pending_t {
    ASYNC_FUTURE_VOID;
} async_pending_t;

/** Never Ready. Dropped: nothing is held. */
ASYNC__API ASYNC__MUST_USE async_pending_t async_pending(void);

/** See async_yield(). */
typedef struct async_yield_t {
    ASYNC_FUTURE_VOID;
} async_yield_t;

/** Wakes itself and is Pending once: ASYNC_YIELD as a future. Dropped: nothing is held. */
ASYNC__API ASYNC__MUST_USE async_yield_t async_yield(void);

/** Returns ASYNC_EINPROGRESS to be Pending, having arranged a wake; otherwise the final `error`. */
typedef int async_poll_callback_t(void *data, async_context_t *cx);

/** See async_poll_fn(). */
typedef struct async_poll_fn_t {
    ASYNC_FUTURE_VOID;
    async_poll_callback_t *poll_;
    void (*drop_)(void *data);
    void *data_;
} async_poll_fn_t;

/** Calls `poll` at each poll. Dropped: calls `drop`, unless that is NULL, to unregister. */
ASYNC__API ASYNC__MUST_USE async_poll_fn_t async_poll_fn(async_poll_callback_t *poll,
                                                         void (*drop)(void *data), void *data);

/** Turns the result of `child` into something at `data`. Returns the map's `error`. */
typedef int async_map_callback_t(async_future_t *child, void *data);

/** See async_map(). */
typedef struct async_map_t {
    ASYNC_FUTURE_VOID;
    async_future_t *child_;
    async_map_callback_t *map_;
    void *data_;
} async_map_t;

/** Calls `map` if `child` succeeds. Dropped: drops the child, and maps a late success too. */
ASYNC__API ASYNC__MUST_USE async_map_t async_map(async_future_t *child, async_map_callback_t *map,
                                                 void *data);

/** Builds the future that follows `first`, in storage of the caller's, or returns NULL for none. */
typedef async_future_t *async_then_callback_t(async_future_t *first, void *data);

/** See async_and_then(). */
typedef struct async_and_then_t {
    ASYNC_FUTURE_VOID;
    async_future_t *child_;
    async_then_callback_t *then_;
    void *data_;
} async_and_then_t;

/**
 * Runs `first` and, if it succeeds, the future that `then` returns.
 *
 * Dropped: drops whichever is running. If `first` succeeds late, `then` is not called, the error is
 * ASYNC_ECANCELED, and the result of `first` is its owner's.
 */
ASYNC__API ASYNC__MUST_USE async_and_then_t async_and_then(async_future_t *first,
                                                           async_then_callback_t *then, void *data);

/** See async_shield(). */
typedef struct async_shield_t {
    ASYNC_FUTURE_VOID;
    async_future_t *child_;
} async_shield_t;

/** Runs `child`. Dropped, even before its first poll: runs the child to its end all the same. */
ASYNC__API ASYNC__MUST_USE async_shield_t async_shield(async_future_t *child);

/** @cond PRIVATE */
typedef struct async__binding_t {
    const struct async__binding_t *outer;
    const void *key;
    void *value;
} async__binding_t;
/** @endcond */

/** See async_bind(). */
typedef struct async_bind_t {
    ASYNC_FUTURE_VOID;
    async_future_t *child_;
    async__binding_t binding_;
} async_bind_t;

/**
 * Runs `child` with a local: async_context_lookup() of `key`, any unique address, gives `value` all
 * the way down its await chain. Tasks that it spawns do not inherit it.
 *
 * Dropped: drops the child, with the local still bound.
 */
ASYNC__API ASYNC__MUST_USE async_bind_t async_bind(const void *key, void *value,
                                                   async_future_t *child);

/** @cond PRIVATE */
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_yield_t;

#if ASYNC__INLINE_FORM || defined(ASYNC__ADAPTERS_HOME)
ASYNC__CONSTRUCTOR(ASYNC__ADAPTERS_HOME)
async_yield_t async_yield(void) { return ASYNC_NEW(async_yield_t); }
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
