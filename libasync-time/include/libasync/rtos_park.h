/* SPDX-License-Identifier: MIT */
/** @file
 * The RTOS park: an executor's clock, timers and sleep, in one thread of a preemptive kernel.
 *
 *     static const async_rtos_t kernel = {
 *         .clock = {.read = ticks, .hz = 1000, .bits = 32},
 *         .take = take, .give = give, .yield = yield};
 *
 *     async_rtos_park_init(&park, &kernel, semaphore);
 *     async_local_init(&local, &park.park);
 *
 * A wake makes the executor's thread ready in the critical section in which it queues the task. So
 * neither that task nor async_local_close() ever waits for a waking thread that has been preempted.
 * Wakes may come from any thread, and from any handler that may call the kernel.
 *
 * The park has its own timer queue, which is for the executor's thread alone. A duration is a
 * minimum in real time, wherever in a tick it began. The kernel counts a timeout from the call of
 * `take`, so a thread that is preempted on its way into that call sleeps that much longer.
 *
 * It exists only where ASYNC_HOSTED is 0. A program has one kernel.
 */
#ifndef LIBASYNC_RTOS_PARK_H
#define LIBASYNC_RTOS_PARK_H

#include <libasync/internal/kernel_park.h>
#include <libasync/tick_park.h>

ASYNC__BEGIN_DECLS

/** What a kernel supplies to an RTOS park. The functions may not call the library. */
typedef struct async_rtos_t {
    /** The kernel's count of ticks. Set `read`, `hz` and `bits`, and leave the rest zero. */
    async_tick_source_t clock;
    /**
     * Takes the semaphore, or waits until the count has gone up by `ticks`, which is at least 1 and
     * less than half a wrap. It may return early. Called by the executor's thread.
     */
    void (*take)(void *semaphore, uint32_t ticks);
    /**
     * Gives the semaphore, and returns whether that made a higher thread ready. Called in the
     * critical section, from threads as well as handlers, so it must neither switch threads nor
     * unmask interrupts. That is what a kernel's give for handlers does.
     */
    bool (*give)(void *semaphore);
    /**
     * Lets the highest ready thread run, at once or when the handlers return. Called after the
     * section, by the thread or handler in which one or more gives returned true.
     */
    void (*yield)(void);
} async_rtos_t;

/** A park with a timer queue of its own. It stays put until its executor is closed. */
typedef struct async_rtos_park_t {
    async_park_t park; /**< Give this to one executor. */
    const async_rtos_t *rtos_;
    void *semaphore_;
    bool unparked_, waiting_;
    async_tick_park_t ticks_;
} async_rtos_park_t;

#if !ASYNC_HOSTED
/**
 * Prepares `park`, which borrows `rtos` and needs no closing. `semaphore` is passed to `take` and
 * `give`, and is this park's alone. It is first used when the executor first sleeps, and may be
 * deleted once the executor is closed. The park's first use panics if the clock is out of range.
 *
 * Time is lost if the executor does not run for half a wrap of the count.
 */
ASYNC__API void async_rtos_park_init(async_rtos_park_t *park, const async_rtos_t *rtos,
                                     void *semaphore);
#endif

/** async_rtos_park_init() as a C initialiser for the variable `self`. */
#define ASYNC_RTOS_PARK_INIT(self, rtos, semaphore)                                    \
    {                                                                                  \
        .park = ASYNC__KERNEL_PARK_INIT(&async__rtos_park_ops, &(self).ticks_.timers), \
        .rtos_ = (rtos), .semaphore_ = (semaphore),                                    \
        .ticks_ = ASYNC_TICK_PARK_INIT((self).ticks_, &(rtos)->clock),                 \
    }

/** @cond PRIVATE */
#if !ASYNC_HOSTED
ASYNC__EXPORTED extern const async__kernel_park_ops_t async__rtos_park_ops;
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
