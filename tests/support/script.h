/* SPDX-License-Identifier: MIT */
/* A leaf future that does what the test tells it to, and records what is done to it.
 *
 *     script_t script = {.slow_drop = true};
 *     scripted_t leaf = scripted(&script);
 *     assert_pending(leaf, cx);
 *     assert_drop_pending(leaf, cx);
 *     script_release(&script);
 *     assert_dropped(leaf, cx, ASYNC_ECANCELED);
 */
#ifndef TESTS_SCRIPT_H
#define TESTS_SCRIPT_H

#include "test.h"

/* Valid when zeroed: never Ready, and dropped at once. For one thread, and one future at a time. */
typedef struct {
    bool ready;     /* a poll is Ready with `error` and `value` */
    bool slow_drop; /* a drop is Pending until script_release() */
    bool late;      /* a drop comes too late, and ends with `error` and `value` */
    int error, value;
    int polls;
    int drops; /* those that have ended */
    async_waker_slot_t slot;
} script_t;

typedef struct {
    ASYNC_FUTURE(int);
    script_t *script;
} scripted_t;

ASYNC__MUST_USE scripted_t scripted(script_t *script);

/* These three wake the future: to be Ready with `value`, with `error`, or to end a slow drop. */
void script_succeed(script_t *script, int value);
void script_fail(script_t *script, int error);
void script_release(script_t *script);

/* The future was dropped exactly once, and left no waker behind. */
#define assert_script_dropped(script)                              \
    do {                                                           \
        assert_int_equal((script).drops, 1);                       \
        assert_false(async_waker_slot_is_waiting(&(script).slot)); \
    } while (0)

#endif
