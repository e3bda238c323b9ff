/* SPDX-License-Identifier: MIT */
/* run-jobs [--jobs N] [--timeout SECONDS] [--logs DIR] [--backend NAME]
 *
 * Runs each line of standard input with `sh -c`, and pipes the output of job K into DIR/K.log.
 * Each of N workers takes a line, runs it and reports it, until the input ends or Ctrl-C comes.
 */
#include "job.h"
#include "list.h"
#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What the workers share. They are all on one thread. */
static options_t options;
static list_t list;
static async_token_t stop;
static async_standard_t output;
static async_mutex_t output_turn;
static int output_error;
static bool failed;

typedef struct {
    char command[LONGEST_LINE + 1];
    char scratch[LONGEST_LINE + 256]; /* for a job's output, and then for its report */
} buffers_t;

/* Makes one line, in which no character of the command can steer a terminal. */
static size_t format_report(buffers_t *buffers, const job_t *job) {
    char *line = buffers->scratch;
    size_t size = (size_t)snprintf(line, sizeof buffers->scratch, "job %lu: %s: %s", job->number,
                                   job->problem[0] ? job->problem : "ok", job->command);
    for (unsigned char *c = (unsigned char *)line; *c; c++) {
        if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0) c[0] = c[1] = '?'; /* C1, in UTF-8 */
        if (iscntrl(*c) && *c != '\t') *c = '?';
    }
    line[size] = '\n';
    return size + 1;
}

typedef struct {
    ASYNC_CORO_VOID;
    buffers_t *buffers;
    take_t take;
    async_with_token_t guard;
    job_t job;
    async_mutex_lock_t lock;
    async_any_t op;
} worker_t;

ASYNC_FN(worker_t) {
    buffers_t *buffers = self->buffers;
    ASYNC_BEGIN;
    for (;;) {
        self->take = ASYNC_NEW(take_t, .list = &list, .command = buffers->command);
        AWAIT(self->guard, async_with_token(&stop, &self->take.future));
        if (self->guard.error || self->take.out == 0) break;

        AWAIT(self->job, ASYNC_NEW(job_t, .options = &options, .stop = &stop,
                                   .number = self->take.out, .command = buffers->command,
                                   .buffer = buffers->scratch, .size = sizeof buffers->scratch));
        if (self->job.problem[0]) failed = true;

        AWAIT_TRY(self->lock, async_mutex_lock(&output_turn));
        AWAIT(self->op, async_write_all(&output.stream, buffers->scratch,
                                        format_report(buffers, &self->job)));
        if (self->op.error) output_error = self->op.error;
        async_mutex_unlock(&self->lock.out);
    }
    ASYNC_FINALLY { async_mutex_unlock(&self->lock.out); }
    ASYNC_END;
}

/* Cancels `stop` at Ctrl-C or TERM. It never ends, so the workers can finish beside it. */
typedef struct {
    ASYNC_CORO_VOID;
    async_signal_set_t signals;
    async_any_t op;
} interrupt_t;

ASYNC_FN(interrupt_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(async_signal_set_init(&self->signals, SIGINT, SIGTERM));
    for (;;) {
        AWAIT_TRY(self->op, async_signal_set_wait(&self->signals));
        async_token_cancel(&stop);
        failed = true;
    }
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->signals); }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    char path[PATH_SIZE];
    size_t length;
    async_standard_t input;
    interrupt_t interrupt;
    async_join_many_t workers;
    async_select_t race;
    async_any_t op;
} runner_t;

ASYNC_FN(runner_t) {
    static worker_t workers[OPTIONS_MAX_JOBS];
    static buffers_t buffers[OPTIONS_MAX_JOBS];
    static async_join_node_t nodes[OPTIONS_MAX_JOBS];
    ASYNC_BEGIN;
    while (options.logs[self->length]) { /* makes DIR, and each directory above it */
        self->length += 1 + strcspn(options.logs + self->length + 1, "/");
        (void)snprintf(self->path, sizeof self->path, "%.*s", (int)self->length, options.logs);
        AWAIT(self->op, async_path_make_directory(self->path, 0777));
    }
    if (self->op.error && self->op.error != ASYNC_EEXIST)
        options_quit(options.program, "cannot make '%s': %s", self->path,
                     async_strerror(self->op.error));

    if (async_standard_open(&self->input, 0))
        options_quit(options.program, "cannot read standard input");
    ASYNC_TRY(async_standard_open(&output, 1));
    list.reader = async_reader(&self->input.stream, list.buffer, sizeof list.buffer);
    for (unsigned i = 0; i < options.jobs; i++)
        workers[i] = ASYNC_NEW(worker_t, .buffers = &buffers[i]);
    self->workers =
        async_join_many(async_futures_array(workers, options.jobs), nodes, ASYNC_JOIN_ALL);
    AWAIT_TRY_RACE(self->race, (self->interrupt, ASYNC_NEW(interrupt_t)), (self->workers));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->input, &output); }
    ASYNC_END;
}

int main(int argc, char **argv) {
    options = options_parse("run-jobs", "joLb", 0, argc, argv);
    if (strlen(options.logs) + sizeof "/18446744073709551615.log" > PATH_SIZE)
        options_quit(options.program, "the path of --logs is too long");
    runner_t runner = ASYNC_NEW(runner_t);
    int error = options_run(&options, &runner.future);
    if (list.fault)
        options_quit(options.program, "stopped at line %lu, which did not run: %s", list.lines,
                     list.fault);
    if (output_error)
        options_quit(options.program, "cannot print: %s", async_strerror(output_error));
    return options_status(&options, error) || failed;
}
