/* SPDX-License-Identifier: MIT */
#include "sweep.h"
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

static async_process_t child;

static void start_cat(bool own_group) {
    async_process_options_t options = {
        .input = ASYNC_STDIO_PIPE, .output = ASYNC_STDIO_PIPE, .own_group = own_group};
    MUST(async_process_start(&child, ASYNC_ARGUMENTS("cat"), &options));
}

static bool has_no_children(void) { return waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD; }

static void interrupt(int turn) {
    if (turn == 1) MUST(async_process_signal(&child, SIGUSR1));
}

static void sweep_wait(void) {
    async_process_wait_t future = async_process_wait(&child), again = future;
    if (sweep(future, interrupt)) EXPECT(future.out.signal == SIGUSR1);
    EXPECT(await(again) == 0 && again.out.signal == SIGUSR1);
    close_and_wait(async_close(&child));
    EXPECT(has_no_children());
}

SWEEP(process_wait) {
    start_cat(false);
    sweep_wait();
}

SWEEP(process_wait_with_nothing_to_watch) {
    start_cat(false);
    close_and_wait(async_close(&child.exit_));
    child.exit_ = (async_watch_t){0};
    sweep_wait();
}

SWEEP(process_close_under_a_waiter_and_a_reader) {
    char byte;
    async_task_t tasks[2];
    start_cat(true);
    async_process_wait_t wait = async_process_wait(&child);
    async_read_t read = async_read(&child.stream, &byte, 1);
    async_yield_t yield = async_yield();
    start(&tasks[0], &wait.future);
    start(&tasks[1], &read.future);
    MUST(await(yield));
    async_close_t future = async_close(&child);
    EXPECT(sweep(future, NULL) && wait.error == ASYNC_ECLOSED && has_no_children());
    EXPECT(read.error == ASYNC_ECLOSED || (read.error == 0 && read.out == 0));
}

SWEEP(process_half_close) {
    start_cat(false);
    async_write_all_t write = async_write_all(&child.stream, "a", 1);
    async_shutdown_t future = async_shutdown(&child.stream), again = future;
    async_process_wait_t wait = async_process_wait(&child);
    MUST(await(write));
    if (!sweep(future, NULL)) MUST(await(again));
    EXPECT(await(wait) == 0 && wait.out.code == 0);
    close_and_wait(async_close(&child));
}

SWEEP(process_run) {
    char output[5];
    start_cat(true);
    async_process_io_t io = {.input = {"hello", 5}, .output = output, .output_size = sizeof output};
    async_process_run_t future = async_process_run(&child, &io);
    if (sweep(future, NULL)) EXPECT(future.out.code == 0 && future.output_size == 5);
    EXPECT(memcmp(output, "hello", future.output_size) == 0);
    EXPECT(async_process_id(&child) == 0 && has_no_children());
}
