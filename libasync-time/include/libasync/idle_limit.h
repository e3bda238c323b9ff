/* SPDX-License-Identifier: MIT */
/** @file
 * The idle limit: ends a conversation that has gone silent, however long it has lasted.
 *
 *     self->session = ASYNC_NEW(session_t, .stream = &self->conn.stream);
 *     AWAIT_TRY(self->limit, async_idle_limit(ASYNC_SECONDS(60), &self->session.future));
 */
#ifndef LIBASYNC_IDLE_LIMIT_H
#define LIBASYNC_IDLE_LIMIT_H

#include <libasync/adapters.h>
#include <libasync/sleep.h>

ASYNC__BEGIN_DECLS

/** See async_idle_limit(). */
typedef struct async_idle_limit_t {
    ASYNC_FUTURE_VOID;
    async_future_t *child_;
    async__binding_t binding_;
    ASYNC__ATOMIC(uintptr_t) moved_;
    int64_t idle_ns_;
    async_sleep_t sleep_;
} async_idle_limit_t;

/**
 * Runs `child`, which it borrows until it is Ready, until no byte has moved below it for `idle_ns`.
 * The wait starts at the first poll. It never ends early, and at most about a sixteenth late.
 *
 * What counts is a read or write of any stream that moves a byte, and a datagram, anywhere in the
 * futures that `child` awaits. Locks, channels, sleeps and tasks that it spawns do not. Limits may
 * be nested, and bytes count for each. Those that the child of an async_run_on() or a parallel join
 * moves count as async_idle_limit_touch() does. If a generator awaits that run-on or join they do
 * not count, since the child may outlast the request: have it call async_idle_limit_touch().
 *
 * `error` is the child's. When time is up the child is dropped, and once that drop has ended
 * `error` is ASYNC_ETIMEDOUT, unless the child had a result after all. If the child must wait and
 * the context has no timer queue, the same happens with ASYNC_ENOTIMERS. With an `idle_ns` of zero
 * or less, time is up as soon as the child waits; with ASYNC_FOREVER, never.
 *
 * Dropped: drops the child, and takes its `error`.
 */
ASYNC__API ASYNC__MUST_USE async_idle_limit_t async_idle_limit(int64_t idle_ns,
                                                               async_future_t *child);

/**
 * Counts as a byte moved, for this limit alone. Call it from any task, thread or interrupt handler,
 * for as long as `limit` is in place; once that is Ready, it does nothing. It wakes nobody, so the
 * limit may then end as late as twice its `idle_ns` from now.
 */
ASYNC__API void async_idle_limit_touch(async_idle_limit_t *limit);

ASYNC__END_DECLS

#endif
