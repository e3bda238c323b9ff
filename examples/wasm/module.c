/* SPDX-License-Identifier: MIT */
/* Tasks in WebAssembly. JavaScript owns the loop: it steps the executor from its own timers, and
 * answers a request by completing a promise. See run.mjs for its side.
 */
#include <libasync/libasync.h>

#define IMPORT(name) __attribute__((import_module("host"), import_name(#name))) name
#define EXPORT(name) __attribute__((export_name(#name))) name

void IMPORT(report_tick)(uint32_t number);
void IMPORT(request_square)(async_promise_id_t id, int32_t number);
void IMPORT(report_result)(int error, int32_t sum);

int EXPORT(start)(void);
int64_t EXPORT(step)(int64_t now_ns);
bool EXPORT(resolve)(async_promise_id_t id, int32_t value);

typedef ASYNC_PROMISES(int32_t) requests_t;
static ASYNC_PROMISE_SLOT(int32_t) slots[2];
static requests_t requests = ASYNC_PROMISES_INIT(slots);

/* On each of three ticks, asks JavaScript for the square of its number, and adds them up. */
typedef struct {
    ASYNC_CORO(int32_t);
    async_interval_t interval;
    async_interval_tick_t tick;
    async_timeout_t timeout;
    async_promise_t request;
    int32_t square;
} squares_t;

ASYNC_FN(squares_t) {
    ASYNC_BEGIN;
    self->interval = async_interval(ASYNC_MS(20), ASYNC_MISSED_BURST);
    while (self->tick.out < 3) {
        AWAIT_TRY(self->tick, async_interval_tick(&self->interval));
        report_tick((uint32_t)self->tick.out);
        self->request = async_promise(&requests, &self->square);
        if (self->request.id) request_square(self->request.id, (int32_t)self->tick.out);
        AWAIT_TRY_WITHIN(self->timeout, ASYNC_SECONDS(30), self->request);
        self->out += self->square;
    }
    ASYNC_RETURN(self->out);
    ASYNC_FINALLY { report_result(self->error, self->out); }
    ASYNC_END;
}

static async_timers_t timers;
static async_local_t local;

int start(void) {
    static async_task_t task;
    static squares_t squares;
    async_timers_init(&timers, NULL); /* its time is what step() is told */
    async_local_init(&local, &timers.park);
    squares = ASYNC_NEW(squares_t);
    return async_spawn(&local.executor, &task, &squares.future);
}

/* Runs one round. Returns the nanoseconds until the next is due, or -1 if only resolve() can tell.
 */
int64_t step(int64_t now_ns) {
    async_timers_advance(&timers, now_ns);
    async_local_round(&local);
    if (async_local_has_ready(&local)) return 0;
    int64_t timeout_ns = async_timers_park_timeout(&timers);
    return timeout_ns == ASYNC_FOREVER ? -1 : timeout_ns;
}

/* Returns false if nobody waits for `id` any more. Call step() afterwards. */
bool resolve(async_promise_id_t id, int32_t value) {
    return async_promise_resolve(&requests, id, &value);
}
