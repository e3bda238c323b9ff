/* SPDX-License-Identifier: MIT */
#include <libasync/time.h>

int main(void) {
    async_virtual_clock_t clock;
    async_timers_t timers;
    async_local_t local;
    async_virtual_clock_init(&clock);
    async_timers_init(&timers, &clock.park);
    async_local_init(&local, &timers.park);
    async_sleep_t sleep = async_sleep(ASYNC_SECONDS(60));
    return async_local_block_on(&local, &sleep.future) ||
           async_timers_now(&timers) != ASYNC_SECONDS(60);
}
