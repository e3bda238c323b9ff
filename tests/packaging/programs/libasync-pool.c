/* SPDX-License-Identifier: MIT */
#include <libasync/pool.h>

int main(void) {
    static async_pool_worker_t workers[2];
    static async_pool_t pool;
    async_sleep_t sleep = async_sleep(ASYNC_MS(1));
    return async_pool_init(&pool, workers, 2, NULL) || async_pool_block_on(&pool, &sleep.future) ||
           async_pool_close(&pool, ASYNC_FOREVER);
}
