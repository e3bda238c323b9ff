/* SPDX-License-Identifier: MIT */
/* Cortex-M, with SysTick as the timer. */
#include "machine.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define SYSTICK_VALUE REGISTER(0xE000E018)
#define INTERRUPT_STATE REGISTER(0xE000ED04)

enum { SYSTICK_STOP = 4, SYSTICK_RUN = 7, SYSTICK_UNPEND = 1 << 25, SYSTICK_PEND = 1 << 26 };

/* The micro:bit runs at 16 MHz, and the MPS2 at 25. */
enum { TICK_NS = __ARM_ARCH == 6 ? 62 : 40 };

static void (*volatile on_interrupt)(void);

void arm_systick_isr(void);
void arm_systick_isr(void) {
    machine_stop_timer();
    on_interrupt();
}

void machine_interrupt_after(uint32_t instructions, void (*handler)(void)) {
    on_interrupt = handler;
    SYSTICK_RELOAD = instructions / TICK_NS + 1;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = SYSTICK_RUN;
}

void machine_interrupt_now(void (*handler)(void)) {
    on_interrupt = handler;
    INTERRUPT_STATE = SYSTICK_PEND;
    __asm__ volatile("isb" ::: "memory");
}

void machine_stop_timer(void) {
    SYSTICK_CONTROL = SYSTICK_STOP;
    INTERRUPT_STATE = SYSTICK_UNPEND;
}

void machine_delay(uint32_t instructions) {
    __asm__ volatile(".syntax unified\n"
                     "lsrs %0, %0, #1\nbcc 1f\nnop\n"
                     "1: subs %0, #1\nbpl 1b"
                     : "+l"(instructions)::"cc", "memory");
}

void machine_mark(volatile uint8_t *marks) {
    __asm__ volatile(".set at, 0\n.rept %c2\nstrb %1, [%0, #at]\n.set at, at + 1\n.endr"
                     :
                     : "l"(marks), "l"(1), "i"(MACHINE_MARKS)
                     : "memory");
}

void machine_sleep(int64_t timeout_ns) {
    (void)timeout_ns;
    __asm__ volatile("wfi" ::: "memory");
}

bool machine_is_masked(void) {
    uint32_t primask;
    __asm__ volatile("mrs %0, primask" : "=r"(primask));
    return primask & 1;
}

void machine_set_masked(bool masked) {
    __asm__ volatile("msr primask, %0\nisb" ::"r"((uint32_t)masked) : "memory");
}
