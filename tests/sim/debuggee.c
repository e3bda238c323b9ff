/* SPDX-License-Identifier: MIT */
/* For gdb_script.py: builds the same tasks on each kind of executor, and prints its own dump of
 * them just before it calls stop_here(). */
#include <libasync/libasync.h>
#include <stdio.h>

static async_mutex_t mutex;
static async_task_t tasks[3];

static async_poll_t close_when_dropped(async_close_t *close, async_context_t *cx) {
    (void)cx;
    return async_close_is_dropped(close) ? ASYNC_READY : ASYNC_PENDING;
}

/* It awaits a private wrapper, which dumps leave out. */
typedef struct {
    ASYNC_CORO_VOID;
    async_stream_t stream;
    async_any_t op;
} closer_t;

ASYNC_FN(closer_t) {
    static const async_stream_ops_t ops = {.close = close_when_dropped};
    ASYNC_BEGIN;
    self->stream.ops = &ops;
    AWAIT_CLOSE(self->op, &self->stream);
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    async_select_t race;
    async_mutex_lock_t lock;
    async_task_join_t join;
    async_join_t both;
    async_pending_t never[2];
} waiter_t;

ASYNC_FN(waiter_t) {
    ASYNC_BEGIN;
    self->never[0] = self->never[1] = async_pending();
    self->both = async_join(async_futures_array(self->never, 2), ASYNC_JOIN_ALL);
    AWAIT_RACE(self->race, (self->lock, async_mutex_lock(&mutex)), (self->both),
               (self->join, async_task_join(&tasks[0])));
    ASYNC_END;
}

static void print_line(void *data, const char *line) {
    (void)data;
    printf("own: %s\n", line);
    (void)fflush(stdout);
}

static const async_writer_t printer = {.line = print_line};
static async_runtime_t runtime, pooled;
static async_sim_t sim;

__attribute__((noinline)) static void stop_here(void) { __asm__ volatile("" ::: "memory"); }

static void spawn_waiters(async_executor_t *executor) {
    static closer_t idler;
    static waiter_t waiter;
    idler = ASYNC_NEW(closer_t);
    waiter = ASYNC_NEW(waiter_t);
    tasks[0] = tasks[1] = tasks[2] = (async_task_t){0};
    if (async_spawn(executor, &tasks[0], &idler.future) ||
        async_spawn(executor, &tasks[1], &waiter.future))
        ASYNC_PANIC("cannot spawn");
}

typedef struct {
    ASYNC_CORO_VOID;
    bool simulated;
    async_sleep_t sleep;
} reporter_t;

ASYNC_FN(reporter_t) {
    ASYNC_BEGIN;
    spawn_waiters(cx->executor);
    AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(1)));
    async_task_abort(&tasks[0]);
    if (self->simulated)
        async_sim_dump(&sim, &printer);
    else
        async_runtime_dump(&runtime, &printer);
    stop_here();
    ASYNC_END;
}

int main(void) {
    static async_pool_worker_t workers[1];
    async_mutex_guard_t guard;
    if (async_mutex_try_lock(&mutex, &guard) || async_runtime_init(&runtime, NULL)) return 1;
    reporter_t reporter = ASYNC_NEW(reporter_t);
    if (async_runtime_block_on(&runtime, &reporter.future)) return 1;
    if (async_runtime_close(&runtime, ASYNC_FOREVER)) return 1;

    async_sim_init(&sim, NULL);
    reporter = ASYNC_NEW(reporter_t, .simulated = true);
    if (async_sim_block_on(&sim, &reporter.future)) return 1;
    async_task_abort(&tasks[1]);
    if (async_sim_run(&sim) || async_sim_finish(&sim)) return 1;

    /* One worker takes its tasks in order, so after the third the first two are waiting. */
    async_runtime_options_t options = {.workers = workers, .worker_count = 1};
    async_sleep_t last = async_sleep(ASYNC_MS(1));
    if (async_runtime_init(&pooled, &options)) return 1;
    spawn_waiters(&pooled.executor);
    if (async_runtime_block_on(&pooled, &last.future)) return 1;
    stop_here();
    async_runtime_dump(&pooled, &printer);
    return async_runtime_close(&pooled, ASYNC_FOREVER) != 0;
}
