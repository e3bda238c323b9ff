/* SPDX-License-Identifier: MIT */
/* What scenarios are written with. Each frees what it can at the first moment that the contracts
 * allow. What it does before it starts a thread is not explored, which keeps the search small. */
#ifndef TESTS_MODEL_SCENARIO_H
#define TESTS_MODEL_SCENARIO_H

#include "model.h"
#include <libasync/future.h>
#include <libasync/internal/port.h>
#include <libasync/internal/thread.h>
#include <string.h>

#define FREE(object) model_free(&(object), sizeof(object))
#define MUST(call) MODEL_ASSERT((call) == 0)

#define EXHAUSTIVE(function, most) .name = #function, .run = (function), .preemptions = (most)
#define RANDOM(function, runs) .name = #function, .run = (function), .random_runs = (runs)

/* There are two threads besides the first. */
void start(size_t index, void (*run)(void *data), void *data);
void join(size_t index);

/* Stands in for a task and its executor, so that a search spends its runs on the primitive. Its
 * waker is an executor's, with a second half, or a user's counted one. */
typedef struct {
    bool counted;
    uint32_t woken, clones;
} poller_t;

/* Polls once, and the future must be Pending. */
void begin(poller_t *poller, async_future_t *future);

/* Polls at once, woken or not, and then after each wake. Returns the future's error. */
int finish(poller_t *poller, async_future_t *future);

void drop(poller_t *poller, async_future_t *future);

#endif
