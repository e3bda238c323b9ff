/* SPDX-License-Identifier: MIT */
/* What the fast run queue records for a dump. */
#ifndef LIBASYNC_FAST_COUNTERS_H
#define LIBASYNC_FAST_COUNTERS_H

#include <libasync/dump.h>
#include <libasync/internal/port.h>
#include <libasync/local.h>

static inline async_counters_t read_counters(async_local_t *local) {
    async_counters_t counters = {0};
    async__lock(&local->lock_);
    counters.wakes = local->wakes_ + local->outside_wakes_;
    async__unlock(&local->lock_);
    counters.polls = local->polls_;
    counters.parks = local->parks_;
    return counters;
}

static inline bool is_being_polled(const async_local_t *local, const async_task_t *task) {
    return task == local->polling_;
}

#endif
