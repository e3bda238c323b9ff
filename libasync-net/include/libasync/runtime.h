/* SPDX-License-Identifier: MIT */
/** @file
 * The runtime: an executor, timers and a reactor in one.
 *
 *     async_runtime_t runtime;
 *     if (async_runtime_init(&runtime, NULL) != 0) return 1;
 *     int error = async_runtime_block_on(&runtime, &server.future);
 *     async_runtime_close(&runtime, ASYNC_FOREVER);
 *
 * Any thread may spawn on `runtime.executor` and wake its tasks, which ends its wait at once. The
 * calls below are for one thread at a time, and return ASYNC_EDEADLK from inside one of its tasks.
 */
#ifndef LIBASYNC_RUNTIME_H
#define LIBASYNC_RUNTIME_H

#include <libasync/local.h>
#include <libasync/reactor.h>
#include <libasync/timers.h>

ASYNC__BEGIN_DECLS

/** How to make a runtime. Zero is the default. */
typedef struct async_runtime_options {
    async_reactor_options_t reactor; /**< Which back end. */
    ASYNC__SPARE(4)
} async_runtime_options_t;

/** A runtime. It stays put from its initialisation until it is closed. */
typedef struct async_runtime {
    async_executor_t *executor; /**< Spawn on this. */
    async_reactor_t reactor;    /**< Its I/O driver. */
    async_timers_t timers;      /**< Its timer queue. */
    async_local_t local_;
    ASYNC__SPARE(8)
} async_runtime_t;

/** Opens a runtime; `options` may be NULL. It fails as async_reactor_init() does. */
ASYNC__API ASYNC__MUST_USE int async_runtime_init(async_runtime_t *runtime,
                                                  const async_runtime_options_t *options);

/** Runs until no task is left. Returns 0, or the reactor's error with the tasks still live. */
ASYNC__API int async_runtime_run(async_runtime_t *runtime);

/** Runs `future`, beside the other tasks, to its end, and returns its `error`. */
ASYNC__API int async_runtime_block_on(async_runtime_t *runtime, async_future_t *future);

/**
 * Refuses further spawns, aborts the tasks, runs until their drops have ended, and closes the
 * reactor. After 0 the runtime's memory is free. After ASYNC_EBUSY it is still in use, because
 * `timeout_ns` passed or a socket was left open: call it again.
 */
ASYNC__API int async_runtime_close(async_runtime_t *runtime, int64_t timeout_ns);

ASYNC__END_DECLS

#endif
