/* SPDX-License-Identifier: MIT */
/** @file
 * The runtime: an executor, timers and a reactor in one, on the caller's thread or on a pool.
 *
 *     return async_runtime_main(&server.future, NULL) != 0;
 *
 * That is all that most programs need. To keep a runtime of your own:
 *
 *     async_runtime_t runtime;
 *     if (async_runtime_init(&runtime, NULL) != 0) return 1;
 *     int error = async_runtime_block_on(&runtime, &server.future);
 *     async_runtime_close(&runtime, ASYNC_FOREVER);
 *
 * For a pool, give it workers. Its tasks start as soon as they are spawned:
 *
 *     static async_pool_worker_t workers[4];
 *     async_runtime_options_t options = {.workers = workers, .worker_count = 4};
 *
 * Any thread may spawn on `&runtime.executor` and wake its tasks, which ends its wait at once. The
 * calls below are for one thread at a time, and return ASYNC_EDEADLK from inside one of its tasks.
 */
#ifndef LIBASYNC_RUNTIME_H
#define LIBASYNC_RUNTIME_H

#include <libasync/local.h>
#include <libasync/reactor.h>
#include <libasync/thread_pool.h>
#include <libasync/timers.h>

ASYNC__BEGIN_DECLS

/** The order in which a single-thread runtime polls the tasks of a round. */
typedef enum async_order_t {
    ASYNC_ORDER_DEFAULT, /**< Wake order in async_runtime_main(), and otherwise spawn order. */
    ASYNC_ORDER_SPAWN,   /**< The oldest task first. */
    ASYNC_ORDER_WAKE     /**< As async_local_use_wake_order() says. It is the faster. */
} async_order_t;

/** How to make a runtime. Zero is the default. */
typedef struct async_runtime_options_t {
    async_reactor_options_t reactor; /**< Which back end. */
    async_pool_worker_t *workers;    /**< One for each thread, borrowed until it is closed. */
    size_t worker_count; /**< How many. With 0, tasks run on the thread that runs the runtime. */
    /** For async_context_blocking_pool(), or NULL. Close it after the runtime and the resolver. */
    struct async_blocking_pool_t *blocking_pool;
    /** For async_context_resolver(), or NULL. Close it after the runtime. */
    struct async_resolver_t *resolver;
    async_order_t order; /**< A pool has no rounds, and is not affected. */
    ASYNC__SPARE(1)
} async_runtime_options_t;

/**
 * Opens a runtime, runs `future` to its end, aborts the tasks that are left, and closes the
 * runtime. Returns the future's `error`, or the reactor's. `options` may be NULL. Any thread may
 * call it, but from a task it returns ASYNC_EDEADLK and does nothing.
 *
 * It first opens on the null device whichever of descriptors 0 to 2 are closed, so that no socket
 * becomes standard error. Unless `options` has its own, which stay open, it brings a blocking pool
 * of up to 16 threads, started on demand, and a resolver for 8 look-ups at once. All this is in its
 * stack frame, which takes about 21 KiB and on no system more than 32.
 *
 * It sets the reactor's option `pace_idle_sockets`. With no workers it sets `one_thread` too, so
 * `auto` may take `io_uring`. Name `epoll` in a program that forbids system calls to itself once it
 * has started, or that gives another process a TCP connection on which more than 8 reads have
 * waited.
 *
 * If something cannot be opened it returns that error, and `future` is dropped without a poll: its
 * `ASYNC_FINALLY` runs on the calling thread, with timers but no reactor.
 *
 * The system cannot cancel a look-up, so one that is in progress delays the return, even if its
 * future was dropped. A socket, watch or signal set that was used and is still open is a panic.
 */
ASYNC__API int async_runtime_main(async_future_t *future, const async_runtime_options_t *options);

/** A runtime. It stays put from its initialisation until it is closed. */
typedef struct async_runtime_t {
    ASYNC__EXTENSION union {
        async_executor_t executor; /**< Spawn on this. */
        ASYNC__EXTENSION struct {
            async_local_t local_;
            async_timers_t timers_;
        };
        async_pool_t pool_;
    };
    async_reactor_t reactor; /**< Its I/O driver. */
    bool pooled_;
    ASYNC__SPARE(8)
} async_runtime_t;

/**
 * Opens a runtime; `options` may be NULL. It fails as async_reactor_init() and async_pool_init()
 * do, or with ASYNC_EINVAL for an unknown order, and then there is nothing to close.
 */
ASYNC__API ASYNC__MUST_USE int async_runtime_init(async_runtime_t *runtime,
                                                  const async_runtime_options_t *options);

/** The runtime that polls with `cx`, as for a dump under async_runtime_main(), or NULL. */
ASYNC__API async_runtime_t *async_context_runtime(const async_context_t *cx);

/** Its timer queue. Callable from any thread. */
ASYNC__API async_timers_t *async_runtime_timers(async_runtime_t *runtime);

/** Runs until no task is left. Returns 0, or the reactor's error with the tasks still live. */
ASYNC__API int async_runtime_run(async_runtime_t *runtime);

/** Runs `future`, beside the other tasks, to its end, and returns its `error`. */
ASYNC__API int async_runtime_block_on(async_runtime_t *runtime, async_future_t *future);

/** As async_local_counters() or, with workers, async_pool_counters(). */
ASYNC__API async_counters_t async_runtime_counters(async_runtime_t *runtime);

/** As async_local_dump() or, with workers, async_pool_dump(). A task of the runtime may call it. */
ASYNC__API void async_runtime_dump(async_runtime_t *runtime, const async_writer_t *writer);

/**
 * A descriptor for another loop to watch, which polls as readable when async_runtime_step() has
 * work. It stays the runtime's. It is -1 on a pool and on the `poll` back end, which have none, and
 * may be with the option `one_thread`.
 */
ASYNC__API async_fd_t async_runtime_descriptor(const async_runtime_t *runtime);

/**
 * Looks at the timers and the I/O and polls the tasks that are awake, once each. It never blocks.
 * Call it again when the descriptor is readable, or at the latest after `*timeout_ns`, which may be
 * 0 or ASYNC_FOREVER. Until then a spawn or a wake, from any thread, makes the descriptor readable.
 *
 * Returns 0, or the reactor's error or, on a pool, ASYNC_ENOTSUP, with a timeout of 0.
 */
ASYNC__API int async_runtime_step(async_runtime_t *runtime, int64_t *timeout_ns);

/**
 * Refuses further spawns, aborts the tasks, runs until their drops have ended, and closes the
 * reactor. After 0 the runtime's memory is free. After ASYNC_EBUSY it is still in use, because
 * `timeout_ns` passed or a socket was left open: call it again.
 */
ASYNC__API int async_runtime_close(async_runtime_t *runtime, int64_t timeout_ns);

/**
 * For a forked child: lets go of its copy of the runtime without disturbing the parent's. It closes
 * the reactor's descriptors and runs no task or drop. The child must not use the tasks that it
 * inherited, nor return into a task that forked. It may close the sockets and subscriptions, whose
 * other operations fail with ASYNC_ESHUTDOWN if the parent had used them. The runtime's memory is
 * free, and may be initialised again. In a child, async_runtime_close() does the same.
 */
ASYNC__API void async_runtime_abandon(async_runtime_t *runtime);

ASYNC__END_DECLS

#endif
