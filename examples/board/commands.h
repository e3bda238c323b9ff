/* SPDX-License-Identifier: MIT */
/* What the shell can do. */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "bus.h"

typedef struct {
    ASYNC_CORO_VOID;
    const char *line;
    int64_t *patience_ns;
    int i, celsius;
    async_latest_cursor_t seen;
    bus_read_t read;
    async_any_t op;
} command_t;

/* Runs `line`, and prints the answer. `*patience_ns` is the shell's time limit on a line. */
command_t command(const char *line, int64_t *patience_ns);

#endif
