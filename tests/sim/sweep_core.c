/* SPDX-License-Identifier: MIT */
/* The cancel sweep over the futures of core and time. */
#include "sweep.h"

/* Sleeps, and then needs another sleep to end, even if it is dropped. */
typedef struct {
    ASYNC_CORO_VOID;
    int64_t duration_ns;
    async_sleep_t sleep;
} slow_t;

static size_t unfinished;

ASYNC_FN(slow_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->sleep, async_sleep(self->duration_ns));
    ASYNC_FINALLY {
        AWAIT(self->sleep, async_sleep(ASYNC_US(300)));
        unfinished--;
    }
    ASYNC_END;
}

static slow_t slows[3];

/* Makes `count` children, each of which must have run its ASYNC_FINALLY by the finish. */
static async_futures_t children(size_t count) {
    unfinished = 0;
    ASYNC_SIM_WATCH(&simulation, &unfinished);
    for (; unfinished < count; unfinished++)
        slows[unfinished] = ASYNC_NEW(slow_t, .duration_ns = ASYNC_US(900 - 200 * unfinished));
    return async_futures_array(slows, count);
}

static async_future_t *child(void) {
    children(1);
    return &slows[0].future;
}

static int count_call(async_future_t *future, void *calls) {
    (void)future;
    ++*(int *)calls;
    return 0;
}

static async_future_t *then_sleep(async_future_t *first, void *sleep) {
    (void)first;
    *(async_sleep_t *)sleep = async_sleep(ASYNC_MS(1));
    return sleep;
}

static async_waker_slot_t slot;

static int await_slot(void *data, async_context_t *cx) {
    return async_waker_slot_register(data, cx->waker) ? 0 : ASYNC_EINPROGRESS;
}

static void leave_slot(void *data) { async_waker_slot_remove(data); }

static void wake_slot(int turn) {
    if (turn == 1) async_waker_slot_wake(&slot);
}

SWEEP(ready) {
    async_ready_t future = async_ready(0);
    sweep(future, NULL);
    count_if_cancelled(future);
}

SWEEP(yield) {
    async_yield_t future = async_yield();
    sweep(future, NULL);
}

SWEEP(poll_fn) {
    slot = (async_waker_slot_t){0};
    async_poll_fn_t future = async_poll_fn(await_slot, leave_slot, &slot);
    sweep(future, wake_slot);
}

static async_poll_t flush_when_woken(async_flush_t *flush, async_context_t *cx) {
    (void)flush;
    return async_waker_slot_register(&slot, cx->waker) ? ASYNC_READY : ASYNC_PENDING;
}

static async_poll_t abandon_flush(async_flush_t *flush, async_context_t *cx) {
    (void)flush, (void)cx;
    async_waker_slot_remove(&slot);
    return ASYNC_READY;
}

SWEEP(flush_through_a_reader) {
    static const async_stream_ops_t ops = {.flush = flush_when_woken, .drop_flush = abandon_flush};
    char buffer[1];
    async_stream_t stream = {.ops = &ops};
    slot = (async_waker_slot_t){0};
    async_reader_t reader = async_reader(&stream, buffer, sizeof buffer);
    async_flush_t future = async_flush(&reader.stream);
    sweep(future, wake_slot);
}

SWEEP(map) {
    int calls = 0;
    async_map_t future = async_map(child(), count_call, &calls);
    bool done = sweep(future, NULL);
    EXPECT(calls == done);
}

SWEEP(and_then) {
    async_sleep_t second;
    async_and_then_t future = async_and_then(child(), then_sleep, &second);
    sweep(future, NULL);
}

SWEEP(shield) {
    async_shield_t future = async_shield(child());
    EXPECT(sweep(future, NULL));
}

SWEEP(bind_local) {
    async_bind_t future = async_bind(&slot, &slot, child());
    sweep(future, NULL);
}

SWEEP(join) {
    async_join_t future = async_join(children(3), ASYNC_JOIN_ALL);
    bool done = sweep(future, NULL);
    EXPECT(done == (future.out == 3));
}

SWEEP(join_many) {
    async_join_node_t nodes[3];
    async_join_many_t future =
        async_join_windowed(async_join_many(children(3), nodes, ASYNC_JOIN_ALL), 2);
    sweep(future, NULL);
}

SWEEP(join_parallel) {
    async_parallel_node_t nodes[3];
    async_join_parallel_t future =
        async_join_parallel(&simulation.host.executor, children(3), nodes, ASYNC_JOIN_FIRST_END);
    sweep(future, NULL);
}

SWEEP(run_on) {
    async_run_on_t future = async_run_on(&simulation.host.executor, child());
    sweep(future, NULL);
}

SWEEP(select_with_pending) {
    async_pending_t never = async_pending();
    children(2);
    async_select_t future =
        async_select(async_futures3(&never.future, &slows[0].future, &slows[1].future));
    if (sweep(future, NULL)) EXPECT(async_succeeded(&slows[future.out - 1]));
    count_if_cancelled(never);
}

SWEEP(task_join) {
    async_task_t task;
    start(&task, child());
    async_task_join_t future = async_task_join(&task);
    sweep(future, NULL);
    EXPECT(async_succeeded(&slows[0]));
}

static void fill_group(async_group_t *group, async_task_t tasks[3]) {
    children(3);
    for (size_t i = 0; i < 3; i++)
        MUST(async_group_spawn(group, &simulation.host.executor, &tasks[i], &slows[i].future));
}

SWEEP(group) {
    async_task_t tasks[3] = {0};
    async_group_t future = async_group(0);
    fill_group(&future, tasks);
    sweep(future, NULL);
}

SWEEP(group_next) {
    async_task_t tasks[3] = {0};
    async_group_t all = async_group(ASYNC_GROUP_COLLECT);
    fill_group(&all, tasks);
    async_group_next_t future = async_group_next(&all);
    int collected = sweep(future, NULL);
    for (; collected < 4; collected++) {
        future = async_group_next(&all);
        if (await(future)) break;
    }
    EXPECT(collected == 3);
}

static async_slab_t slab;
static void *slab_slots[1];

static void release_slot(int turn) {
    if (turn == 1) async_slab_release(&slab, slab_slots);
}

SWEEP(slab_acquire) {
    MUST(async_slab_init(&slab, slab_slots, sizeof *slab_slots, 1));
    ASYNC_SIM_WATCH(&simulation, &slab);
    EXPECT(async_slab_try_acquire(&slab) != NULL);
    async_slab_acquire_t future = async_slab_acquire(&slab);
    if (sweep(future, release_slot)) async_slab_release(&slab, future.out);
}

SWEEP(plain_sleep) {
    async_sleep_t future = async_sleep(ASYNC_MS(1));
    sweep(future, NULL);
}

SWEEP(interval_tick) {
    async_interval_t interval = async_interval(ASYNC_MS(1), ASYNC_MISSED_BURST);
    async_interval_tick_t future = async_interval_tick(&interval);
    unsigned taken = sweep(future, NULL);
    future = async_interval_tick(&interval);
    EXPECT(await(future) == 0 && future.out == 1 + taken);
}

/* The limit passes during the child's ASYNC_FINALLY, so its success is late. */
SWEEP(timeout) {
    async_timeout_t future = async_timeout(ASYNC_MS(1), child());
    bool done = sweep(future, NULL);
    EXPECT(done == async_succeeded(&slows[0]));
}
