/* SPDX-License-Identifier: MIT */
#include <libasync/sim.h>

int main(void) {
    static async_sim_t sim;
    async_sleep_t sleep = async_sleep(ASYNC_SECONDS(60));
    async_sim_init(&sim, NULL);
    return async_sim_block_on(&sim, &sleep.future) || async_sim_finish(&sim);
}
