/* SPDX-License-Identifier: MIT */
/* Arm's MPS2 board, as far as these programs need it. SysTick stands for a device that interrupts
 * every so often. tools/wake.py counts from each `wfi` to task_was_reached(), and to the next. */
#ifndef BENCH_WAKE_BOARD_H
#define BENCH_WAKE_BOARD_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define COUNTER REGISTER(0x40028018)
#define ALARM_CONTROL REGISTER(0x40001000)
#define ALARM_LEFT REGISTER(0x40001004)
#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define SYSTICK_VALUE REGISTER(0xE000E018)
#define DEVICE_DATA REGISTER(0x40028008)

enum { WAKES = 32, TICKS_BETWEEN_WAKES = 25000, SYSTICK_RUN = 7, ALARM_RUN = 1 };

/* The device's handler, by picolibc's name for it. */
void arm_systick_isr(void);

static inline void board_start(void) {
    ALARM_LEFT = UINT32_MAX;
    ALARM_CONTROL = ALARM_RUN;
    SYSTICK_RELOAD = TICKS_BETWEEN_WAKES;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = SYSTICK_RUN;
}

static inline uint32_t board_read_counter(void) { return COUNTER; }

/* No limit passes in these programs, so the alarm needs no handler. */
static inline void board_set_alarm(uint32_t count) { ALARM_LEFT = count - COUNTER; }

static inline void board_wait(void) { __asm__ volatile("wfi" ::: "memory"); }

__attribute__((noipa)) static void task_was_reached(void) { __asm__ volatile(""); }

#endif
