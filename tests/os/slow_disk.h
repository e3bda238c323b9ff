/* SPDX-License-Identifier: MIT */
/* A pool of one thread that a test can hold up, as a slow disk would. */
#ifndef TESTS_OS_SLOW_DISK_H
#define TESTS_OS_SLOW_DISK_H

#include "test.h"
#include <libasync/os.h>
#include <stdatomic.h>

static struct {
    async_blocking_pool_t pool;
    async_blocking_thread_t thread;
    async_host_park_t park;
    async_blocking_t stall;
    atomic_bool stalled;
} disk;

static inline int disk_wait(void *data, const async_blocking_job_t *job) {
    (void)data, (void)job;
    while (disk.stalled) (void)async_park_wait(&disk.park.park, ASYNC_FOREVER);
    return 0;
}

static inline void disk_open(void) {
    assert_int_equal(async_blocking_pool_init(&disk.pool, &disk.thread, 1), 0);
    assert_int_equal(async_host_park_init(&disk.park), 0);
}

/* No later job begins until disk_resume(). */
static inline void disk_stall(void) {
    async_context_t cx = async_context(async_waker_noop());
    disk.stalled = true;
    disk.stall = async_blocking(&disk.pool, disk_wait, NULL);
    assert_pending(disk.stall, &cx);
}

/* Returns once every job so far has its result. */
static inline void disk_resume(void) {
    bool stalled = atomic_exchange(&disk.stalled, false);
    async_park_unpark(&disk.park.park);
    if (stalled) assert_int_equal(async_block_on(&disk.stall.future), 0);
    async_blocking_t last = async_blocking(&disk.pool, disk_wait, NULL);
    assert_int_equal(async_block_on(&last.future), 0);
}

static inline void disk_close(void) {
    if (disk.stalled) disk_resume();
    assert_int_equal(async_blocking_pool_close(&disk.pool, ASYNC_FOREVER), 0);
    async_host_park_close(&disk.park);
}

#endif
