/* SPDX-License-Identifier: MIT */
#include <libasync/error.h>
#include <libasync/internal/dump.h>
#include <libasync/internal/port.h>
#include <libasync/virtual_clock.h>

static async_virtual_clock_t *clock_of(async_park_t *park) {
    return ASYNC_CONTAINER_OF(park, async_virtual_clock_t, park);
}

void async_virtual_clock_advance(async_virtual_clock_t *clock, int64_t duration_ns) {
    if (duration_ns <= 0) return;
    async__lock(&clock->lock_);
    int64_t now_ns = async_time_add(clock->now_ns_, duration_ns);
    clock->now_ns_ = now_ns == ASYNC_FOREVER ? ASYNC_FOREVER - 1 : now_ns;
    async__unlock(&clock->lock_);
}

static int64_t virtual_now(async_park_t *park) {
    async_virtual_clock_t *clock = clock_of(park);
    async__lock(&clock->lock_);
    int64_t now_ns = clock->now_ns_;
    async__unlock(&clock->lock_);
    return now_ns;
}

static bool swap_unparked(async_virtual_clock_t *clock, bool unparked) {
    async__lock(&clock->lock_);
    bool previous = clock->unparked_;
    clock->unparked_ = unparked;
    async__unlock(&clock->lock_);
    return previous;
}

static int virtual_park(async_park_t *park, int64_t timeout_ns) {
    if (swap_unparked(clock_of(park), false)) return 0;
    if (timeout_ns == ASYNC_FOREVER) {
        if (ASYNC_HOSTED) async__dump_deadlock(&clock_of(park)->writer);
        return ASYNC_ESTALLED;
    }
    async_virtual_clock_advance(clock_of(park), timeout_ns);
    return 0;
}

static void virtual_unpark(async_park_t *park) { swap_unparked(clock_of(park), true); }

static const async_park_ops_t virtual_ops = {virtual_now, virtual_park, virtual_unpark};

void async_virtual_clock_init(async_virtual_clock_t *clock) {
    *clock = (async_virtual_clock_t){.park = {.ops = &virtual_ops}};
}
