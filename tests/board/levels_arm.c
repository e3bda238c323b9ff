/* SPDX-License-Identifier: MIT */
/* Cortex-M: PendSV, and the last device interrupt, which nothing else uses. */
#include "levels.h"
#include <stdint.h>
#include <stdlib.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define DEVICES_ENABLE REGISTER(0xE000E100)
#define DEVICES_PEND REGISTER(0xE000E200)
#define LAST_DEVICE_PRIORITIES REGISTER(0xE000E41C)
#define INTERRUPT_STATE REGISTER(0xE000ED04)
#define SYSTEM_PRIORITIES REGISTER(0xE000ED20)

enum { SPARE_IRQ = 31, PENDSV_PEND = 1 << 28 };

static void (*on_level)(int level);

static void run_low(void) { on_level(LOW); }
static void run_high(void) { on_level(HIGH); }

void levels_start(void (*handler)(int level)) {
    on_level = handler;
    SYSTEM_PRIORITIES = 0xC0U << 16;
    LAST_DEVICE_PRIORITIES = 0x80U << 24;
    DEVICES_ENABLE = 1U << SPARE_IRQ;
}

void levels_pend(int level) {
    if (level == LOW)
        INTERRUPT_STATE = PENDSV_PEND;
    else
        DEVICES_PEND = 1U << SPARE_IRQ;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): picolibc's names. Its own table has no devices. */
extern char __stack[];
void _start(void);
void arm_systick_isr(void);

__attribute__((section(".data.init.enter"), used)) const struct {
    void *stack;
    void (*system[15])(void);
    void (*devices[SPARE_IRQ + 1])(void);
} __interrupt_vector = {
    .stack = __stack,
    .system = {_start, abort, abort, [13] = run_low, arm_systick_isr},
    .devices = {[SPARE_IRQ] = run_high},
};
/* NOLINTEND(bugprone-reserved-identifier) */
