/* SPDX-License-Identifier: MIT */
/* The text of a dump. libasync-gdb.py prints the same from outside the process. */
#include "task.h"
#include <libasync/coro.h>
#include <libasync/futures.h>
#include <libasync/internal/dump.h>
#include FORM_COUNTERS_H
#include FORM_SYSTEM_H

enum { LINE_SIZE = ASYNC_HOSTED ? 512 : 128, DEEPEST = 32 };

/* A line in the making. What does not fit is left off. */
typedef struct {
    const async_writer_t *writer;
    size_t length;
    char text[LINE_SIZE];
} line_t;

static void add(line_t *line, const char *text) {
    while (*text && line->length + 1 < LINE_SIZE) line->text[line->length++] = *text++;
}

static void add_number(line_t *line, size_t number, const char *after) {
    char digits[24];
    char *first = &digits[sizeof digits - 1];
    *first = '\0';
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    add(line, first);
    add(line, after);
}

static void end_line(line_t *line) {
    line->text[line->length] = '\0';
    line->length = 0;
    async__write_line(line->writer, line->text);
}

void async__write_line(const async_writer_t *writer, char *line) {
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7F') *c = '?';
    if (writer && writer->line)
        writer->line(writer->data, line);
    else
        print_report("%s\n", line);
}

static bool is_live(const async_future_t *future) {
    return future && future->ops && !async_future_is_done(future);
}

static void add_position(line_t *line, const async_future_t *coroutine) {
    uint32_t point = coroutine->step >> ASYNC__STEP_SHIFT;
    add(line, point >= ASYNC__POINT_LINE ? " at " : " in ");
    add(line, coroutine->ops->file);
    if (point >= ASYNC__POINT_LINE) {
        add(line, ":");
        add_number(line, point - ASYNC__POINT_LINE, "");
    }
    if (coroutine->step & ASYNC__STEP_EXITING) add(line, ", in ASYNC_FINALLY");
    if (coroutine->step & ASYNC__STEP_DROPPING) add(line, ", dropping");
}

static bool is_private(const async_future_t *future) {
    const char *name = future->ops->name;
    for (const char *prefix = "async__"; *prefix; prefix++)
        if (*name++ != *prefix) return false;
    return true;
}

/* The one future that this one runs, or NULL. */
static const async_future_t *only_child(const async_future_t *future) {
    const void *member = (const char *)future + future->ops->inside_at_;
    if (future->ops->inside_ == ASYNC__INSIDE_HERE) return member;
    return future->ops->inside_ == ASYNC__INSIDE_ONE ? *(async_future_t *const *)member : NULL;
}

static void dump_chain(line_t *line, const async_future_t *future, size_t depth) {
    if (!is_live(future)) return;
    while (is_private(future) && is_live(only_child(future))) future = only_child(future);
    const async_future_ops_t *ops = future->ops;
    const void *member = (const char *)future + ops->inside_at_;
    for (size_t i = 0; i < depth; i++) add(line, "  ");
    add(line, depth > DEEPEST ? "..." : ops->name);
    if (depth <= DEEPEST && ops->file) add_position(line, future);
    if (ops->inside_ == ASYNC__INSIDE_TASK && future->step) { /* it holds the task's handle */
        add(line, " of ");
        add(line, (*(async_task_t *const *)member)->future->ops->name);
    }
    end_line(line);
    if (depth > DEEPEST) return;

    dump_chain(line, only_child(future), depth + 1);
    if (ops->inside_ == ASYNC__INSIDE_MANY)
        for (size_t i = 0; i < ((const async_futures_t *)member)->count; i++)
            dump_chain(line, async_futures_at(member, i), depth + 1);
}

void async_future_dump(const async_future_t *future, const async_writer_t *writer) {
    line_t line = {.writer = writer};
    dump_chain(&line, future, 1);
}

void async__dump_heading(const async_writer_t *writer, size_t tasks,
                         const async_counters_t *counters) {
    line_t line = {.writer = writer};
    add_number(&line, tasks, tasks == 1 ? " task" : " tasks");
    if (!ASYNC__BOARD) {
        add(&line, "; polls ");
        add_number(&line, counters->polls, ", wakes ");
        add_number(&line, counters->wakes, ", parks ");
        add_number(&line, counters->parks, "");
    }
    end_line(&line);
}

static void begin_task(line_t *line, size_t number, async__task_state_t state) {
    static const char *const names[] = {"waiting", "ready", "running"};
    add(line, "task ");
    add_number(line, number, ": ");
    add(line, names[state]);
}

void async__dump_task(const async_writer_t *writer, size_t number, async_task_t *task,
                      async__task_state_t state) {
    line_t line = {.writer = writer};
    begin_task(&line, number, state);
    if (async_task_is_aborted(task)) add(&line, ", aborted");
    end_line(&line);
    dump_chain(&line, task->future, 1);
}

void async__dump_running(const async_writer_t *writer, size_t number,
                         const async_future_ops_t *ops) {
    line_t line = {.writer = writer};
    begin_task(&line, number, ASYNC__TASK_RUNNING);
    end_line(&line);
    add(&line, "  ");
    add(&line, ops->name);
    end_line(&line);
}

async_counters_t async_local_counters(async_local_t *local) { return read_counters(local); }

/* In both run queues, `state` is the spawn order above a bit that says that the task is queued. */
void async_local_dump(async_local_t *local, const async_writer_t *writer) {
    size_t count;
    async__link_t *link = async__local_live(local, &count);
    async_counters_t counters = async_local_counters(local);
    async__dump_heading(writer, count, &counters);
    for (; count > 0; count--, link = link->next) {
        async_task_t *task = ASYNC_CONTAINER_OF(link, async_task_t, live_);
        uintptr_t word = async__load(&task->state, RELAXED);
        async__task_state_t state = word & 1 ? ASYNC__TASK_READY : ASYNC__TASK_WAITING;
        if (is_being_polled(local, task)) state = ASYNC__TASK_RUNNING;
        async__dump_task(writer, word >> 1, task, state);
    }
}

void async__dump_deadlock(const async_writer_t *writer) {
    async_executor_t *current = current_executor();
    if (!current || current->ops != &async__local_ops) return;
    char heading[] = "libasync: deadlock: every task waits, and nothing can wake one";
    async__write_line(writer, heading);
    async_local_dump(ASYNC_CONTAINER_OF(current, async_local_t, executor), writer);
}
