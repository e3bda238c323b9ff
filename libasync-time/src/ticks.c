/* SPDX-License-Identifier: MIT */
#include <libasync/internal/port.h>
#include <libasync/ticks.h>

uint64_t async_ticks_widen(async_ticks_t *ticks, uint32_t (*read)(void), unsigned bits) {
    if (bits < 1 || bits > 32) ASYNC_PANIC("a counter has 1 to 32 bits");
    async__lock(&ticks->lock_);
    uint64_t before;
    uint32_t reading;
    do {
        before = ticks->count_;
        async__unlock(&ticks->lock_);
        reading = read();
        async__lock(&ticks->lock_);
    } while (ticks->count_ != before);
    uint64_t count = before + ((reading - (uint32_t)before) & (UINT32_MAX >> (32 - bits)));
    ticks->count_ = count;
    async__unlock(&ticks->lock_);
    return count;
}
