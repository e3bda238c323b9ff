/* SPDX-License-Identifier: MIT */
/* What core takes from an operating system. port_hosted.c has the parts that are not inline. */
#ifndef LIBASYNC_HOSTED_SYSTEM_H
#define LIBASYNC_HOSTED_SYSTEM_H

#include <libasync/executor.h>
#include <libasync/internal/port.h>
#include <stdio.h>
#include <stdlib.h>

/* The executor that this thread is running, so that its own wakes can skip the lock. */
extern ASYNC__THREAD_LOCAL async_executor_t *async__current;

static inline async_executor_t *current_executor(void) { return async__current; }

static inline bool is_current(const async_executor_t *executor) {
    return async__current == executor;
}

static inline async_executor_t *swap_current(async_executor_t *executor) {
    return async__current_set(executor);
}

/* The system's text for one of its error numbers, or NULL. */
const char *async__os_error_text(int number);

/* Where a report goes when the program has given it no hook or writer. */
#define print_report(...) ((void)fprintf(stderr, __VA_ARGS__))

#define stop_program() abort()

/* If `park` is a timer queue's own, tells it that a round has ended. Returns whether it asks for
 * the drivers to run. In anyone else's park the hook's word may be uninitialised. */
static inline bool end_timers_round(async_park_t *park) {
    if ((void *)park->timers != park) return false;
    bool (*end_round)(async_park_t *) = async__load(&park->end_round_, RELAXED);
    return ASYNC__UNLIKELY(end_round) && end_round(park);
}

#endif
