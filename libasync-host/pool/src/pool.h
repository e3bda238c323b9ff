/* SPDX-License-Identifier: MIT */
/* What the files of the work-stealing pool share.
 *
 * A task's `state` is 0 while it waits, and ACTIVE from a wake until a poll leaves it Pending;
 * whoever sets that bit queues it. A wake of an active task sets WOKEN, which earns it another
 * poll.
 *
 * A runnable task is in a worker's ring or in the pool's inbox. Before it first waits, it joins the
 * roster of the worker that polled it, and keeps that worker's address in `inbox_next_`. So closing
 * meets every task, and one that never waits takes no lock of the pool's.
 *
 * Locks are taken in the order roster, inbox; and idle, roster, inbox.
 */
#ifndef LIBASYNC_PRIVATE_POOL_H
#define LIBASYNC_PRIVATE_POOL_H

#include "ring.h"
#include <libasync/internal/list.h>

enum { TASK_ACTIVE = 1, TASK_WOKEN = 2 };

/* worker.c: queues and the loop. */

void async__worker_main(void *data);

extern const async_executor_ops_t async__pool_ops;

/* Queues an active task without rousing anyone. */
void async__pool_enqueue(async_pool_t *pool, async_task_t *task);

/* Adds one to a counter that only this thread writes. */
static inline void count_one(ASYNC__ATOMIC(uintptr_t) *counter) {
    async__store(counter, async__load(counter, RELAXED) + 1, RELAXED);
}

/* Wakes a task without rousing anyone. */
void async__pool_wake_quietly(async_pool_t *pool, async_task_t *task);

/* idle.c: who searches, who sleeps, and who runs the driver. */

/* Whether new work would go unseen unless a sleeper is roused. */
static inline bool pool_needs_rousing(async_pool_t *pool) {
    return async__load(&pool->sleeping_, SEQ_CST) > 0 &&
           async__load(&pool->searching_, SEQ_CST) == 0;
}

void async__pool_rouse_one(async_pool_t *pool);
void async__pool_rouse_all(async_pool_t *pool);
void async__worker_start_searching(async_pool_worker_t *worker);
void async__worker_stop_searching(async_pool_worker_t *worker);

/* For a searcher. It is one again on return. */
void async__worker_sleep(async_pool_worker_t *worker);

/* For a busy worker: runs the driver without sleeping, unless someone else has it. */
void async__worker_check_driver(async_pool_worker_t *worker);

/* Whether every worker sleeps and no task is live. */
bool async__pool_is_idle(async_pool_t *pool);

#endif
