/* SPDX-License-Identifier: MIT */
/* The net fixture, and a child. The teardown also shows that no zombie is left. */
#ifndef TESTS_OS_PROCESS_FIXTURE_H
#define TESTS_OS_PROCESS_FIXTURE_H

#include "../../net/fixture.h"
#include <errno.h>
#include <fcntl.h>
#include <libasync/process.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPTIONS(...) (&(async_process_options_t){__VA_ARGS__})
#define SHELL(line) ASYNC_ARGUMENTS("sh", "-c", line)
#define PIPED .input = ASYNC_STDIO_PIPE, .output = ASYNC_STDIO_PIPE

static async_process_t child;
static bool without_pidfd;

static inline void close_now(async_close_t close) { assert_int_equal(finish(close), 0); }

static inline void start(const char *const *arguments, const async_process_options_t *options) {
    assert_int_equal(async_process_start(&child, arguments, options), 0);
    if (!without_pidfd) return;
    close_now(async_close(&child.exit_));
    child.exit_ = (async_watch_t){0};
}

static inline void expect_status(async_process_status_t status, int code, int number) {
    assert_int_equal(status.code, code);
    assert_int_equal(status.signal, number);
}

static inline void expect_exit(int code, int number) {
    async_process_wait_t wait = async_process_wait(&child);
    assert_int_equal(finish(wait), 0);
    expect_status(wait.out, code, number);
}

static inline void expect_from(async_stream_t *stream, const char *text) {
    for (char byte; *text; text++) {
        async_read_t read = async_read(stream, &byte, 1);
        assert_int_equal(finish(read), 0);
        assert_int_equal(read.out, 1);
        assert_int_equal(byte, *text);
    }
}

static inline void expect_all_from(async_stream_t *stream, const char *text) {
    char byte;
    expect_from(stream, text);
    async_read_t read = async_read(stream, &byte, 1);
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 0);
}

/* Then it closes the child. */
static inline void expect_output(const char *text) {
    expect_all_from(&child.output.stream, text);
    expect_exit(0, 0);
    close_now(async_close(&child));
}

static inline void expect_no_children(void) {
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

static inline int process_teardown(void **state) {
    close_now(async_close(&child));
    expect_no_children();
    return net_teardown(state);
}

#define PROCESS_TEST(name) cmocka_unit_test_setup_teardown(name, net_setup, process_teardown)

#endif
