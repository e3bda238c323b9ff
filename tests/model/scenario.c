/* SPDX-License-Identifier: MIT */
#include "scenario.h"
#include "../../libasync-host/src/platform/platform.h"

const model_scenario_t *const model_subjects[] = {model_executors, model_mutex, model_channels,
                                                  model_waiters, NULL};

static async__thread_t threads[2];

void start(size_t index, void (*run)(void *data), void *data) {
    MUST(async__thread_start(&threads[index], run, data));
}

void join(size_t index) { async__thread_join(&threads[index]); }

static void unpark(void *data, uintptr_t tag) {
    (void)data;
    async__address_wake((uintptr_t) & ((poller_t *)tag)->woken);
}

static async_waker_t mark(uintptr_t tag) {
    static const async_wake_target_t second_half = {.wake = unpark};
    async__store(&((poller_t *)tag)->woken, 1, RELEASE);
    return async_waker(&second_half, tag);
}

static void wake(void *data, uintptr_t tag) {
    (void)data;
    async_waker_wake(mark(tag));
}

static void add_clone(void *data, uintptr_t tag) {
    (void)data;
    (void)async__fetch_add(&((poller_t *)tag)->clones, 1, RELAXED);
}

static void remove_clone(void *data, uintptr_t tag) {
    (void)data;
    MODEL_ASSERT(async__fetch_sub(&((poller_t *)tag)->clones, 1, RELAXED) > 0);
}

static async_context_t context_of(poller_t *poller) {
    static const async_wake_target_t plain = {.mark = mark};
    static const async_wake_target_t counted = {
        .wake = wake, .clone = add_clone, .drop = remove_clone};
    async_context_t cx =
        async_context(async_waker(poller->counted ? &counted : &plain, (uintptr_t)poller));
    cx.budget = INT32_MAX; /* limited, as a task's is */
    return cx;
}

void begin(poller_t *poller, async_future_t *future) {
    async_context_t cx = context_of(poller);
    MODEL_ASSERT(async_future_poll(future, &cx) == ASYNC_PENDING);
}

int finish(poller_t *poller, async_future_t *future) {
    async_context_t cx = context_of(poller);
    while (async_future_poll(future, &cx) == ASYNC_PENDING)
        while (!async__exchange(&poller->woken, 0, ACQUIRE))
            MUST(async__address_wait(&poller->woken, 0, ASYNC_FOREVER));
    return future->error;
}

void drop(poller_t *poller, async_future_t *future) {
    async_context_t cx = context_of(poller);
    MODEL_ASSERT(async_future_drop(future, &cx) == ASYNC_READY);
}
