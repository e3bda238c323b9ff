/* SPDX-License-Identifier: MIT */
/* The file that is sent. */
#include "server.h"
#include <stdio.h>
#include <unistd.h>

const char *bench_file_bytes(void) {
    static unsigned char bytes[BENCH_FILE_SIZE];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (unsigned char)bench_random(&seed, 256);
    return (const char *)bytes;
}

int bench_file(void) {
    FILE *file = tmpfile();
    BENCH_CHECK(file != NULL);
    int fd = dup(fileno(file));
    BENCH_CHECK(fd >= 0 && fclose(file) == 0);
    BENCH_CHECK(write(fd, bench_file_bytes(), BENCH_FILE_SIZE) == BENCH_FILE_SIZE);
    return fd;
}
