/* SPDX-License-Identifier: MIT */
/* Masking this core's interrupts. Under an operating system or in WebAssembly there are none. */
#ifndef LIBASYNC_INTERNAL_INTERRUPTS_H
#define LIBASYNC_INTERNAL_INTERRUPTS_H

#include <libasync/park.h>

#if defined(ASYNC_CUSTOM_PORT) && ASYNC_HOSTED
#error "ASYNC_CUSTOM_PORT is for a target with no operating system"

#elif defined(ASYNC_CUSTOM_PORT)

static inline uint32_t interrupts_mask(void) { return async_interrupts_mask(); }
static inline void interrupts_restore(uint32_t saved) { async_interrupts_restore(saved); }

#elif ASYNC_HOSTED || defined(ASYNC__BOARD_ON_HOST) || defined(__wasm__)

static inline uint32_t interrupts_mask(void) { return 0; }
static inline void interrupts_restore(uint32_t saved) { (void)saved; }

#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'

static inline uint32_t interrupts_mask(void) {
    uint32_t primask;
    __asm__ volatile("mrs %0, primask\ncpsid i" : "=r"(primask)::"memory");
    return primask;
}

static inline void interrupts_restore(uint32_t saved) {
    __asm__ volatile("msr primask, %0" ::"r"(saved) : "memory");
}

#elif defined(__riscv)

enum { MSTATUS_MIE = 8 };

static inline uint32_t interrupts_mask(void) {
    unsigned long mstatus;
    __asm__ volatile("csrrci %0, mstatus, %1" : "=r"(mstatus) : "i"(MSTATUS_MIE) : "memory");
    return (uint32_t)mstatus & MSTATUS_MIE;
}

static inline void interrupts_restore(uint32_t saved) {
    __asm__ volatile("csrs mstatus, %0" ::"r"(saved) : "memory");
}

#else
#error "no port for this processor: define ASYNC_CUSTOM_PORT, and supply the critical section"
#endif

#endif
