/* SPDX-License-Identifier: MIT */
/* One job: a shell in a process group of its own, whose output is piped into a log. */
#ifndef EXAMPLES_JOBS_JOB_H
#define EXAMPLES_JOBS_JOB_H

#include "../options.h"
#include <libasync/cancel.h>
#include <libasync/os.h>
#include <libasync/time.h>

enum { PATH_SIZE = 4096 };

/* The two halves of a job: one logs its output and waits for it, and the other may stop it. */
typedef struct {
    ASYNC_CORO_VOID;
    struct job_t *job;
    async_copy_t copy;
    async_any_t op;
} logger_t;

typedef struct {
    ASYNC_CORO_VOID;
    struct job_t *job;
    async_timeout_t timer;
    async_any_t op;
} watchdog_t;

/* Runs `command` until the shell has exited and its output has ended, or else until its timeout or
 * `stop`. It never fails: `problem` says what went wrong, and is empty after a success. */
typedef struct job_t {
    ASYNC_CORO_VOID;
    const options_t *options;
    async_token_t *stop;
    unsigned long number;
    const char *command;
    char *buffer;
    size_t size;
    char problem[128];

    char path[PATH_SIZE];
    async_file_t log;
    async_process_t child;
    async_pipe_t pipe;
    logger_t logger;
    watchdog_t watchdog;
    async_select_t race;
    async_any_t op;
} job_t;

ASYNC_DECLARE(job_t);

#endif
