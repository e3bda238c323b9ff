/* SPDX-License-Identifier: MIT */
#include <libasync/net.h>

int main(void) {
    async_runtime_t runtime;
    async_udp_t udp;
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    if (async_runtime_init(&runtime, NULL) || async_udp_bind(&udp, &runtime.reactor, address, NULL))
        return 1;
    async_close_t close = async_udp_close(&udp);
    return async_runtime_block_on(&runtime, &close.future) ||
           async_runtime_close(&runtime, ASYNC_FOREVER);
}
