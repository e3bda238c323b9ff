/* SPDX-License-Identifier: MIT */
/* Parks, the local executor and the pool. */
#include "ring.h"
#include "scenario.h"
#include <libasync/pool.h>

/* Ready with `message` once `slot` is woken. */
typedef struct {
    ASYNC_FUTURE(int);
    int polls;
} listener_t;

static struct {
    async_host_park_t park;
    async_local_t local;
    async_waker_slot_t slot;
    int message;
    uint32_t flag;
    listener_t listener;
    async_task_t task, tasks[4];
    async__ring_t ring;
    async_pool_t pool;
    async_pool_worker_t workers[2];
} world;

static async_poll_t listener_poll(listener_t *self, async_context_t *cx) {
    self->polls++;
    if (!async_waker_slot_register(&world.slot, cx->waker)) return ASYNC_PENDING;
    self->out = world.message;
    return ASYNC_READY;
}

static async_poll_t listener_drop(listener_t *self, async_context_t *cx) {
    (void)self, (void)cx;
    async_waker_slot_remove(&world.slot);
    return ASYNC_READY;
}

ASYNC_LEAF(listener_t, listener_poll, listener_drop);

static void set_up(void) {
    memset(&world, 0, sizeof world);
    world.listener = ASYNC_NEW(listener_t);
    MUST(async_host_park_init(&world.park));
    async_local_init(&world.local, &world.park.park);
}

static void send_message(void *data) {
    (void)data;
    world.message = 7;
    async_waker_slot_wake(&world.slot);
}

static void close_local(void) {
    MUST(async_local_close(&world.local, ASYNC_FOREVER));
    async_host_park_close(&world.park);
    FREE(world.local);
    FREE(world.park);
}

static void close_pool(void) {
    MUST(async_pool_close(&world.pool, ASYNC_FOREVER));
    FREE(world.workers);
    FREE(world.pool);
}

/* Wake against park. */

static void set_flag(void *data) {
    (void)data;
    async__store(&world.flag, 1, RELAXED);
    async_park_unpark(&world.park.park);
}

static void unpark_against_park(void) {
    set_up();
    start(0, set_flag, NULL);
    while (!async__load(&world.flag, RELAXED))
        MUST(async_park_wait(&world.park.park, ASYNC_FOREVER));
    join(0);
}

static void wake_against_park(void) {
    set_up();
    start(0, send_message, NULL);
    MUST(async_local_block_on(&world.local, &world.listener.future));
    MODEL_ASSERT(world.listener.out == 7);
    FREE(world.slot);
    FREE(world.listener);
    close_local();
    join(0);
}

static void wake_against_sleeping_worker(void) {
    set_up();
    MUST(async_pool_init(&world.pool, world.workers, 1, NULL));
    start(0, send_message, NULL);
    MUST(async_pool_block_on(&world.pool, &world.listener.future));
    MODEL_ASSERT(world.listener.out == 7);
    FREE(world.slot);
    FREE(world.listener);
    close_pool();
    join(0);
}

/* Wake against task completion. */

static void run_local(void *data) {
    (void)data;
    MUST(async_local_run(&world.local));
    close_local();
}

/* async_task_take() would lock the task, and so hide a status that orders too little. */
static void free_finished_task(void) {
    while (!async_task_is_finished(&world.task)) model_yield();
    int error = world.listener.error;
    MODEL_ASSERT(error == ASYNC_ECANCELED || (error == 0 && world.listener.out == 7));
    FREE(world.listener);
    FREE(world.task);
}

/* The abort is one more wake, and races with the end that the message causes. */
static void abort_and_free(void) {
    async_task_abort(&world.task);
    free_finished_task();
}

static void wake_against_completion(void) {
    set_up();
    MUST(async_spawn(&world.local.executor, &world.task, &world.listener.future));
    MUST(async_local_round(&world.local));
    start(0, run_local, NULL);
    start(1, send_message, NULL);
    abort_and_free();
    join(0);
    join(1);
}

static void wake_against_completion_on_pool(void) {
    set_up();
    MUST(async_pool_init(&world.pool, world.workers, 2, NULL));
    MUST(async_spawn(&world.pool.executor, &world.task, &world.listener.future));
    send_message(NULL);
    abort_and_free();
    close_pool();
}

/* Spawn against abort. The abort may come too early to count, so a message ends the task too. */

static void abort_and_send(void *data) {
    async_task_abort(&world.task);
    send_message(data);
}

static int spawn_listener(void *data, async_context_t *cx) {
    (void)data;
    start(0, abort_and_send, NULL);
    return async_spawn(cx->executor, &world.task, &world.listener.future);
}

/* From inside a task, with a handle that has been used, so that the abort always takes its lock. */
static void respawn_against_abort(bool joined) {
    async_ready_t earlier = async_ready(0);
    async_poll_fn_t parent = async_poll_fn(spawn_listener, NULL, NULL);
    set_up();
    MUST(async_spawn(&world.local.executor, &world.task, &earlier.future));
    MUST(async_local_run(&world.local));
    if (joined) MUST(async_task_take(&world.task));
    MUST(async_local_block_on(&world.local, &parent.future));
    MUST(async_local_run(&world.local));
    join(0);
    free_finished_task();
    close_local();
}

static void spawn_against_abort(void) { respawn_against_abort(false); }

/* The spawn of a task that has been joined takes no lock. */
static void unlocked_spawn_against_abort(void) { respawn_against_abort(true); }

static void abort_and_run(void *data) {
    abort_and_send(data);
    MUST(async_local_round(&world.local));
}

/* The task may end before its spawn returns, and must not be left in a queue. */
static void spawn_from_outside_against_abort(void) {
    set_up();
    start(0, abort_and_run, NULL);
    MUST(async_spawn(&world.local.executor, &world.task, &world.listener.future));
    join(0);
    if (!async_task_is_finished(&world.task)) MUST(async_local_run(&world.local));
    free_finished_task();
    close_local();
}

/* A task that is refused must not be queued by the abort either. */
static void refused_spawn_against_abort(void) {
    set_up();
    MUST(async_local_close(&world.local, ASYNC_FOREVER));
    start(0, abort_and_send, NULL);
    int error = async_spawn(&world.local.executor, &world.task, &world.listener.future);
    join(0);
    MODEL_ASSERT(error == ASYNC_ESHUTDOWN && async_local_live_count(&world.local) == 0);
}

static void spawn_against_abort_on_pool(void) {
    set_up();
    MUST(async_pool_init(&world.pool, world.workers, 1, NULL));
    start(0, abort_and_send, NULL);
    MUST(async_spawn(&world.pool.executor, &world.task, &world.listener.future));
    join(0);
    free_finished_task();
    close_pool();
}

/* The work-stealing queue. A task's `state` is its payload here, and each must be taken once. */

static void consume(async_task_t *task) {
    MODEL_ASSERT(task->state == 1);
    task->state = 2;
}

static void steal(void *half) {
    async_task_t *taken[ASYNC__RING_SIZE];
    size_t count = ring_take(&world.ring, *(bool *)half ? RING_HALF : RING_ALL, taken);
    for (size_t i = 0; i < count; i++) consume(taken[i]);
}

static void owner_against_thieves(void) {
    set_up();
    start(0, steal, &(bool){true});
    start(1, steal, &(bool){false});
    for (async_task_t *task = world.tasks, *own; task < world.tasks + 4; task++) {
        task->state = 1;
        while (!ring_push(&world.ring, task, false))
            if ((own = ring_pop(&world.ring))) consume(own);
    }
    for (async_task_t *own; (own = ring_pop(&world.ring));) consume(own);
    join(0);
    join(1);
    for (size_t i = 0; i < 4; i++) MODEL_ASSERT(world.tasks[i].state == 2);
}

/* Spawns more than its ring holds, and then holds its worker until the other has run them all. */
static int block_worker(void *data, async_context_t *cx) {
    async_ready_t *children = data;
    for (size_t i = 0; i < 3; i++) {
        children[i] = async_ready(0);
        MUST(async_spawn(cx->executor, &world.tasks[i], &children[i].future));
    }
    for (size_t i = 0; i < 3; i++) {
        while (!async_task_is_finished(&world.tasks[i])) model_yield();
        FREE(children[i]);
        FREE(world.tasks[i]);
    }
    return 0;
}

static void stealing_from_stuck_worker(void) {
    static async_ready_t children[3];
    async_poll_fn_t parent = async_poll_fn(block_worker, NULL, children);
    set_up();
    MUST(async_pool_init(&world.pool, world.workers, 2, NULL));
    MUST(async_pool_block_on(&world.pool, &parent.future));
    close_pool();
}

/* clang-format off */
const model_scenario_t model_executors[] = {
    {EXHAUSTIVE(unpark_against_park, 100), .weakened = {"parker_unpark", MODEL_EXCHANGE, MODEL_RELAXED}},
    {EXHAUSTIVE(wake_against_park, 3), .weakened = {"async__unlock", MODEL_STORE, MODEL_RELAXED}},
    {RANDOM(wake_against_sleeping_worker, 3000), .weakened = {"inbox_link", MODEL_STORE, MODEL_RELEASE}},
    {EXHAUSTIVE(wake_against_completion, 2), .weakened = {"task_set_status", MODEL_STORE, MODEL_RELAXED}},
    {RANDOM(wake_against_completion_on_pool, 3000), .weakened = {"async__lock_barrier", MODEL_LOAD, MODEL_RELAXED}},
    {EXHAUSTIVE(spawn_against_abort, 3), .weakened = {"async__try_lock", MODEL_EXCHANGE, MODEL_RELAXED}},
    {EXHAUSTIVE(unlocked_spawn_against_abort, 3), .weakened = {"task_set_status", MODEL_STORE, MODEL_RELAXED}},
    {EXHAUSTIVE(spawn_from_outside_against_abort, 4), .weakened = {"async__unlock", MODEL_STORE, MODEL_RELAXED}},
    {EXHAUSTIVE(refused_spawn_against_abort, 4), .weakened = {"async__unlock", MODEL_STORE, MODEL_RELAXED}},
    {RANDOM(spawn_against_abort_on_pool, 1000), .weakened = {"async__try_lock", MODEL_EXCHANGE, MODEL_RELAXED}},
    {EXHAUSTIVE(owner_against_thieves, 2), .weakened = {"ring_push", MODEL_STORE, MODEL_RELAXED}},
    {RANDOM(stealing_from_stuck_worker, 3000), .weakened = {"ring_take", MODEL_LOAD, MODEL_RELAXED}},
    {0}};
/* clang-format on */
