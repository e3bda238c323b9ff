/* SPDX-License-Identifier: MIT */
/* `errno` and our codes, and the library's version. */
#include "test.h"
#include <errno.h>
#include <fcntl.h>
#include <libasync/host.h>
#include <string.h>

typedef struct {
    ASYNC_CORO_VOID;
    int reached;
} opener_t;

ASYNC_FN(opener_t) {
    ASYNC_BEGIN;
    ASYNC_TRY_ERRNO(INT64_MAX); /* an offset that no int holds */
    self->reached++;
    ASYNC_TRY_ERRNO(open("no/such/file", O_RDONLY));
    self->reached++;
    ASYNC_END;
}

TEST(a_failed_call_reports_its_errno) {
    opener_t opener = ASYNC_NEW(opener_t);
    assert_int_equal(async_block_on(&opener.future), ASYNC_ENOENT);
    assert_int_equal(opener.reached, 1);
    assert_string_equal(async_strerror(opener.error), "no such file or directory");
}

TEST(numbers_come_back_as_they_went) {
    static const int numbers[] = {0,     ENOENT, EAGAIN,    EPIPE,      ENOSPC,
                                  EXDEV, EBUSY,  ECANCELED, EINPROGRESS};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        assert_int_equal(async_error_to_errno(async_error_from_errno(numbers[i])), numbers[i]);
    assert_string_equal(async_strerror(async_error_from_errno(EXDEV)), strerror(EXDEV));
}

TEST(no_number_is_taken_for_a_drop_or_an_unfinished_future) {
    for (int number = 1; number < 200; number++)
        assert_true(async_error_from_errno(number) < ASYNC_EINPROGRESS);
    assert_int_equal(async_error_from_errno(-1), ASYNC_EINVAL);
    assert_int_equal(async_error_from_errno(INT32_MAX), ASYNC_EINVAL);
}

TEST(every_code_has_a_number) {
    assert_int_equal(async_error_to_errno(ASYNC_ECLOSED), EBADF);
    assert_int_equal(async_error_to_errno(ASYNC_EUSER(3)), EIO);
    for (int code = -1; code > -100; code--) assert_true(async_error_to_errno(code) > 0);
}

TEST(the_library_is_of_the_headers_release) { assert_string_equal(async_version(), ASYNC_VERSION); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_call_reports_its_errno),
        cmocka_unit_test(numbers_come_back_as_they_went),
        cmocka_unit_test(no_number_is_taken_for_a_drop_or_an_unfinished_future),
        cmocka_unit_test(every_code_has_a_number),
        cmocka_unit_test(the_library_is_of_the_headers_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
