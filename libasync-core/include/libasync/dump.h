/* SPDX-License-Identifier: MIT */
/** @file
 * Dumps: every live task, its state, and what it awaits, by name, file and line.
 *
 *     1 task; polls 9, wakes 4, parks 1
 *     task 1: waiting
 *       transfer_t at bank.c:31
 *         async_mutex_lock_t
 *
 * A dump changes no task and allocates nothing. Its code is linked only if it is called.
 */
#ifndef LIBASYNC_DUMP_H
#define LIBASYNC_DUMP_H

#include <libasync/local.h>

ASYNC__BEGIN_DECLS

/** Where lines of text go. Zeroed, they go to standard error, on a target that has one. */
typedef struct async_writer_t {
    /** Takes one line, with no newline, for the length of the call. It runs under no lock. */
    void (*line)(void *data, const char *line);
    void *data; /**< Passed to it. */
} async_writer_t;

/** What an executor has done since it was made. Each count wraps round. */
typedef struct async_counters_t {
    size_t polls; /**< Turns given to tasks, for polls and for drops. */
    size_t wakes; /**< Wakes of its tasks, even those that were awake already. */
    size_t parks; /**< Times that a thread of it went to sleep. */
    ASYNC__SPARE(5)
} async_counters_t;

/**
 * The executor's counters, which are all 0 on a board: counting would cost every program flash.
 * For the executor's thread, in a task or not.
 */
ASYNC__API async_counters_t async_local_counters(async_local_t *local);

/**
 * Writes the executor's counters and live tasks to `writer`, or to standard error if that is NULL.
 * For the executor's thread, in a task or not. The writer must not run the executor.
 */
ASYNC__API void async_local_dump(async_local_t *local, const async_writer_t *writer);

/**
 * Writes the await chain of `future`, as a dump shows it under a task. For a thread that may poll
 * it. An executor of your own calls this for each task's `future`.
 */
ASYNC__API void async_future_dump(const async_future_t *future, const async_writer_t *writer);

ASYNC__END_DECLS

#endif
