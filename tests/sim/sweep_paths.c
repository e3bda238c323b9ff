/* SPDX-License-Identifier: MIT */
/* Paths and directories. The pool's one thread is held until the partner's first turn, and has
 * finished the subject's job after the second. So a job is dropped queued, racing and done. */
#include "sweep.h"
#include <libasync/os.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

static async_blocking_pool_t pool;
static async_blocking_thread_t thread;
static async_blocking_t holder;
static async_directory_t directory;
static atomic_bool may_run;
static char home[32];

static int hold(void *data, const async_blocking_job_t *job) {
    (void)data, (void)job;
    while (!may_run) poll(NULL, 0, 1);
    return 0;
}

static void release(int turn) {
    may_run = true;
    async_blocking_t behind = async_blocking(&pool, hold, NULL);
    if (turn == 1) MUST(await(behind));
}

static void enter_home(void) {
    strcpy(home, "sweep-XXXXXX");
    EXPECT(mkdtemp(home) && chdir(home) == 0);
    MUST(async_blocking_pool_init(&pool, &thread, 1));
    runtime.reactor.blocking_pool_ = &pool;
}

static bool sweep_behind_holder(async_future_t *future) {
    static const async_wake_target_t nobody = {.wake = subject_unpark};
    async_context_t cx = async_context(async_waker(&nobody, 0));
    may_run = false;
    holder = async_blocking(&pool, hold, NULL);
    EXPECT(async_future_poll(&holder.future, &cx) == ASYNC_PENDING);
    bool done = sweep_future(future, release);
    MUST(await(holder));
    return done;
}

/* It fails if anything was left behind. */
static void leave_home(void) {
    MUST(async_blocking_pool_close(&pool, ASYNC_FOREVER));
    EXPECT(chdir("..") == 0 && rmdir(home) == 0);
}

static void make_file(const char *path) { MUST(close(creat(path, 0600))); }

SWEEP(path_stat) {
    enter_home();
    async_path_stat_t future = async_path_stat(".");
    if (sweep_behind_holder(&future.future)) EXPECT(future.out.kind == ASYNC_PATH_DIRECTORY);
    leave_home();
}

SWEEP(path_rename) {
    enter_home();
    make_file("old");
    async_path_change_t future = async_path_rename("old", "new");
    MUST(unlink(sweep_behind_holder(&future.future) ? "new" : "old"));
    leave_home();
}

SWEEP(path_remove) {
    enter_home();
    make_file("file");
    async_path_change_t future = async_path_remove("file");
    if (!sweep_behind_holder(&future.future)) MUST(unlink("file"));
    leave_home();
}

SWEEP(path_make_directory) {
    enter_home();
    async_path_change_t future = async_path_make_directory("new", 0777);
    if (sweep_behind_holder(&future.future)) MUST(rmdir("new"));
    leave_home();
}

SWEEP(path_replace) {
    enter_home();
    make_file("file");
    async_path_change_t future = async_path_replace("file", "new", 3);
    bool done = sweep_behind_holder(&future.future);
    struct stat status;
    EXPECT(stat("file", &status) == 0 && status.st_size == (done ? 3 : 0));
    MUST(unlink("file"));
    leave_home();
}

SWEEP(directory_open) {
    enter_home();
    async_directory_open_t future = async_directory_open(&directory, ".");
    bool done = sweep_behind_holder(&future.future);
    async_directory_next_t next = async_directory_next(&directory);
    EXPECT(await(next) == (done ? 0 : ASYNC_ECLOSED));
    close_and_wait(async_close(&directory));
    leave_home();
}

/* The subject is the first call that needs another batch. A second entry of a name fails to be
 * removed, and a lost one is left behind. */
SWEEP(directory_next) {
    enter_home();
    for (int i = 0; i < 40; i++) {
        char name[256];
        (void)snprintf(name, sizeof name, "%0250d", i);
        make_file(name);
    }
    async_directory_open_t open = async_directory_open(&directory, ".");
    MUST(await(open));
    for (bool swept = false;;) {
        async_directory_next_t next = async_directory_next(&directory);
        if (!swept && directory.taken_ == directory.filled_) {
            EXPECT(!directory.ended_);
            swept = true;
            if (!sweep_behind_holder(&next.future)) continue;
        } else {
            MUST(await(next));
        }
        if (!next.out.name) break;
        MUST(unlink(next.out.name));
    }
    close_and_wait(async_close(&directory));
    leave_home();
}
