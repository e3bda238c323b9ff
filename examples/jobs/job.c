/* SPDX-License-Identifier: MIT */
#include "job.h"
#include <stdio.h>

/* Keeps the first problem that a job has. Returns whether `error` is one. */
static bool cannot(job_t *job, const char *what, int error) {
    if (error && !job->problem[0])
        (void)snprintf(job->problem, sizeof job->problem, "cannot %s (%s)", what,
                       async_strerror(error));
    return error != 0;
}

ASYNC_FN(logger_t) {
    job_t *job = self->job;
    ASYNC_BEGIN;
    AWAIT(self->copy, async_copy(&job->pipe.stream, &job->log.stream, job->buffer, job->size));
    if (cannot(job, "write its log", self->copy.error)) ASYNC_RETURN_VOID;
    AWAIT(self->op, async_process_wait(&job->child));
    cannot(job, "wait for it", self->op.error);
    ASYNC_END;
}

ASYNC_FN(watchdog_t) {
    job_t *job = self->job;
    ASYNC_BEGIN;
    AWAIT_WITHIN(self->timer, job->options->timeout_ns, self->op, async_token_wait(job->stop));
    (void)snprintf(job->problem, sizeof job->problem, "%s",
                   self->timer.error ? "timed out" : "interrupted");
    /* TERM, and KILL after the grace, even if this is dropped. */
    AWAIT_CLOSE(self->op, &job->child);
    /* The logger now comes to the end, unless the pipe is held by one who has left the group. */
    AWAIT_TRY(self->op, async_sleep(ASYNC_MS(500)));
    ASYNC_END;
}

static int start(job_t *job) {
    if (async_token_is_cancelled(job->stop)) return ASYNC_ECANCELED;
    int error = async_process_start(&job->child, ASYNC_ARGUMENTS("/bin/sh", "-c", job->command),
                                    &(async_process_options_t){.input = ASYNC_STDIO_NULL,
                                                               .output = ASYNC_STDIO_PIPE,
                                                               .errors = ASYNC_STDIO_OUTPUT,
                                                               .own_group = true,
                                                               .grace_ns = ASYNC_SECONDS(2)});
    /* Take the pipe, or the child's close would shut it and lose the job's last words. */
    job->pipe = job->child.output;
    job->child.output = (async_pipe_t){0};
    return error;
}

static void note_status(job_t *job) {
    async_process_status_t status = job->child.status;
    if (status.code != 0 && !job->problem[0])
        (void)snprintf(job->problem, sizeof job->problem, status.signal ? "signal %d" : "exit %d",
                       status.signal ? status.signal : status.code);
}

ASYNC_EXTERN_FN(job_t) {
    enum { ANEW = ASYNC_FILE_WRITE | ASYNC_FILE_CREATE | ASYNC_FILE_TRUNCATE };
    ASYNC_BEGIN;
    (void)snprintf(self->path, sizeof self->path, "%s/%lu.log", self->options->logs, self->number);
    AWAIT(self->op, async_file_open(&self->log, self->path, ANEW, 0666));
    if (cannot(self, "open its log", self->op.error) || cannot(self, "start", start(self)))
        ASYNC_RETURN_VOID;
    AWAIT_RACE(self->race, (self->logger, ASYNC_NEW(logger_t, .job = self)),
               (self->watchdog, ASYNC_NEW(watchdog_t, .job = self)));
    ASYNC_FINALLY {
        AWAIT_CLOSE(self->op, &self->pipe, &self->child);
        note_status(self);
        AWAIT_CLOSE(self->op, &self->log);
        cannot(self, "write its log", self->op.error);
    }
    ASYNC_END;
}
