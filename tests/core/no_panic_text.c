/* SPDX-License-Identifier: MIT */
/* A file without panic texts, on libraries that have them. tests/packaging/fetch has the reverse.
 */
#define ASYNC_NO_PANIC_TEXT
#include "panic.h"

typedef struct {
    ASYNC_CORO(int);
} unnamed_t;

enum { YIELD_LINE = __LINE__ + 3, END_LINE = YIELD_LINE + 1 };
ASYNC_FN(unnamed_t) {
    ASYNC_BEGIN;
    ASYNC_YIELD;
    ASYNC_END;
}

TEST(a_panic_keeps_only_its_line) {
    static unnamed_t unnamed;
    async_context_t cx = async_context_noop();
    unnamed = ASYNC_NEW(unnamed_t);
    assert_int_equal(async_future_poll(&unnamed.future, &cx), ASYNC_PENDING);
    assert_panics("?", async_future_poll(&unnamed.future, &cx));
    assert_panicked_in("?");
    assert_panicked_on(END_LINE);
}

static void check_line(void *lines, const char *line) {
    static const char expected[] = {
        ' ', ' ', '?', ' ', 'a', 't', ' ', '?', ':', '0' + YIELD_LINE / 10, '0' + YIELD_LINE % 10,
        '\0'};
    assert_string_equal(line, expected);
    ++*(int *)lines;
}

TEST(a_dump_keeps_the_line_of_an_await) {
    int lines = 0;
    async_context_t cx = async_context_noop();
    unnamed_t unnamed = ASYNC_NEW(unnamed_t);
    assert_int_equal(async_future_poll(&unnamed.future, &cx), ASYNC_PENDING);
    async_future_dump(&unnamed.future, &(async_writer_t){check_line, &lines});
    assert_int_equal(lines, 1);
}

TEST(an_any_slot_is_read_whether_its_future_has_a_name_or_not) {
    static async_any_t empty, ours, theirs;
    ASYNC_PUT(ours, ASYNC_NEW(unnamed_t, .out = 7));
    ASYNC_PUT(theirs, async_pending());
    assert_int_equal(ASYNC_AS(ours, unnamed_t).out, 7);
    assert_int_equal(ASYNC_AS(theirs, async_pending_t).error, ASYNC_EINPROGRESS);
    assert_panics("another type", ASYNC_AS(empty, unnamed_t).out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_panic_keeps_only_its_line),
        cmocka_unit_test(a_dump_keeps_the_line_of_an_await),
        cmocka_unit_test(an_any_slot_is_read_whether_its_future_has_a_name_or_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
