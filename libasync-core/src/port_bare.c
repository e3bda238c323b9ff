/* SPDX-License-Identifier: MIT */
/* The default critical section where there is no operating system. */
#include <libasync/internal/interrupts.h>
#include <libasync/park.h>

__attribute__((weak)) uint32_t async_critical_enter(void) { return interrupts_mask(); }

__attribute__((weak)) void async_critical_exit(uint32_t saved) { interrupts_restore(saved); }
