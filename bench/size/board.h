/* SPDX-License-Identifier: MIT */
/* The least that a board can supply. These programs are measured, never run. */
#ifndef BENCH_SIZE_BOARD_H
#define BENCH_SIZE_BOARD_H

#include <libasync/core.h>

#define PIN (*(volatile uint32_t *)0x50000504)
#define CLOCK (*(volatile int64_t *)0x40008540)
#define ALARM (*(volatile int64_t *)0x40008548)

static inline int64_t board_now(void) { return CLOCK; }

static inline void board_sleep(int64_t timeout_ns) {
    ALARM = timeout_ns;
    __asm__ volatile("wfi");
}

#endif
