/* SPDX-License-Identifier: MIT */
/* RISC-V has one software interrupt and no priorities, so its handler nests and keeps them. */
#include "levels.h"
#include "machine.h"

#define SOFTWARE_PENDING (*(volatile uint32_t *)0x02000000)

enum { MIE_SOFTWARE = 1 << 3 };

static void (*on_level)(int level);
static volatile bool pending[LEVELS];
static volatile int running = -1;

static void dispatch(void) {
    uint32_t status;
    uint32_t resume;
    int outer = running;
    SOFTWARE_PENDING = 0;
    __asm__ volatile("csrr %0, mstatus\ncsrr %1, mepc" : "=r"(status), "=r"(resume));
    for (int level = HIGH; level > outer; level--) {
        if (!pending[level]) continue;
        pending[level] = false;
        running = level;
        machine_set_masked(false);
        on_level(level);
        machine_set_masked(true);
        level = LEVELS;
    }
    running = outer;
    __asm__ volatile("csrw mstatus, %0\ncsrw mepc, %1" ::"r"(status), "r"(resume) : "memory");
}

void levels_start(void (*handler)(int level)) {
    on_level = handler;
    machine_on_software_interrupt = dispatch;
    __asm__ volatile("csrs mie, %0" ::"r"(MIE_SOFTWARE) : "memory");
}

void levels_pend(int level) {
    pending[level] = true;
    SOFTWARE_PENDING = 1;
}
