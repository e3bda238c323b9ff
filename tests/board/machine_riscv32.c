/* SPDX-License-Identifier: MIT */
/* RISC-V in machine mode. No test runs for long enough to need the time's high word. */
#include "machine.h"
#include <stdlib.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define ALARM_LOW REGISTER(0x02004000)
#define TIME_LOW REGISTER(0x0200BFF8)

enum { TICK_NS = 100, CAUSE_SOFTWARE = 3, MSTATUS_MIE = 1 << 3, MIE_TIMER = 1 << 7 };

static void (*volatile on_interrupt)(void);
void (*machine_on_software_interrupt)(void);

__attribute__((interrupt("machine"), aligned(4))) static void trap(void) {
    int32_t cause;
    __asm__ volatile("csrr %0, mcause" : "=r"(cause));
    if (cause >= 0) abort(); /* a fault */
    if ((cause & INT32_MAX) == CAUSE_SOFTWARE) {
        machine_on_software_interrupt();
        return;
    }
    machine_stop_timer();
    on_interrupt();
}

/* Starts with interrupts unmasked, as a Cortex-M does. */
__attribute__((constructor)) static void start(void) {
    __asm__ volatile("csrw mtvec, %0" ::"r"(trap));
    machine_set_masked(false);
}

static void enable_alarm(void (*handler)(void)) {
    on_interrupt = handler;
    __asm__ volatile("csrs mie, %0" ::"r"(MIE_TIMER) : "memory");
}

/* The delay is exact only if no tick passes between reading the time and setting the alarm. */
void machine_interrupt_after(uint32_t instructions, void (*handler)(void)) {
    uint32_t ticks = instructions / TICK_NS + 1;
    uint32_t time;
    do {
        time = TIME_LOW;
        ALARM_LOW = time + ticks;
    } while (TIME_LOW != time);
    enable_alarm(handler);
}

void machine_interrupt_now(void (*handler)(void)) {
    ALARM_LOW = 0;
    enable_alarm(handler);
}

void machine_stop_timer(void) { __asm__ volatile("csrc mie, %0" ::"r"(MIE_TIMER) : "memory"); }

void machine_delay(uint32_t instructions) {
    __asm__ volatile("andi t0, %0, 1\nbeqz t0, 1f\nnop\n"
                     "1: addi %0, %0, -2\nbgez %0, 1b"
                     : "+r"(instructions)::"t0", "memory");
}

void machine_mark(volatile uint8_t *marks) {
    __asm__ volatile(".set at, 0\n.rept %2\nsb %1, at(%0)\n.set at, at + 1\n.endr"
                     :
                     : "r"(marks), "r"(1), "i"(MACHINE_MARKS)
                     : "memory");
}

void machine_sleep(int64_t timeout_ns) {
    (void)timeout_ns;
    __asm__ volatile("wfi" ::: "memory");
}

bool machine_is_masked(void) {
    uint32_t mstatus;
    __asm__ volatile("csrr %0, mstatus" : "=r"(mstatus));
    return !(mstatus & MSTATUS_MIE);
}

void machine_set_masked(bool masked) {
    if (masked)
        __asm__ volatile("csrci mstatus, %0" ::"i"(MSTATUS_MIE) : "memory");
    else
        __asm__ volatile("csrsi mstatus, %0" ::"i"(MSTATUS_MIE) : "memory");
}
