/* SPDX-License-Identifier: MIT */
/* Windows: the performance counter, and waits on an address. */
#include "platform.h"
#include <libasync/internal/clock.h>
#include <windows.h>

/* Whole seconds are scaled apart from the rest, or the product would overflow within an hour. */
int64_t async_host_now(void) {
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceFrequency(&per_second);
    QueryPerformanceCounter(&ticks);
    return ticks.QuadPart / per_second.QuadPart * ASYNC_SECONDS(1) +
           ticks.QuadPart % per_second.QuadPart * ASYNC_SECONDS(1) / per_second.QuadPart;
}

int async__address_wait(uint32_t *word, uint32_t expected, int64_t timeout_ns) {
    int timeout_ms = async__timeout_ms(timeout_ns);
    if (WaitOnAddress(word, &expected, sizeof expected,
                      timeout_ms < 0 ? INFINITE : (DWORD)timeout_ms))
        return 0;
    int number = (int)GetLastError();
    return number == ERROR_TIMEOUT ? 0 : ASYNC_EOS(number);
}

void async__address_wake(uintptr_t address) { WakeByAddressSingle((void *)address); }
