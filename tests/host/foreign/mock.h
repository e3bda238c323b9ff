/* SPDX-License-Identifier: MIT */
/* A mock loop that checks the library's side of the bargain. Its executor is on the heap and freed
 * in `released`, so that the sanitizers see any later touch. */
#ifndef TESTS_FOREIGN_MOCK_H
#define TESTS_FOREIGN_MOCK_H

#include "../../core/tasks/threads.h"
#include <libasync/host.h>
#include <libasync/internal/port.h>

typedef struct {
    async_foreign_t *foreign; /* NULL once released */
    async_host_park_t park;
    atomic_int owed, schedules, scheduling;
    int64_t now_ns, timer_ns; /* a virtual clock, and when the timer fires */
    int timer_sets;
} mock_t;

static inline void mock_schedule(void *data) {
    mock_t *mock = data;
    mock->scheduling++;
    mock->schedules++;
    CHECK(mock->owed++ == 0);
    async_park_unpark(&mock->park.park);
    CHECK(mock->foreign);
    mock->scheduling--;
}

static inline void mock_set_timer(void *data, int64_t timeout_ns) {
    mock_t *mock = data;
    CHECK(mock->foreign && timeout_ns >= 0);
    mock->timer_ns = async_time_add(mock->now_ns, timeout_ns);
    mock->timer_sets++;
}

static inline int64_t mock_now(void *data) { return ((mock_t *)data)->now_ns; }

static inline void mock_released(void *data) {
    mock_t *mock = data;
    CHECK(mock->foreign && mock->owed == 0 && mock->scheduling == 0);
    CHECK(mock->timer_ns == ASYNC_FOREVER);
    free(mock->foreign);
    mock->foreign = NULL;
}

typedef enum { LOOP_TIMER, HELPER_THREAD } timing_t;

static inline void mock_open(mock_t *mock, timing_t timing) {
    static const async_foreign_ops_t ops[] = {
        [LOOP_TIMER] = {.schedule = mock_schedule,
                        .set_timer = mock_set_timer,
                        .now = mock_now,
                        .released = mock_released},
        [HELPER_THREAD] = {.schedule = mock_schedule, .released = mock_released},
    };
    *mock = (mock_t){.foreign = allocate(sizeof *mock->foreign), .timer_ns = ASYNC_FOREVER};
    CHECK(async_host_park_init(&mock->park) == 0);
    CHECK(async_foreign_register(mock->foreign, &ops[timing], mock) == 0);
}

#define mock_spawn(mock, task, slot) \
    CHECK(async_spawn(&(mock)->foreign->executor, task, &(slot)->future) == 0)

static inline void mock_dispatch(mock_t *mock) {
    CHECK(mock->owed-- == 1);
    async_foreign_dispatch(mock->foreign);
}

static inline void mock_settle(mock_t *mock) {
    while (mock->owed) mock_dispatch(mock);
}

static inline void mock_fire(mock_t *mock) {
    mock->timer_ns = ASYNC_FOREVER;
    async_foreign_timer_fired(mock->foreign);
}

/* Dispatches, or else jumps to the timer, or else sleeps. A lost wake-up hangs it. */
static inline void mock_step(mock_t *mock) {
    if (mock->owed) {
        mock_dispatch(mock);
    } else if (mock->timer_ns != ASYNC_FOREVER) {
        mock->now_ns = mock->timer_ns;
        mock_fire(mock);
    } else {
        CHECK(async_park_wait(&mock->park.park, ASYNC_FOREVER) == 0);
    }
}

static inline void mock_finish(mock_t *mock, async_task_t *task) {
    while (!async_task_is_finished(task)) mock_step(mock);
}

static inline void mock_close(mock_t *mock) {
    if (mock->foreign) async_foreign_unregister(mock->foreign);
    while (mock->foreign) mock_step(mock);
    async_host_park_close(&mock->park);
}

/* Sleeps for an hour, and takes 1 ms to drop. */
typedef struct {
    ASYNC_CORO_VOID;
    async_sleep_t sleep;
    bool tidied;
} lingerer_t;

ASYNC_FN(lingerer_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(3600000)));
    ASYNC_FINALLY {
        AWAIT(self->sleep, async_sleep(ASYNC_MS(1)));
        self->tidied = self->sleep.error == 0;
    }
    ASYNC_END;
}

#endif
