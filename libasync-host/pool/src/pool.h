/* SPDX-License-Identifier: MIT */
/* What the files of the work-stealing pool share.
 *
 * A task's `state` is 0 while it waits, and ACTIVE from a wake until a poll leaves it Pending. Only
 * the thread that sets ACTIVE queues the task, so it is in one queue at most and runs on one worker
 * at a time. A wake of an active task sets WOKEN instead. The worker's change back to 0 then fails,
 * and it queues the task again, so a wake that comes during a poll is not lost.
 *
 * A runnable task is in a worker's ring or in the pool's inbox. Before it first waits, the worker
 * that polled it adds it to its list of owned tasks, and `owner_list_` points there until it ends.
 * A task that never waits joins no list, and so takes no lock of the pool's.
 *
 * Closing meets every task. It sets `closed_`, and then wakes the tasks of each list under that
 * list's lock. A worker reads `closed_` under the same lock as it adds a task, so either the close
 * finds the task in the list, or the worker sees the flag and polls the task again.
 *
 * Locks are taken in this order: the idle lock, a list of owned tasks, the inbox.
 */
#ifndef LIBASYNC_PRIVATE_POOL_H
#define LIBASYNC_PRIVATE_POOL_H

#include "ring.h"
#include <libasync/internal/fork.h>
#include <libasync/internal/list.h>

enum { TASK_ACTIVE = 1, TASK_WOKEN = 2 };

/* worker.c: queues and the loop. */

void async__worker_main(void *data);

extern const async_executor_ops_t async__pool_ops;

/* Queues an active task without unparking a worker. */
void async__pool_enqueue(async_pool_t *pool, async_task_t *task);

/* Adds one to a counter that only this thread writes. */
static inline void count_one(ASYNC__ATOMIC(uintptr_t) *counter) {
    async__store(counter, async__load(counter, RELAXED) + 1, RELAXED);
}

/* Wakes a task without unparking a worker. */
void async__pool_wake_without_unpark(async_pool_t *pool, async_task_t *task);

/* idle.c: who searches, who sleeps, and who runs the driver. */

/* Whether new work would go unseen unless a sleeper is unparked. */
static inline bool pool_needs_unpark(async_pool_t *pool) {
    return async__load(&pool->sleeping_, SEQ_CST) > 0 &&
           async__load(&pool->searching_, SEQ_CST) == 0;
}

void async__pool_unpark_one(async_pool_t *pool);
void async__pool_unpark_all(async_pool_t *pool);
void async__worker_start_searching(async_pool_worker_t *worker);
void async__worker_stop_searching(async_pool_worker_t *worker);

/* For a searcher. It is one again on return. */
void async__worker_sleep(async_pool_worker_t *worker);

/* For a busy worker: runs the driver without sleeping, unless someone else has it. */
void async__worker_check_driver(async_pool_worker_t *worker);

/* Whether every worker sleeps and no task is live. */
bool async__pool_is_idle(async_pool_t *pool);

#endif
