/* SPDX-License-Identifier: MIT */
/* A runtime on slow_disk.h's pool, a file, and a name for it in the current directory. */
#ifndef TESTS_OS_FILE_FIXTURE_H
#define TESTS_OS_FILE_FIXTURE_H

#include "slow_disk.h"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { READ = ASYNC_FILE_READ, WRITE = ASYNC_FILE_WRITE, CREATE = ASYNC_FILE_CREATE };

static async_runtime_t runtime;
static async_file_t file;
static async_any_t op;
static char path[64];
static int descriptors_before;

/* For polling by hand. Nothing is woken: disk_resume() says when to look again. */
static inline async_context_t *hand(void) {
    static async_context_t cx;
    cx = async_context(async_waker_noop());
    cx.reactor = &runtime.reactor;
    return &cx;
}

#define finish(slot) async_runtime_block_on(&runtime, &(slot).future)

/* Runs a new future in `op`, which must end with `code`. */
#define expect(code, ...)                   \
    do {                                    \
        ASYNC_PUT(op, __VA_ARGS__);         \
        assert_int_equal(finish(op), code); \
    } while (0)

#define expect_out(value, ...)                                                  \
    do {                                                                        \
        expect(0, __VA_ARGS__);                                                 \
        assert_int_equal(((__typeof__(__VA_ARGS__) *)(void *)&op)->out, value); \
    } while (0)

static inline void open_file(const char *name, unsigned flags) {
    expect(0, async_file_open(&file, name, flags, 0666));
}

static inline void expect_read(const char *text) {
    char got[64] = "";
    expect_out(strlen(text), async_read(&file.stream, got, *text ? strlen(text) : 1));
    assert_string_equal(got, text);
}

/* These two go by the C library. */
static inline void put_contents(const char *text) {
    FILE *plain = fopen(path, "wb");
    assert_non_null(plain);
    assert_true(fputs(text, plain) >= 0);
    assert_int_equal(fclose(plain), 0);
}

static inline void expect_contents(const char *text) {
    char got[64] = "";
    int fd = open(path, O_RDONLY);
    assert_int_equal(read(fd, got, sizeof got - 1), strlen(text));
    close(fd);
    assert_string_equal(got, text);
}

static inline int open_descriptors(void) {
    int count = 0;
#ifndef _WIN32
    for (int fd = 0; fd < 64; fd++) count += fcntl(fd, F_GETFD) != -1;
#endif
    return count;
}

static inline int file_setup(void **state) {
    (void)state;
    descriptors_before = open_descriptors();
    (void)snprintf(path, sizeof path, "file-test-%d", (int)getpid());
    (void)remove(path);
    disk_open();
    int error = async_runtime_init(
        &runtime,
        &(async_runtime_options_t){.reactor.backend = getenv("ASYNC_TEST_BACKEND"),
                                   .reactor.one_thread = !!getenv("ASYNC_TEST_ONE_THREAD"),
                                   .blocking_pool = &disk.pool});
    if (error == ASYNC_EACCES || error == ASYNC_ENOTSUP) {
        print_message("the system refuses this back end: %s\n", async_strerror(error));
        exit(77); /* NOLINT(concurrency-mt-unsafe): Meson's code for a skip */
    }
    return error;
}

static inline int file_teardown(void **state) {
    (void)state;
    if (disk.stalled) disk_resume();
    expect(0, async_close(&file));
    assert_int_equal(async_runtime_close(&runtime, ASYNC_FOREVER), 0);
    disk_close();
    (void)remove(path);
    assert_int_equal(open_descriptors(), descriptors_before);
    return 0;
}

#define FILE_TEST(name) cmocka_unit_test_setup_teardown(name, file_setup, file_teardown)

#endif
