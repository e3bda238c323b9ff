/* SPDX-License-Identifier: MIT */
/* Files. Each subject waits behind a stalled disk, which the partner resumes. */
#include "../os/slow_disk.h"
#include "sweep.h"
#include <unistd.h>

static async_file_t file;
static char path[32], got[8];

static void resume(int turn) {
    if (turn == 0) disk_resume();
}

static void prepare(void) {
    disk_open();
    runtime.reactor.blocking_pool_ = &disk.pool;
    strcpy(path, "sweep-file-XXXXXX"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    int fd = mkstemp(path);
    EXPECT(pwrite(fd, "abcd", 4, 0) == 4);
    MUST(async_file_adopt(&file, fd));
}

static bool sweep_stalled(async_future_t *future) {
    disk_stall();
    return sweep_future(future, resume);
}

/* Checks what the file holds from its position on, and closes it. */
static void conclude(const char *rest) {
    char text[8] = "";
    async_read_t read = async_read(&file.stream, text, sizeof text - 1);
    MUST(await(read));
    EXPECT(strcmp(text, rest) == 0);
    close_and_wait(async_close(&file));
    MUST(unlink(path));
    disk_close();
}

static void reopen(void) {
    async_file_open_t open = async_file_open(&file, path, ASYNC_FILE_READ, 0);
    MUST(await(open));
}

SWEEP(file_open) {
    prepare();
    close_and_wait(async_close(&file));
    async_file_open_t open =
        async_file_open(&file, path, ASYNC_FILE_WRITE | ASYNC_FILE_TRUNCATE, 0);
    bool opened = sweep_stalled(&open.future);
    EXPECT(opened == (async_file_descriptor(&file) != -1));
    close_and_wait(async_close(&file));
    reopen();
    conclude(opened ? "" : "abcd");
}

SWEEP(file_close) {
    prepare();
    async_close_t close = async_close(&file);
    EXPECT(sweep_stalled(&close.future));
    EXPECT(async_file_descriptor(&file) == -1);
    reopen();
    conclude("abcd");
}

SWEEP(file_read) {
    prepare();
    async_read_t read = async_read(&file.stream, got, 2);
    conclude(sweep_stalled(&read.future) ? "cd" : "abcd");
}

SWEEP(file_write) {
    prepare();
    async_write_all_t write = async_write_all(&file.stream, "XY", 2);
    bool done = sweep_stalled(&write.future);
    EXPECT(write.out == (done ? 2 : 0));
    conclude(done ? "cd" : "abcd");
}

SWEEP(file_read_at) {
    prepare();
    async_file_read_at_t read = async_file_read_at(&file, got, sizeof got, 1);
    bool done = sweep_stalled(&read.future);
    EXPECT(read.out == (done ? 3 : 0) && memcmp(got, "bcd", read.out) == 0);
    conclude("abcd");
}

SWEEP(file_write_at) {
    prepare();
    async_file_write_at_t write = async_file_write_at(&file, "XY", 2, 1);
    bool done = sweep_stalled(&write.future);
    EXPECT(write.out == (done ? 2 : 0));
    conclude(done ? "aXYd" : "abcd");
}

SWEEP(file_seek) {
    prepare();
    async_file_seek_t seek = async_file_seek(&file, -1, ASYNC_SEEK_END);
    conclude(sweep_stalled(&seek.future) ? "d" : "abcd");
}

SWEEP(file_size) {
    prepare();
    async_file_size_t size = async_file_size(&file);
    if (sweep_stalled(&size.future)) EXPECT(size.out == 4);
    conclude("abcd");
}

SWEEP(file_truncate) {
    prepare();
    async_file_truncate_t cut = async_file_truncate(&file, 2);
    conclude(sweep_stalled(&cut.future) ? "ab" : "abcd");
}

SWEEP(file_sync) {
    prepare();
    async_file_sync_t syncing = async_file_sync(&file);
    (void)sweep_stalled(&syncing.future);
    conclude("abcd");
}
