/* SPDX-License-Identifier: MIT */
/* The small run queue records nothing for a dump. */
#ifndef LIBASYNC_SMALL_COUNTERS_H
#define LIBASYNC_SMALL_COUNTERS_H

#include <libasync/dump.h>
#include <libasync/local.h>

static inline async_counters_t read_counters(async_local_t *local) {
    (void)local;
    return (async_counters_t){0};
}

static inline bool is_being_polled(const async_local_t *local, const async_task_t *task) {
    (void)local;
    (void)task;
    return false;
}

#endif
