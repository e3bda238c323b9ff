/* SPDX-License-Identifier: MIT */
/* Choosing the instruction at which an interrupt comes. */
#ifndef TESTS_INSTANT_H
#define TESTS_INSTANT_H

#include "machine.h"

/* In instructions. A sweep is longer than the way to the sleep, even without optimisation. */
enum { SWEEP = 8000, MARGIN = 200 };

/* The interrupt comes one instruction later in the caller for each step of `offset`. */
static inline void interrupt_at(uint32_t offset, void (*handler)(void)) {
    machine_interrupt_after(SWEEP - MARGIN, handler);
    machine_delay(SWEEP - offset);
}

#endif
