/* SPDX-License-Identifier: MIT */
#include <libasync/core.h>

int main(void) {
    async_ready_t ready = async_ready(ASYNC_EBUSY);
    async_context_t cx = async_context_noop();
    return async_future_poll(&ready.future, &cx) != ASYNC_READY || ready.error != ASYNC_EBUSY;
}
