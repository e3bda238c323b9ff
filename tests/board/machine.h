/* SPDX-License-Identifier: MIT */
/* The emulated processor and its one timer. Under `-icount shift=0` every run is the same, and an
 * instruction takes one nanosecond. */
#ifndef TESTS_MACHINE_H
#define TESTS_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

/* Calls `handler` from the timer's interrupt, once, after about `instructions`. */
void machine_interrupt_after(uint32_t instructions, void (*handler)(void));

/* Makes that interrupt pending before it returns. */
void machine_interrupt_now(void (*handler)(void));

void machine_stop_timer(void);

/* How many instructions have run. Only RISC-V can count them: elsewhere it is 0. */
static inline uint32_t machine_instructions(void) {
    uint32_t count = 0;
#ifdef __riscv
    __asm__ volatile("csrr %0, minstret" : "=r"(count));
#endif
    return count;
}

/* Executes `instructions` more than it does for 0. */
void machine_delay(uint32_t instructions);

/* Sets MACHINE_MARKS bytes to 1, in as many consecutive instructions. */
enum { MACHINE_MARKS = 32 };
void machine_mark(volatile uint8_t *marks);

/* Waits for an interrupt to be pending, whatever the timeout. */
void machine_sleep(int64_t timeout_ns);

/* On RISC-V, the handler of the software interrupt. */
extern void (*machine_on_software_interrupt)(void);

bool machine_is_masked(void);
void machine_set_masked(bool masked);

#endif
