/* SPDX-License-Identifier: MIT */
/* Writes of more than one system call takes. */
#include "file_fixture.h"
#include <sys/mman.h>

TEST(three_gibibytes_are_counted_truly) {
    const size_t size = (size_t)3 << 30;
    void *untouched = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (untouched == MAP_FAILED) {
        print_message("there is no room to map 3 GiB\n");
        skip();
    }
    open_file("/dev/null", WRITE);
    expect(0, async_write(&file.stream, untouched, size));
    assert_in_range(ASYNC_AS(op, async_write_t).out, 1, INT32_MAX);
    expect_out(size, async_write_all(&file.stream, untouched, size));
    expect_out(size, async_file_write_at(&file, untouched, size, 0));
    munmap(untouched, size);
}

int main(void) {
    const struct CMUnitTest tests[] = {FILE_TEST(three_gibibytes_are_counted_truly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
