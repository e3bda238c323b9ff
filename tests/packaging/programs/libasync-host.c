/* SPDX-License-Identifier: MIT */
#include <libasync/host.h>

int main(void) {
    async_sleep_t sleep = async_sleep(ASYNC_MS(1));
    return async_block_on(&sleep.future) != 0;
}
