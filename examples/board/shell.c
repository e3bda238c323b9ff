/* SPDX-License-Identifier: MIT */
#include "shell.h"
#include "commands.h"
#include "console.h"

typedef struct {
    ASYNC_CORO_VOID;
    int64_t patience_ns;
    console_line_t line;
    command_t command;
    async_timeout_t timer;
    async_write_all_t print;
} shell_t;

static const char *complaint(int error) {
    switch (error) {
    case ASYNC_ETIMEDOUT: return "timed out";
    case ASYNC_EMSGSIZE: return "line too long";
    case ASYNC_ELAGGED: return "input came too fast, and some was lost";
    default: return "the console has failed";
    }
}

ASYNC_FN(shell_t) {
    ASYNC_BEGIN;
    self->patience_ns = ASYNC_SECONDS(60);
    AWAIT_TRY(self->print, console_print("ready\r\n"));
    for (;;) {
        AWAIT_TRY(self->print, console_print("> "));
        AWAIT_WITHIN(self->timer, self->patience_ns, self->line, console_line());
        AWAIT_TRY(self->print, console_print("\r\n"));
        if (self->timer.error)
            AWAIT_TRY(self->print, console_print("%s\r\n", complaint(self->timer.error)));
        else
            AWAIT_TRY(self->command, command(self->line.out, &self->patience_ns));
    }
    ASYNC_END;
}

int shell_start(async_executor_t *executor) {
    static shell_t shell;
    static async_task_t task;
    ASYNC_INIT(shell, shell_t);
    return async_spawn(executor, &task, &shell.future);
}
