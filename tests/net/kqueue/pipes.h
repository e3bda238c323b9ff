/* SPDX-License-Identifier: MIT */
/* What the tests of pipes over the double share. */
#ifndef TESTS_KQUEUE_PIPES_H
#define TESTS_KQUEUE_PIPES_H

#include "fixture.h"
#include <unistd.h>

static inline void close_pipe(async_pipe_t *pipe) {
    async_close_t closing = async_pipe_close(pipe);
    assert_int_equal(finish(closing), 0);
}

/* Blocks a write to `writer` on a full pipe, and shows that closing `reader` fails it. */
static inline void expect_blocked_write_to_fail(async_pipe_t *writer, int reader) {
    static const char bytes[1 << 16];
    while (write((int)async_pipe_descriptor(writer), bytes, sizeof bytes) > 0) {
    }
    async_write_t blocked = async_write(&writer->stream, "x", 1);
    assert_pending(blocked, hand);
    assert_int_equal(async_park_wait(&net_timers->park, 0), 0);
    assert_pending(blocked, hand);
    int wakes = spy.wakes;
    assert_int_equal(close(reader), 0);
    await_wake(wakes);
    assert_ready(blocked, hand, ASYNC_EPIPE);
    close_pipe(writer);
}

#endif
