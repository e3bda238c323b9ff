/* SPDX-License-Identifier: MIT */
/** @file
 * Select: the first of several futures to finish.
 *
 *     AWAIT_RACE(self->race, (self->a, fetch(x)), (self->b, fetch(y)));
 *     if (self->race.out == 0) use(self->a.out);
 */
#ifndef LIBASYNC_SELECT_H
#define LIBASYNC_SELECT_H

#include <libasync/coro.h>
#include <libasync/futures.h>

ASYNC__BEGIN_DECLS

/** Runs on the arm that won, in the task that polls the select. */
typedef void async_select_handler_t(async_future_t *winner, void *data);

/** `out` is the winner's index, or `SIZE_MAX` if there is none; `error` is the winner's. */
typedef struct async_select_t {
    ASYNC_FUTURE(size_t);
    size_t late; /**< Losers that succeeded while being dropped. async_succeeded() says which. */
    async_futures_t arms_;
    size_t first_;
    async_select_handler_t *const *handlers_;
    void *data_;
} async_select_t;

/**
 * Polls `arms` in order until one finishes, drops the others, and is Ready when those drops are. No
 * arms is ASYNC_EEMPTY. Each wake polls every arm. Dropping a task's join only detaches the task,
 * so such losers keep running.
 *
 * Dropped: drops every arm. One that finishes anyway is reported as the winner.
 */
ASYNC__API ASYNC__MUST_USE async_select_t async_select(async_futures_t arms);

/**
 * The unpolled `select`, made fair: the arm that wins ties is `*turn` modulo their number. This
 * call advances `*turn`, which the caller keeps from one select to the next.
 */
ASYNC__API ASYNC__MUST_USE async_select_t async_select_rotating(async_select_t select,
                                                                size_t *turn);

/**
 * The unpolled `select`, with a handler (or NULL) for each arm. The winner's runs once, after the
 * losers have been dropped. The array is borrowed until the select is Ready.
 */
ASYNC__API ASYNC__MUST_USE async_select_t
async_select_handled(async_select_t select, async_select_handler_t *const *handlers, void *data);

ASYNC__END_DECLS

/** Awaits an async_select() in `slot` over two or three arms: `(slot, future)` or `(slot)`. */
#define ASYNC_AWAIT_RACE(slot, ...) ASYNC_AWAIT(slot, async_select(ASYNC__ARMS(__VA_ARGS__)))

/** As ASYNC_AWAIT_RACE(), but the winner's error becomes this coroutine's. */
#define ASYNC_AWAIT_TRY_RACE(slot, ...) \
    ASYNC_AWAIT_TRY(slot, async_select(ASYNC__ARMS(__VA_ARGS__)))

#ifndef ASYNC_NO_SHORT_NAMES
#define AWAIT_RACE ASYNC_AWAIT_RACE         /**< Short for ASYNC_AWAIT_RACE(). */
#define AWAIT_TRY_RACE ASYNC_AWAIT_TRY_RACE /**< Short for ASYNC_AWAIT_TRY_RACE(). */
#endif

#endif
