/* SPDX-License-Identifier: MIT */
/** @file
 * Slabs: fixed slots for per-connection tasks, where waiting for a slot is the backpressure.
 *
 *     static connection_t connections[1024];
 *     async_slab_init(&self->slab, connections, sizeof *connections, 1024);
 *     AWAIT_INTO(self->connection, self->acquire, async_slab_acquire(&self->slab));
 *
 * A slab stays put from its initialisation. It is free again when no slot is out and nobody waits.
 * Every call but the first may be made from any thread or interrupt handler.
 */
#ifndef LIBASYNC_SLAB_H
#define LIBASYNC_SLAB_H

#include <libasync/task.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

/** Equal slots over the caller's storage. */
typedef struct async_slab_t {
    /** Spawn with these hooks a task that lies inside a slot, and its release gives the slot back.
     */
    async_task_hooks_t hooks;
    async__lock_t lock_;
    char *storage_;
    size_t slot_size_, count_, touched_, available_;
    void *free_;
    async__list_t waiters_;
    ASYNC__SPARE(2)
} async_slab_t;

/**
 * Divides `storage` into `count` slots. It writes to none, so memory that is never needed stays
 * untouched. A free slot's first bytes hold a pointer; the rest is left as it was. Returns
 * ASYNC_EINVAL if there are no slots, they are smaller than a pointer, or their total size
 * overflows.
 */
ASYNC__API int async_slab_init(async_slab_t *slab, void *storage, size_t slot_size, size_t count);

/** `out` is a slot. */
typedef struct async_slab_acquire_t {
    ASYNC_FUTURE_OWNED(void *);
    async_slab_t *slab_;
    async_waiter_t waiter_;
} async_slab_acquire_t;

/** Waits for a free slot, in FIFO order. Dropped: has taken none, and hands its turn on. */
ASYNC__API ASYNC__MUST_USE async_slab_acquire_t async_slab_acquire(async_slab_t *slab);

/** A free slot, or NULL if there is none that a waiter is not owed. */
ASYNC__API ASYNC__MUST_USE void *async_slab_try_acquire(async_slab_t *slab);

/**
 * Gives back the slot that `slot` points into. NULL is ignored. A foreign pointer panics, and so
 * does a second release where that can be told without a search.
 */
ASYNC__API void async_slab_release(async_slab_t *slab, void *slot);

/** How many slots could be acquired now. */
ASYNC__API size_t async_slab_available(async_slab_t *slab);

ASYNC__END_DECLS

#endif
