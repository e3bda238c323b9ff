/* SPDX-License-Identifier: MIT */
/* A preemptive kernel for Cortex-M, with one thread at each priority. main() is the idle thread.
 *
 * A tick passes only when a thread says that it computes, or when all of them wait. So a test can
 * tell from the count alone that one thread has waited for another's work, or for a timeout.
 */
#ifndef TESTS_KERNEL_H
#define TESTS_KERNEL_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { IDLE, LOW, MIDDLE, TOP, PRIORITIES } priority_t;

#define KERNEL_FOREVER UINT32_MAX

/* Binary, and for one thread to wait on. Zeroed, it has not been given. */
typedef struct {
    volatile bool given;
} kernel_semaphore_t;

/* Forgets every thread, and sets the count of ticks. */
void kernel_reset(uint32_t ticks);

/* The thread runs at once if it outranks the caller. */
void kernel_start(priority_t priority, void (*run)(void));

/* Idles until every thread has returned. False if they have not within `ticks`. */
bool kernel_finish(uint32_t ticks);

uint32_t kernel_ticks(void);

/* The thread that is running, or that the handler interrupted. */
priority_t kernel_running(void);

/* Computes for `ticks`, during which only higher threads run. */
void kernel_compute(uint32_t ticks);

/* As in real kernels, these three are only for a thread that has not masked interrupts. */
void kernel_take(kernel_semaphore_t *semaphore, uint32_t ticks);
void kernel_give(kernel_semaphore_t *semaphore);
void kernel_yield(void);

/* Never switches threads. Returns whether a yield would. */
bool kernel_give_from_handler(kernel_semaphore_t *semaphore);

/* Only for a handler. The switch comes when it returns. */
void kernel_yield_from_handler(void);

bool kernel_in_handler(void);

/* Ends the program as a failure, from a thread or a handler. */
_Noreturn void kernel_halt(const char *reason);

#endif
