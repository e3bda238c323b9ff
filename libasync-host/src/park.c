/* SPDX-License-Identifier: MIT */
#include "parker.h"

static uint32_t *state_of(async_park_t *park) {
    return &ASYNC_CONTAINER_OF(park, async_host_park_t, park)->state_;
}

static int64_t host_now(async_park_t *park) {
    (void)park;
    return async_host_now();
}

static int host_park(async_park_t *park, int64_t timeout_ns) {
    return timeout_ns > 0 ? parker_park(state_of(park), timeout_ns) : 0;
}

static void host_unpark(async_park_t *park) {
    uint32_t *state = state_of(park);
    if (parker_unpark(state)) async__address_wake((uintptr_t)state);
}

static const async_park_ops_t host_ops = {host_now, host_park, host_unpark};

int async_host_park_init(async_host_park_t *park) {
    *park = (async_host_park_t){.park = {.ops = &host_ops}, .state_ = PARKER_IDLE};
    return 0;
}

void async_host_park_close(async_host_park_t *park) {
    if (async__load(&park->state_, RELAXED) == PARKER_ASLEEP)
        ASYNC_PANIC("closing a park that a thread sleeps in: close its executor first");
    park->park.ops = NULL;
}
