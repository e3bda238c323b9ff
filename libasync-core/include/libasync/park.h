/* SPDX-License-Identifier: MIT */
/** @file
 * Parks: how an executor sleeps. A timer queue wraps a park, and a reactor is one.
 */
#ifndef LIBASYNC_PARK_H
#define LIBASYNC_PARK_H

#include <libasync/base.h>

ASYNC__BEGIN_DECLS

/** A way to sleep and be unparked. Embed it in the struct that implements it. */
typedef struct async_park_t async_park_t;

/** What a park implements. */
typedef struct async_park_ops_t {
    /** Nanoseconds on a clock that is never negative and never goes back. */
    int64_t (*now)(async_park_t *park);
    /**
     * Runs the park's drivers and sleeps for up to `timeout_ns`, which may be 0 or ASYNC_FOREVER.
     * It may return early, and must not sleep after it has woken a waker. Returns 0 or an error.
     * One thread at a time calls it.
     */
    int (*park)(async_park_t *park, int64_t timeout_ns);
    /** Ends the current sleep, or else the next. Called from any thread or interrupt handler. */
    void (*unpark)(async_park_t *park);
} async_park_ops_t;

/** A way to sleep and be unparked, with the drivers that it runs. */
struct async_park_t {
    const async_park_ops_t *ops; /**< The implementation. */
    async_timers_t *timers;      /**< For the contexts of the executor that uses it, or NULL. */
    async_reactor_t *reactor;    /**< Likewise. */
#if ASYNC_HOSTED
    /* Read only in a timer queue's own park, where it is set while timers are armed. An executor
     * calls it after each round, and runs the drivers next if it returns true. */
    bool (*end_round_)(async_park_t *park);
#endif
};

/** The park's clock, in nanoseconds. Callable wherever its `now` is. */
static inline int64_t async_park_now(async_park_t *park) {
    return park->ops->now(ASYNC__OPAQUE(park));
}

/** Sleeps for up to `timeout_ns`. For the one thread that drives the park. */
static inline int async_park_wait(async_park_t *park, int64_t timeout_ns) {
    return park->ops->park(ASYNC__OPAQUE(park), timeout_ns);
}

/** Ends the current sleep, or else the next. Callable from any thread or interrupt handler. */
static inline void async_park_unpark(async_park_t *park) { park->ops->unpark(ASYNC__OPAQUE(park)); }

/** What a board supplies to async_board_park_init(). */
typedef struct async_board_t {
    /**
     * As async_park_ops_t::now. NULL on a board with no timers, where time stands at 0. Before a
     * sleep, it is called with interrupts masked.
     */
    int64_t (*now)(void);
    /**
     * Sets an alarm `timeout_ns` ahead, unless that is ASYNC_FOREVER, and sleeps until an interrupt
     * is pending. It is called with interrupts masked, so that none slips in between the last check
     * and the sleep, and returns with them masked. It may return early.
     */
    void (*sleep)(int64_t timeout_ns);
} async_board_t;

/** A tickless park for a single-core board, which only an interrupt can unpark. */
typedef struct async_board_park_t {
    async_park_t park; /**< Give this to an executor or a timer queue. */
    const async_board_t *board_;
    ASYNC__ATOMIC(uint32_t) unparked_;
} async_board_park_t;

/** Prepares `park`, which borrows `board` and needs no closing. */
ASYNC__API void async_board_park_init(async_board_park_t *park, const async_board_t *board);

/** async_board_park_init() as a C initialiser, for a static park. */
#define ASYNC_BOARD_PARK_INIT(board) \
    { .park = {.ops = &async__board_park_ops}, .board_ = (board) }

/** @cond PRIVATE */
ASYNC__EXPORTED extern const async_park_ops_t async__board_park_ops;
/** @endcond */

#if !ASYNC_HOSTED
/**
 * Enters the critical section that guards the library's state, and returns what
 * async_critical_exit() restores. Calls nest. The default masks interrupts; a program for an RTOS
 * or for two cores defines both functions itself. So must any program whose libraries were compiled
 * with `ASYNC_CUSTOM_PORT`, which then hold no code for a particular processor.
 */
ASYNC__API uint32_t async_critical_enter(void);

/** Leaves the critical section, given the value that the matching entry returned. */
ASYNC__API void async_critical_exit(uint32_t saved);

/**
 * Only with `ASYNC_CUSTOM_PORT`, for a program that sleeps in the board park or the tick park to
 * define; without it they panic. It masks interrupts in such a way that a pending one still ends
 * the processor's sleep, and returns what async_interrupts_restore() restores.
 */
uint32_t async_interrupts_mask(void);

/** Undoes async_interrupts_mask(), given the value that it returned. */
void async_interrupts_restore(uint32_t saved);
#endif

ASYNC__END_DECLS

#endif
