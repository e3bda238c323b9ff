/* SPDX-License-Identifier: MIT */
/* Blocking on a join. The word that this thread sleeps on is on its stack, so it is only touched by
 * the waker's mark, under the task's lock; what follows the unlock needs just its address. */
#include "parker.h"

static void finish_unparking(void *data, uintptr_t address) {
    (void)data;
    async__address_wake(address);
}

static const async_wake_target_t finish_target = {.wake = finish_unparking};

static async_waker_t mark_unparked(uintptr_t address) {
    return async_waker(parker_unpark((uint32_t *)address) ? &finish_target : NULL, address);
}

static const async_wake_target_t thread_target = {.mark = mark_unparked};

int async__task_wait_into(async_task_t *task, const void *from, void *to, size_t size) {
    if (async__current_get()) return ASYNC_EDEADLK;
    uint32_t state = PARKER_IDLE;
    async_context_t cx = async_context(async_waker(&thread_target, (uintptr_t)&state));
    async_task_join_t join = async__task_join_into(task, from, to, size);
    /* Giving up would detach the task, so where the system refuses the sleep, this polls. */
    for (unsigned refusals = 0; async_future_poll(&join.future, &cx) == ASYNC_PENDING;)
        if (parker_park(&state, ASYNC_FOREVER) != 0) async__backoff(refusals++);
    return join.error;
}

int async_task_wait(async_task_t *task) { return async__task_wait_into(task, NULL, NULL, 0); }
