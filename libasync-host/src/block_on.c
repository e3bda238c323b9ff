/* SPDX-License-Identifier: MIT */
#include <libasync/host.h>
#include <libasync/internal/port.h>

int async_block_on(async_future_t *future) {
    async_host_park_t host;
    async_timers_t timers;
    async_local_t local;
    if (async__current_get()) return ASYNC_EDEADLK;
    int error = async_host_park_init(&host);
    if (error) return error;
    async_timers_init(&timers, &host.park);
    async_timers_batch_clock_reads(&timers);
    async_local_init(&local, &timers.park);

    error = async_local_block_on(&local, future);
    /* The executor is on this stack, so returning with tasks still on it is not an option. */
    if (async_local_close(&local, ASYNC_FOREVER) != 0)
        ASYNC_PANIC("block_on cannot wait for its tasks' drops: allow the thread to sleep");
    async_host_park_close(&host);
    return error;
}
