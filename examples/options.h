/* SPDX-License-Identifier: MIT */
/* The command line that the examples share. */
#ifndef EXAMPLES_OPTIONS_H
#define EXAMPLES_OPTIONS_H

#include <libasync/net.h>

enum { OPTIONS_MAX_JOBS = 1024 };

typedef struct {
    const char *program;
    bool serve;
    const char *root, *cert, *key, *ca; /* NULL without their flags */
    uint16_t port;
    const char *to;
    unsigned jobs;
    int64_t timeout_ns; /* ASYNC_FOREVER without the flag */
    const char *logs;
    const char *backend;
    const char *config, *log; /* NULL without their flags */
    unsigned threads;
    uint64_t seed;
    unsigned seeds;
    bool trace;
} options_t;

/* Reads the flags whose letters are in `accepted`. After `--help`, or a one-line complaint, it
 * exits. The letters are those of the table in options.c, and A for an address with no flag before
 * it, which goes in `to`. */
options_t options_parse(const char *program, const char *accepted, uint16_t default_port, int argc,
                        char **argv);

/* Complains in one line, formatted as by printf(), and exits. */
__attribute__((format(printf, 2, 3))) _Noreturn void options_quit(const char *program,
                                                                  const char *format, ...);

/* async_runtime_main() with what the flags ask for, and all the descriptors that the process may
 * have. Returns the future's error. If the runtime cannot open, it complains and exits. */
int options_run(const options_t *options, async_future_t *future);

/* Listens on the loopback port and prints `listening on ADDRESS`; or complains, and exits. */
void options_listen(const options_t *options, async_context_t *cx, async_tcp_listener_t *listener);

/* The exit status for `error`, having complained if there is one. */
int options_status(const options_t *options, int error);

#endif
