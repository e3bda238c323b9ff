/* SPDX-License-Identifier: MIT */
/* Paths and directories. Each test runs in an empty directory, and must leave it empty. */
#include "test.h"
#include <libasync/os.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <libasync/errno.h>
#include <sys/resource.h>
#endif

static async_runtime_t runtime;
static async_blocking_pool_t pool;
static async_blocking_thread_t threads[2];
static async_directory_t directory;
static char home[64];
static spy_t spy;

static int await_future(async_future_t *future) { return async_runtime_block_on(&runtime, future); }

#define expect(code, call)                                     \
    do {                                                       \
        __typeof__(call) future_ = call;                       \
        assert_int_equal(await_future(&future_.future), code); \
    } while (0)

static int enter_home(void **state) {
    (void)state;
    async_runtime_options_t options = {.blocking_pool = &pool};
    assert_int_equal(async_blocking_pool_init(&pool, threads, COUNT_OF(threads)), 0);
    assert_int_equal(async_runtime_init(&runtime, &options), 0);
    spy_init(&spy);
    spy.cx.reactor = &runtime.reactor;
    (void)snprintf(home, sizeof home, "paths-%ld-%ld", (long)getpid(), (long)time(NULL));
    expect(0, async_path_make_directory(home, 0777));
    return chdir(home);
}

static int leave_home(void **state) {
    (void)state;
    assert_int_equal(chdir(".."), 0);
    expect(0, async_path_remove(home));
    assert_int_equal(spy.clones, 0);
    assert_int_equal(async_runtime_close(&runtime, ASYNC_FOREVER), 0);
    return async_blocking_pool_close(&pool, ASYNC_FOREVER);
}

static void put(const char *path, const char *text) {
    expect(0, async_path_replace(path, text, strlen(text)));
}

static void discard(const char *path) { expect(0, async_path_remove(path)); }

static void expect_text(const char *path, const char *text) {
    char found[64] = "";
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(found, 1, sizeof found - 1, file), strlen(text));
    assert_int_equal(fclose(file), 0);
    assert_string_equal(found, text);
}

static async_stat_t look(const char *path) {
    async_path_stat_t future = async_path_stat(path);
    assert_int_equal(await_future(&future.future), 0);
    return future.out;
}

static async_directory_entry_t next_entry(void) {
    async_directory_next_t next = async_directory_next(&directory);
    assert_int_equal(await_future(&next.future), 0);
    return next.out;
}

static void expect_only(const char *path, const char *name, async_path_kind_t kind) {
    expect(0, async_directory_open(&directory, path));
    async_directory_entry_t entry = next_entry();
    assert_non_null(entry.name);
    assert_string_equal(entry.name, name);
    assert_int_equal(entry.kind, kind);
    assert_null(next_entry().name);
    assert_null(next_entry().name);
    expect(0, async_close(&directory));
}

TEST(stat_gives_kind_size_and_time) {
    put("file", "hello");
    async_stat_t found = look("file");
    struct stat plain;
    assert_int_equal(stat("file", &plain), 0);
    assert_int_equal(found.kind, ASYNC_PATH_FILE);
    assert_int_equal(found.size, 5);
    assert_int_equal(found.modified_ns / ASYNC_SECONDS(1), plain.st_mtime);
    assert_int_equal(found.permissions & 0700, 0600);
    assert_int_equal(look(".").kind, ASYNC_PATH_DIRECTORY);
    discard("file");
}

TEST(errors_name_their_cause) {
    put("file", "kept");
    expect(0, async_path_make_directory("empty", 0777));
    expect(0, async_path_make_directory("full", 0));
    assert_int_equal(look("full").permissions, look("empty").permissions);
    put("full/inner", "");
    static const struct {
        const char *path;
        int error;
    } bad[] = {{"", ASYNC_ENOENT},
               {"absent/name", ASYNC_ENOENT},
               {"file/name", ASYNC_ENOTDIR},
               {NULL, ASYNC_EINVAL}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        expect(bad[i].error, async_path_stat(bad[i].path));
        expect(bad[i].error, async_path_remove(bad[i].path));
        expect(bad[i].error, async_path_rename(bad[i].path, "other"));
        expect(bad[i].error, async_path_rename("file", bad[i].path));
        expect(bad[i].error, async_path_make_directory(bad[i].path, 0777));
        expect(bad[i].error, async_path_replace(bad[i].path, "x", 1));
        expect(bad[i].error, async_directory_open(&directory, bad[i].path));
    }
    expect(ASYNC_ENOENT, async_path_stat("absent"));
    expect(ASYNC_EEXIST, async_path_make_directory("file", 0777));
    expect(ASYNC_EEXIST, async_path_make_directory("empty", 0777));
    expect(ASYNC_EINVAL, async_path_make_directory("other", 010000));
    expect(ASYNC_ENOTEMPTY, async_path_remove("full"));
    expect(ASYNC_ENOTEMPTY, async_path_rename("empty", "full"));
    expect(ASYNC_EISDIR, async_path_rename("file", "empty"));
    expect(ASYNC_ENOTDIR, async_path_rename("empty", "file"));
    expect(ASYNC_EISDIR, async_path_replace("empty", "x", 1));
    expect(ASYNC_EINVAL, async_path_replace("file", NULL, 1));
    expect(ASYNC_ENOTDIR, async_directory_open(&directory, "file"));
    expect(ASYNC_ECLOSED, async_directory_next(&directory));
    expect_text("file", "kept");
    discard("full/inner"), discard("full"), discard("empty"), discard("file");
}

TEST(without_a_pool_nothing_is_done) {
    spy.cx.reactor = NULL;
    async_path_change_t make = async_path_make_directory("new", 0777);
    async_directory_open_t open = async_directory_open(&directory, ".");
    assert_ready(make, &spy.cx, ASYNC_ENOPOOL);
    assert_ready(open, &spy.cx, ASYNC_ENOPOOL);
    expect(0, async_close(&directory));
}

TEST(rename_takes_the_place_of_a_file_or_an_empty_directory) {
    put("a", "first"), put("b", "second");
    expect(0, async_path_rename("a", "b"));
    expect(0, async_path_rename("b", "b"));
    expect_text("b", "first");
    expect(0, async_path_make_directory("c", 0777));
    expect(0, async_path_make_directory("d", 0777));
    expect(0, async_path_rename("b", "c/b"));
    expect(0, async_path_rename("c", "d"));
    expect_only(".", "d", ASYNC_PATH_DIRECTORY);
    expect_only("d/", "b", ASYNC_PATH_FILE);
    discard("d/b"), discard("d");
}

TEST(replace_writes_any_size) {
    static char large[(3 << 20) + 1], back[sizeof large];
    for (size_t i = 0; i < sizeof large; i++) large[i] = (char)(i % 251);
    expect(0, async_path_replace("file", large, sizeof large));
    FILE *file = fopen("file", "rb");
    assert_non_null(file);
    assert_int_equal(fread(back, 1, sizeof back, file), sizeof back);
    assert_int_equal(fclose(file), 0);
    assert_memory_equal(back, large, sizeof large);
    expect(0, async_path_replace("file", NULL, 0));
    assert_int_equal(look("file").size, 0);
    discard("file");
}

TEST(a_read_only_file_stays_so_and_can_be_removed) {
    put("file", "old");
    assert_int_equal(chmod("file", 0444), 0);
    put("file", "new");
    expect_text("file", "new");
    assert_int_equal(look("file").permissions, 0444);
    discard("file");
}

TEST(names_may_be_long_or_not_ascii) {
    char longest[257] = "";
    memset(longest, 'n', 255);
    const char *names[] = {"caf\xc3\xa9 \xe6\x97\xa5\xe6\x9c\xac", longest};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        put(names[i], "old"), put(names[i], "newer");
        assert_int_equal(look(names[i]).size, 5);
        expect_only(".", names[i], ASYNC_PATH_FILE);
        discard(names[i]);
    }
    longest[255] = 'n';
    async_path_change_t too_long = async_path_replace(longest, "x", 1);
    assert_int_not_equal(await_future(&too_long.future), 0);
}

enum { ENTRIES = 300 };

static const char *numbered(int number) {
    static char name[64];
    (void)snprintf(name, sizeof name, "%060d", number);
    return name;
}

static void make_entries(void) {
    for (int i = 0; i < ENTRIES; i++) expect(0, async_path_make_directory(numbered(i), 0777));
}

TEST(a_listing_gives_each_entry_once_in_few_jobs) {
    make_entries();
    int seen[ENTRIES] = {0}, jobs = 0;
    expect(0, async_directory_open(&directory, "."));
    for (;;) {
        async_directory_next_t next = async_directory_next(&directory);
        spy.cx.budget = 2;
        jobs += async_future_poll(&next.future, &spy.cx) == ASYNC_PENDING;
        assert_int_equal(await_future(&next.future), 0);
        if (!next.out.name) break;
        seen[strtol(next.out.name, NULL, 10)]++;
        discard(next.out.name);
    }
    expect(0, async_close(&directory));
    for (int i = 0; i < ENTRIES; i++) assert_int_equal(seen[i], 1);
    assert_int_equal(jobs, 2);
}

TEST(a_close_waits_for_the_operation_and_fails_it) {
    async_directory_open_t open = async_directory_open(&directory, ".");
    async_close_t close = async_close(&directory);
    assert_pending(open, &spy.cx);
    expect(ASYNC_EBUSY, async_directory_next(&directory));
    assert_pending(close, &spy.cx);
    expect(ASYNC_EBUSY, async_close(&directory));
    expect(ASYNC_ECLOSED, async_directory_next(&directory));
    assert_int_equal(await_future(&open.future), ASYNC_ECLOSED);
    assert_ready(close, &spy.cx, 0);
    expect(0, async_directory_open(&directory, "."));
    expect(ASYNC_EBUSY, async_directory_open(&directory, "."));
    assert_null(next_entry().name);
    expect(0, async_close(&directory));
    expect(0, async_close(&directory));
}

#ifndef _WIN32
TEST(replace_keeps_permissions_and_a_reader_keeps_the_old_file) {
    mode_t mask = umask(027);
    put("file", "old");
    assert_int_equal(look("file").permissions, 0640);
    bool gave_away = chown("file", 1234, 5678) == 0;
    assert_int_equal(chmod("file", 04757), 0);
    int reader = open("file", O_RDONLY | O_CLOEXEC);
    put("file", "newer");
    umask(mask);
    struct stat status;
    assert_int_equal(stat("file", &status), 0);
    assert_int_equal(status.st_mode & 07777, 04757);
    assert_int_equal(status.st_uid, gave_away ? 1234 : geteuid());
    if (gave_away) assert_int_equal(status.st_gid, 5678);
    char text[8] = "";
    assert_int_equal(read(reader, text, sizeof text), 3);
    assert_string_equal(text, "old");
    close(reader);
    discard("file");
}

TEST(replace_goes_through_links_and_remove_does_not) {
    expect(0, async_path_make_directory("inner", 0777));
    assert_int_equal(symlink("inner/second", "first"), 0);
    assert_int_equal(symlink("../file", "inner/second"), 0);
    expect(ASYNC_ENOENT, async_path_stat("first"));
    put("first", "made"), put("first", "replaced");
    expect_text("file", "replaced");
    assert_int_equal(look("first").kind, ASYNC_PATH_FILE);
    expect_only("inner", "second", ASYNC_PATH_LINK);
    discard("first"), discard("inner/second"), discard("inner"), discard("file");

    assert_int_equal(symlink("loop", "loop"), 0);
    expect(async_error_from_errno(ELOOP), async_path_replace("loop", "x", 1));
    discard("loop");
}

TEST(replace_leaves_a_pipe_alone) {
    assert_int_equal(mkfifo("pipe", 0600), 0);
    expect(ASYNC_EINVAL, async_path_replace("pipe", "x", 1));
    expect_only(".", "pipe", ASYNC_PATH_OTHER);
    discard("pipe");
}

TEST(a_failed_write_leaves_the_old_file_and_nothing_else) {
    put("file", "old");
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, limit.rlim_max}), 0);
    async_path_change_t replace = async_path_replace("file", "too long", 8);
    int error = await_future(&replace.future);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(error, async_error_from_errno(EFBIG));
    expect_text("file", "old");
    expect_only(".", "file", ASYNC_PATH_FILE);
    discard("file");
}
#endif

#define PATH_TEST(name) cmocka_unit_test_setup_teardown(name, enter_home, leave_home)

int main(void) {
    const struct CMUnitTest tests[] = {
        PATH_TEST(stat_gives_kind_size_and_time),
        PATH_TEST(errors_name_their_cause),
        PATH_TEST(without_a_pool_nothing_is_done),
        PATH_TEST(rename_takes_the_place_of_a_file_or_an_empty_directory),
        PATH_TEST(replace_writes_any_size),
        PATH_TEST(a_read_only_file_stays_so_and_can_be_removed),
        PATH_TEST(names_may_be_long_or_not_ascii),
        PATH_TEST(a_listing_gives_each_entry_once_in_few_jobs),
        PATH_TEST(a_close_waits_for_the_operation_and_fails_it),
#ifndef _WIN32
        PATH_TEST(replace_keeps_permissions_and_a_reader_keeps_the_old_file),
        PATH_TEST(replace_goes_through_links_and_remove_does_not),
        PATH_TEST(replace_leaves_a_pipe_alone),
        PATH_TEST(a_failed_write_leaves_the_old_file_and_nothing_else),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
