/* SPDX-License-Identifier: MIT */
/* The default critical section where there is no operating system. */
#include <libasync/error.h>
#include <libasync/internal/interrupts.h>
#include <libasync/park.h>

#ifdef ASYNC_CUSTOM_PORT

_Static_assert(sizeof(int) >= 4 && sizeof(void *) >= 4, "ints and pointers need 32 bits or more");

/* There is no default section, so a program without its own does not link. That section cannot
 * stand in for this pair: an interrupt that it holds off may be unable to end a sleep. */
__attribute__((weak)) uint32_t async_interrupts_mask(void) {
    ASYNC_PANIC("this park needs async_interrupts_mask and async_interrupts_restore: define them");
}

__attribute__((weak)) void async_interrupts_restore(uint32_t saved) {
    (void)saved;
    ASYNC_PANIC("define async_interrupts_restore beside async_interrupts_mask");
}

#else

__attribute__((weak)) uint32_t async_critical_enter(void) { return interrupts_mask(); }

__attribute__((weak)) void async_critical_exit(uint32_t saved) { interrupts_restore(saved); }

#endif
