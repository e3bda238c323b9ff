/* SPDX-License-Identifier: MIT */
/* Wakes from other threads: none is lost, and none touches what its waiter has freed. */
#include "threads.h"

enum { WORKERS = 3, LAPS = RACE_ROUNDS(3000), WAITERS = 5 };

typedef struct {
    ASYNC_FUTURE_VOID;
    async_task_t task;
    gate_t *gate;
} opener_t;

static async_poll_t opener_poll(opener_t *self, async_context_t *cx) {
    (void)cx;
    async_waker_slot_wake(&self->gate->slot);
    return ASYNC_READY;
}

ASYNC_LEAF(opener_t, opener_poll, async_no_drop);

static void join(async_task_t *task) {
    async_task_join_t handle = async_task_join(task);
    assert_int_equal(run_alone(&handle.future), 0);
}

TEST(a_woken_waiter_frees_its_slot_and_executor_at_once) {
    uint64_t seed = 1;
    worker_t worker;
    worker_start(&worker);
    for (int lap = 0; lap < LAPS; lap++) {
        opener_t opener = ASYNC_NEW(opener_t, .gate = allocate(sizeof(gate_t)));
        *opener.gate = ASYNC_NEW(gate_t);
        assert_int_equal(async_spawn(worker.executor, &opener.task, &opener.future), 0);
        jitter(&seed);
        assert_int_equal(run_alone(&opener.gate->future), 0);
        free(opener.gate);
        join(&opener.task);
    }
    worker_join(&worker);
}

/* Ready once it has seen `goal` published. */
typedef struct {
    ASYNC_FUTURE_VOID;
    async_task_t task;
    async_waker_slot_t slot;
    atomic_int published;
    int goal;
} watcher_t;

static async_poll_t watcher_poll(watcher_t *self, async_context_t *cx) {
    while (async_waker_slot_register(&self->slot, cx->waker)) continue;
    if (atomic_load_explicit(&self->published, memory_order_relaxed) < self->goal)
        return ASYNC_PENDING;
    async_waker_slot_remove(&self->slot);
    return ASYNC_READY;
}

ASYNC_LEAF(watcher_t, watcher_poll, async_no_drop);

TEST(some_poll_sees_the_last_of_a_burst_of_wakes) {
    uint64_t seed = 2;
    worker_t worker;
    worker_start(&worker);
    for (int lap = 0; lap < LAPS; lap++) {
        watcher_t watcher = ASYNC_NEW(watcher_t, .goal = 1 + lap % 32);
        assert_int_equal(async_spawn(worker.executor, &watcher.task, &watcher.future), 0);
        for (int value = 1; value <= watcher.goal; value++) {
            jitter(&seed);
            atomic_store_explicit(&watcher.published, value, memory_order_relaxed);
            async_waker_slot_wake(&watcher.slot);
        }
        join(&watcher.task);
    }
    worker_join(&worker);
}

/* A wait list that the last of its sleepers frees. */
typedef struct {
    async_wait_list_t list;
    atomic_int users;
} room_t;

typedef struct {
    ASYNC_FUTURE_VOID;
    async_task_t task;
    async_waiter_t waiter;
    room_t *room;
    gate_t *registered;
    bool restless; /* polls without being woken, so it races with the wake */
} sleeper_t;

static async_poll_t sleeper_drop(sleeper_t *self, async_context_t *cx) {
    (void)cx;
    async_wait_list_remove(&self->room->list, &self->waiter);
    if (atomic_fetch_sub(&self->room->users, 1) == 1) free(self->room);
    return ASYNC_READY;
}

static async_poll_t sleeper_poll(sleeper_t *self, async_context_t *cx) {
    if (async_wait_list_register(&self->room->list, &self->waiter, cx->waker))
        return sleeper_drop(self, cx);
    if (self->future.step == 0) async_waker_slot_wake(&self->registered->slot);
    if (self->restless && self->future.step < 200) async_waker_wake_by_ref(cx->waker);
    self->future.step++;
    return ASYNC_PENDING;
}

ASYNC_LEAF(sleeper_t, sleeper_poll, sleeper_drop);

static void free_sleeper(async_task_t *task, void *data) {
    (void)data;
    free(ASYNC_CONTAINER_OF(task, sleeper_t, task));
}

static sleeper_t *add_sleeper(room_t *room, async_executor_t *executor, async_group_t *group,
                              bool restless) {
    static const async_task_hooks_t hooks = {.release = free_sleeper};
    async_spawn_options_t options = {.group = group, .hooks = &hooks};
    gate_t registered = ASYNC_NEW(gate_t);
    sleeper_t *sleeper = allocate(sizeof *sleeper);
    *sleeper = ASYNC_NEW(sleeper_t, .room = room, .registered = &registered, .restless = restless);
    atomic_fetch_add(&room->users, 1);
    assert_int_equal(async_spawn_with(executor, &sleeper->task, &sleeper->future, &options), 0);
    assert_int_equal(run_alone(&registered.future), 0);
    return sleeper;
}

TEST(waking_all_races_with_waiters_that_leave_and_free_the_list) {
    uint64_t seed = 3;
    worker_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) worker_start(&workers[i]);
    for (int lap = 0; lap < LAPS / 3; lap++) {
        async_group_t group = async_group(0);
        room_t *room = allocate(sizeof *room);
        sleeper_t *last = NULL;
        for (int i = 0; i < WAITERS; i++) {
            async_executor_t *executor = workers[test_random(&seed) % WORKERS].executor;
            last = add_sleeper(room, executor, &group, test_random(&seed) % 2);
        }
        if (lap & 1) async_task_abort(&last->task);
        jitter(&seed);
        assert_in_range(async_wait_list_wake_all(&room->list), WAITERS - (lap & 1), WAITERS);
        assert_int_equal(run_alone(&group.future), 0);
    }
    for (int i = 0; i < WORKERS; i++) worker_join(&workers[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_woken_waiter_frees_its_slot_and_executor_at_once),
        cmocka_unit_test(some_poll_sees_the_last_of_a_burst_of_wakes),
        cmocka_unit_test(waking_all_races_with_waiters_that_leave_and_free_the_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
