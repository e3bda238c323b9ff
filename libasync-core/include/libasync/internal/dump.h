/* SPDX-License-Identifier: MIT */
/* The parts of a dump, for the library's own executors. */
#ifndef LIBASYNC_INTERNAL_DUMP_H
#define LIBASYNC_INTERNAL_DUMP_H

#include <libasync/dump.h>

ASYNC__BEGIN_DECLS

typedef enum async__task_state_t {
    ASYNC__TASK_WAITING,
    ASYNC__TASK_READY,
    ASYNC__TASK_RUNNING
} async__task_state_t;

/* Passes on a line, with each control character replaced. `writer` may be NULL. */
ASYNC__API void async__write_line(const async_writer_t *writer, char *line);

ASYNC__API void async__dump_heading(const async_writer_t *writer, size_t tasks,
                                    const async_counters_t *counters);

/* For a task that no other thread can run meanwhile. */
ASYNC__API void async__dump_task(const async_writer_t *writer, size_t number, async_task_t *task,
                                 async__task_state_t state);

/* For a task that another thread is running, of which only the type is safe to know. */
ASYNC__API void async__dump_running(const async_writer_t *writer, size_t number,
                                    const async_future_ops_t *ops);

/* A local executor's live tasks, linked through `live_`. Stores how many there are. */
async__link_t *async__local_live(async_local_t *local, size_t *count);

/* Says that the local executor which this thread is running, if any, is stalled, and dumps it. */
ASYNC__API void async__dump_deadlock(const async_writer_t *writer);

ASYNC__END_DECLS

#endif
