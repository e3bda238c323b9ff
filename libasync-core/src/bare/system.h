/* SPDX-License-Identifier: MIT */
/* What core does in place of an operating system's services. */
#ifndef LIBASYNC_BARE_SYSTEM_H
#define LIBASYNC_BARE_SYSTEM_H

#include <libasync/executor.h>
#include <libasync/internal/port.h>

/* There is no thread-local storage, and a task cannot be told from an interrupt, so no executor is
 * ever the current one and every wake takes the lock. */
static inline async_executor_t *current_executor(void) { return NULL; }

static inline bool is_current(const async_executor_t *executor) {
    (void)executor;
    return false;
}

static inline async_executor_t *swap_current(async_executor_t *executor) { return executor; }

static inline const char *async__os_error_text(int number) {
    (void)number;
    return NULL;
}

/* There is nowhere to print. */
#define print_report(...) ((void)0)

#define stop_program() __builtin_trap()

/* Timers start when they are armed here. */
#define end_timers_round(park) false

#endif
