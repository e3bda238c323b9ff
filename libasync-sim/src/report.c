/* SPDX-License-Identifier: MIT */
/* What a simulation writes: its trace, and its first failure. */
#include "sim.h"
#include <inttypes.h>
#include <libasync/internal/dump.h>
#include <stdarg.h>
#include <stdio.h>

enum { LINE_SIZE = 512 };

static void write_after(const async_writer_t *writer, const char *prefix, const char *format,
                        va_list arguments) {
    char line[LINE_SIZE];
    int length = snprintf(line, sizeof line, "%s", prefix);
    (void)vsnprintf(line + length, sizeof line - (size_t)length, format, arguments);
    async__write_line(writer, line);
}

void async_sim_trace(async_sim_t *sim, const char *format, ...) {
    char prefix[32];
    va_list arguments;
    if (!sim->options_.trace) return;
    (void)snprintf(prefix, sizeof prefix, "%4" PRId64 ".%06" PRId64 " ", sim->now_ns_ / 1000000000,
                   sim->now_ns_ / 1000 % 1000000);
    va_start(arguments, format);
    write_after(&sim->options_.writer, prefix, format, arguments);
    va_end(arguments);
}

static void report(const async_sim_options_t *options, const char *format, va_list arguments) {
    char prefix[80];
    if (options->point)
        (void)snprintf(prefix, sizeof prefix, "libasync-sim: seed %" PRIu64 ", point %" PRIu64 ": ",
                       options->seed, (uint64_t)options->point);
    else
        (void)snprintf(prefix, sizeof prefix, "libasync-sim: seed %" PRIu64 ": ", options->seed);
    write_after(&options->writer, prefix, format, arguments);
}

void async__sim_report(const async_sim_options_t *options, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(options, format, arguments);
    va_end(arguments);
}

bool async__sim_fail(async_sim_t *sim, int error, const char *format, ...) {
    va_list arguments;
    if (sim->error_) return false;
    sim->error_ = error;
    va_start(arguments, format);
    report(&sim->options_, format, arguments);
    va_end(arguments);
    return true;
}

bool async__sim_expect(async_sim_t *sim, bool holds, const char *file, int line,
                       const char *condition) {
    if (!holds) async__sim_fail(sim, ASYNC_EINVAL, "%s:%d: expected %s", file, line, condition);
    return holds;
}
