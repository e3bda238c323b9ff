/* SPDX-License-Identifier: MIT */
/* PendSV switches the main stack pointer itself, so a handler runs on its victim's stack. */
#include "kernel.h"
#include "machine.h"
#include <stdio.h>
#include <stdlib.h>

#define INTERRUPT_STATE (*(volatile uint32_t *)0xE000ED04)
#define HANDLER_PRIORITIES (*(volatile uint32_t *)0xE000ED20)
#define RETURN_TO_THREAD 0xFFFFFFF9

enum { PENDSV_PEND = 1 << 28, PENDSV_LOWEST = 0xFF << 16, THUMB = 1 << 24, STACK_WORDS = 448 };

/* What a switch leaves on a stack: PendSV's pushes, and then the processor's. */
typedef struct {
#ifdef __ARM_FP
    uint32_t s16_to_s31[16];
#endif
    uint32_t r8_to_r11[4], r3_to_r7[5], exception_return;
    uint32_t r0_to_r3[4], r12, lr, pc, xpsr;
} frame_t;

typedef struct {
    void *stack_pointer;
    bool live;
    kernel_semaphore_t *awaited;
    uint32_t ticks_left;
} thread_t;

static volatile thread_t threads[PRIORITIES];
static volatile priority_t current;
static volatile uint32_t tick_count;
static _Alignas(8) uint32_t stacks[PRIORITIES - LOW][STACK_WORDS];

void kernel_halt(const char *reason) {
    (void)fprintf(stderr, "kernel: %s\n", reason);
    exit(EXIT_FAILURE);
}

static bool mask(void) {
    bool was_masked = machine_is_masked();
    machine_set_masked(true);
    return was_masked;
}

static priority_t highest_ready(void) {
    priority_t priority = TOP;
    while (priority > IDLE && (!threads[priority].live || threads[priority].awaited)) priority--;
    return priority;
}

void *kernel_switch(void *stack_pointer);
__attribute__((used)) void *kernel_switch(void *stack_pointer) {
    if (current != IDLE && stacks[current - LOW][0]) kernel_halt("a stack has overflowed");
    threads[current].stack_pointer = stack_pointer;
    current = highest_ready();
    return threads[current].stack_pointer;
}

void arm_pendsv_isr(void);
__attribute__((naked)) void arm_pendsv_isr(void) {
    __asm__ volatile(".syntax unified\ncpsid i\npush {r3-r7, lr}\n"
                     "mov r4, r8\nmov r5, r9\nmov r6, r10\nmov r7, r11\npush {r4-r7}\n"
#ifdef __ARM_FP
                     "vpush {s16-s31}\n"
#endif
                     "mov r0, sp\nbl kernel_switch\nmov sp, r0\n"
#ifdef __ARM_FP
                     "vpop {s16-s31}\n"
#endif
                     "pop {r4-r7}\nmov r8, r4\nmov r9, r5\nmov r10, r6\nmov r11, r7\n"
                     "cpsie i\npop {r3-r7, pc}");
}

static void pend_switch(void) {
    INTERRUPT_STATE = PENDSV_PEND;
    __asm__ volatile("dsb\nisb" ::: "memory");
}

bool kernel_in_handler(void) {
    uint32_t exception;
    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
    return exception != 0;
}

static void require_thread(void) {
    if (kernel_in_handler()) kernel_halt("a handler made a thread's call");
    if (machine_is_masked()) kernel_halt("a thread's call was made in a critical section");
}

void kernel_yield(void) {
    require_thread();
    pend_switch();
}

void kernel_yield_from_handler(void) {
    if (!kernel_in_handler()) kernel_halt("a thread made a handler's call");
    pend_switch();
}

void kernel_reset(uint32_t ticks) {
    HANDLER_PRIORITIES = PENDSV_LOWEST;
    for (priority_t priority = IDLE; priority < PRIORITIES; priority++)
        threads[priority].live = false;
    current = IDLE;
    tick_count = ticks;
}

static void end_thread(void) {
    threads[current].live = false;
    kernel_yield();
}

void kernel_start(priority_t priority, void (*run)(void)) {
    frame_t *frame = (frame_t *)(stacks[priority - LOW] + STACK_WORDS) - 1;
    frame->exception_return = RETURN_TO_THREAD;
    frame->lr = (uintptr_t)end_thread;
    frame->pc = (uintptr_t)run & ~1U;
    frame->xpsr = THUMB;
    threads[priority].stack_pointer = frame;
    threads[priority].awaited = NULL;
    threads[priority].live = true;
    pend_switch();
}

priority_t kernel_running(void) { return current; }

uint32_t kernel_ticks(void) { return tick_count; }

void kernel_compute(uint32_t ticks) {
    for (; ticks > 0; ticks--) {
        bool was_masked = mask();
        tick_count++;
        for (volatile thread_t *thread = &threads[LOW]; thread <= &threads[TOP]; thread++)
            if (thread->awaited && thread->ticks_left != KERNEL_FOREVER && !--thread->ticks_left)
                thread->awaited = NULL;
        if (highest_ready() != current) pend_switch();
        machine_set_masked(was_masked);
    }
}

bool kernel_finish(uint32_t ticks) {
    for (; threads[LOW].live || threads[MIDDLE].live || threads[TOP].live; ticks--) {
        if (ticks == 0) return false;
        kernel_compute(1);
    }
    return true;
}

void kernel_take(kernel_semaphore_t *semaphore, uint32_t ticks) {
    require_thread();
    machine_set_masked(true);
    if (!semaphore->given && ticks > 0) {
        threads[current].awaited = semaphore;
        threads[current].ticks_left = ticks;
        pend_switch();
        machine_set_masked(false);
        machine_set_masked(true);
    }
    semaphore->given = false;
    machine_set_masked(false);
}

bool kernel_give_from_handler(kernel_semaphore_t *semaphore) {
    bool was_masked = mask();
    bool outranked = false;
    semaphore->given = true;
    for (priority_t priority = LOW; priority < PRIORITIES; priority++) {
        if (threads[priority].awaited != semaphore) continue;
        threads[priority].awaited = NULL;
        outranked = priority > current;
    }
    machine_set_masked(was_masked);
    return outranked;
}

void kernel_give(kernel_semaphore_t *semaphore) {
    require_thread();
    machine_set_masked(true);
    if (kernel_give_from_handler(semaphore)) pend_switch();
    machine_set_masked(false);
}
