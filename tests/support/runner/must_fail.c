/* SPDX-License-Identifier: MIT */
/* A failed assertion gets out through the emulator, as the program's exit status. */
#include "cmocka.h"

static void fails_on_purpose(void **state) { assert_non_null(*state); }

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(fails_on_purpose)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
