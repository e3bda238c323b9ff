/* SPDX-License-Identifier: MIT */
#include <libasync/internal/clock.h>
#include <limits.h>

int async__timeout_ms(int64_t timeout_ns) {
    if (timeout_ns == ASYNC_FOREVER) return -1;
    if (timeout_ns <= 0) return 0;
    int64_t timeout_ms = (timeout_ns - 1) / ASYNC_MS(1) + 1;
    return timeout_ms < INT_MAX ? (int)timeout_ms : INT_MAX;
}
