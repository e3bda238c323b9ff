/* SPDX-License-Identifier: MIT */
/** @file
 * The interrupt executor: tasks that run in a software interrupt, above the main executor.
 *
 *     static void pend(void) { SCB->ICSR = SCB_ICSR_PENDSVSET_Msk; }
 *     async_interrupt_executor_t urgent = ASYNC_INTERRUPT_EXECUTOR_INIT(pend, &ticks);
 *     void PendSV_Handler(void) { async_interrupt_executor_run(&urgent); }
 *
 *     async_spawn(&urgent.executor, &task, &motor.future);
 *
 * A wake or a spawn makes the interrupt pending, so the task preempts whatever has a lower
 * priority, a busy main task included. There may be one executor for each such interrupt. Tasks of
 * different executors may share channels, locks, groups and joins. Other data that they share needs
 * a lock or the critical section, as it would between threads. A mutex lends no priority: an urgent
 * task that awaits one waits until its holder's executor gets to run.
 *
 * Its tasks run in the handler, on the handler's stack. Each run is one round: the tasks that are
 * awake, once each, in spawn order. While a task stays awake the interrupt is made pending again.
 * So yielding, or using up the budget, gives way to this executor's other tasks and timers, but
 * NEVER TO A LOWER PRIORITY: a task that always yields, or whose awaits are always ready, stops the
 * main executor for good. To let that run, wait for something, such as a sleep.
 *
 * It exists only on boards, and its interrupt must be one that the critical section masks.
 */
#ifndef LIBASYNC_INTERRUPT_EXECUTOR_H
#define LIBASYNC_INTERRUPT_EXECUTOR_H

#include <libasync/local.h>
#include <libasync/wait.h>

#if ASYNC__BOARD
ASYNC__BEGIN_DECLS

struct async_tick_park_t;

/** An executor that an interrupt runs. It stays put from its initialisation until it is closed. */
typedef struct async_interrupt_executor_t {
    union {
        async_executor_t executor; /**< Spawn on this, from anywhere. */
        async_local_t local_;
    };
    void (*pend_)(void);
    struct async_tick_park_t *ticks_;
    void (*run_closing_)(struct async_interrupt_executor_t *self);
    async__list_t closers_;
    uint8_t stage_, busy_rounds_;
    bool running_;
} async_interrupt_executor_t;

/**
 * Prepares an executor. `pend` makes its interrupt pending and does nothing else: it is called from
 * anywhere, inside the critical section.
 *
 * It borrows `ticks`, and shares that park's timers and alarm with the other executors. Give the
 * alarm's interrupt a higher priority than this one: otherwise timers wait until these tasks are
 * idle, or for up to 16 rounds. With NULL, a sleep in one of its tasks fails with ASYNC_ENOTIMERS.
 */
ASYNC__API void async_interrupt_executor_init(async_interrupt_executor_t *executor,
                                              void (*pend)(void), struct async_tick_park_t *ticks);

/** async_interrupt_executor_init() as a C initialiser, for a static executor. */
#define ASYNC_INTERRUPT_EXECUTOR_INIT(pend, ticks) \
    { .local_ = {.executor = {&async__interrupt_ops}}, .pend_ = (pend), .ticks_ = (ticks) }

/**
 * Runs one round. Call it from the interrupt's handler, after clearing the request if the processor
 * does not. A call with no task awake, or one that interrupts another, is harmless.
 */
ASYNC__API void async_interrupt_executor_run(async_interrupt_executor_t *executor);

/** See async_interrupt_executor_close(). */
typedef struct async_interrupt_executor_close_t {
    ASYNC_FUTURE_VOID;
    async_interrupt_executor_t *executor_;
    async_waiter_t waiter_;
} async_interrupt_executor_close_t;

/**
 * Refuses further spawns, aborts every task, and waits until their drops have ended, for which the
 * interrupt must stay enabled. After 0 the tasks are free. So is the executor, once no other close
 * waits and its handler, which may be pending, can no longer be called. In one of its own tasks it
 * fails with ASYNC_EDEADLK, and has no effect.
 *
 * Dropped, as by a timeout: once it has been polled the closing goes on, and the memory stays in
 * use until another close is Ready.
 */
ASYNC__API ASYNC__MUST_USE async_interrupt_executor_close_t
async_interrupt_executor_close(async_interrupt_executor_t *executor);

/** @cond PRIVATE */
ASYNC__EXPORTED extern const async_executor_ops_t async__interrupt_ops;
/** @endcond */

ASYNC__END_DECLS
#endif

#endif
