/* SPDX-License-Identifier: MIT */
/* No task waits for ever behind a busy worker or a stuck one. */
#include "fixture.h"

typedef struct player {
    ASYNC_FUTURE_VOID;
    async_waker_slot_t slot;
    struct player *partner;
    int *strokes;
    struct referee *referee;
    async_task_t task;
} player_t;

typedef struct referee {
    ASYNC_CORO(int);
    int *strokes;
    async_task_t task;
} referee_t;

ASYNC_FN(referee_t) {
    ASYNC_BEGIN;
    ASYNC_RETURN(*self->strokes);
    ASYNC_END;
}

enum { REFEREE_STROKE = 100 };

static async_poll_t player_poll(player_t *self, async_context_t *cx) {
    while (async_waker_slot_register(&self->slot, cx->waker)) {
    }
    if (++*self->strokes == REFEREE_STROKE) SPAWN(cx->executor, *self->referee);
    async_waker_slot_wake(&self->partner->slot);
    return ASYNC_PENDING;
}

static async_poll_t player_drop(player_t *self, async_context_t *cx) {
    (void)cx;
    async_waker_slot_remove(&self->slot);
    return ASYNC_READY;
}

ASYNC_LEAF(player_t, player_poll, player_drop);

typedef struct {
    ASYNC_CORO_VOID;
    referee_t *referee;
} await_referee_t;

ASYNC_FN(await_referee_t) {
    ASYNC_BEGIN;
    while (!async_task_is_finished(&self->referee->task)) ASYNC_YIELD;
    ASYNC_END;
}

TEST(a_ping_pong_pair_lets_a_third_task_run) {
    async_pool_t *pool = pool_new(1, NULL);
    int strokes = 0;
    referee_t referee = ASYNC_NEW(referee_t, .strokes = &strokes);
    player_t players[2];
    for (int i = 0; i < 2; i++)
        players[i] = ASYNC_NEW(player_t, .partner = &players[1 - i], .strokes = &strokes,
                               .referee = &referee);
    for (int i = 0; i < 2; i++) SPAWN(&pool->executor, players[i]);
    await_referee_t outsider = ASYNC_NEW(await_referee_t, .referee = &referee);
    assert_int_equal(async_pool_block_on(pool, &outsider.future), 0);
    pool_free(pool);
    assert_in_range(referee.out, REFEREE_STROKE, REFEREE_STROKE + 1);
}

/* A wakes B, and blocks its worker until B has run. */
static void wake_then_block(async_pool_t *pool) {
    latch_t ran = LATCH_INIT;
    gate_t gate = ASYNC_NEW(gate_t);
    errand_t b = ASYNC_NEW(errand_t, .after = &gate, .raise = &ran);
    errand_t a = ASYNC_NEW(errand_t, .wake = &gate, .block = &ran, .block_count = 1);
    SPAWN(&pool->executor, b);
    await_waiting(&gate);
    assert_int_equal(async_pool_block_on(pool, &a.future), 0);
    assert_int_equal(async_task_wait(&b.task), 0);
}

TEST(an_idle_worker_runs_what_a_stuck_one_woke) {
    for (size_t workers = 2; workers <= 4; workers++) {
        async_pool_t *pool = pool_new(workers, NULL);
        for (int round = 0; round < 50; round++) wake_then_block(pool);
        pool_free(pool);
    }
}

/* The other worker is given a task that never waits before the first one gets stuck. */
TEST(a_busy_worker_runs_what_a_stuck_one_spawned) {
    enum { CHILDREN = 20 };
    async_pool_t *pool = pool_new(2, NULL);
    latch_t ran = LATCH_INIT, started = LATCH_INIT;
    atomic_bool over = false;
    errand_t children[CHILDREN];
    for (int i = 0; i < CHILDREN; i++) children[i] = ASYNC_NEW(errand_t, .raise = &ran);
    errand_t busy[2];
    for (int i = 0; i < 2; i++) {
        busy[i] = ASYNC_NEW(errand_t, .started = &started, .spin = &over);
        SPAWN(&pool->executor, busy[i]);
    }
    latch_await(&started, 2);
    errand_t stuck = ASYNC_NEW(errand_t, .spawn = children, .spawn_count = CHILDREN, .block = &ran,
                               .block_count = CHILDREN);
    assert_int_equal(async_pool_block_on(pool, &stuck.future), 0);
    pool_free(pool);
    assert_int_equal(ran.count, CHILDREN);
}

/* The worker that ran the timers is the one that gets stuck. */
TEST(timers_go_on_beside_a_stuck_worker) {
    for (size_t workers = 2; workers <= 4; workers++) {
        async_pool_t *pool = pool_new(workers, NULL);
        for (int round = 0; round < 10; round++) {
            latch_t stuck = LATCH_INIT, done = LATCH_INIT;
            errand_t hog =
                ASYNC_NEW(errand_t, .naps = 1, .raise = &stuck, .block = &done, .block_count = 1);
            errand_t napper = ASYNC_NEW(errand_t, .naps = 5, .raise = &done);
            SPAWN(&pool->executor, hog);
            if (round % 2) latch_await(&stuck, 1);
            assert_int_equal(async_pool_block_on(pool, &napper.future), 0);
            assert_int_equal(async_task_wait(&hog.task), 0);
        }
        pool_free(pool);
    }
}

TEST(timers_go_on_while_every_worker_is_busy) {
    async_pool_t *pool = pool_new(1, NULL);
    atomic_bool over = false;
    errand_t busy = ASYNC_NEW(errand_t, .spin = &over), napper = ASYNC_NEW(errand_t, .naps = 5);
    SPAWN(&pool->executor, busy);
    assert_int_equal(async_pool_block_on(pool, &napper.future), 0);
    pool_free(pool);
}

enum { TURNS = 8 };

typedef struct {
    int size, served;
    long polls;
} crowd_t;

/* Yields until every member of its crowd has had some turns. */
typedef struct {
    ASYNC_CORO_VOID;
    crowd_t *crowd;
    int turns;
    async_task_t task;
} member_t;

ASYNC_FN(member_t) {
    ASYNC_BEGIN;
    while (self->crowd->served < self->crowd->size) {
        CHECK(++self->crowd->polls < 4L * TURNS * self->crowd->size);
        self->crowd->served += ++self->turns == TURNS;
        ASYNC_YIELD;
    }
    ASYNC_END;
}

/* At some sizes, the traffic between a ring and the inbox could pass the same tasks over. */
TEST(more_tasks_than_a_ring_holds_all_get_turns) {
    async_pool_t *pool = pool_new(1, NULL);
    for (int size = ASYNC__RING_SIZE - 1; size <= 4 * ASYNC__RING_SIZE;
         size += size % 32 ? 1 : 32) {
        crowd_t crowd = {.size = size};
        latch_t held = LATCH_INIT, go = LATCH_INIT;
        errand_t holder = ASYNC_NEW(errand_t, .raise = &held, .block = &go, .block_count = 1);
        SPAWN(&pool->executor, holder);
        latch_await(&held, 1);
        member_t *members = allocate((size_t)size * sizeof *members);
        for (int i = 0; i < size; i++) {
            members[i] = ASYNC_NEW(member_t, .crowd = &crowd);
            SPAWN(&pool->executor, members[i]);
        }
        latch_raise(&go);
        assert_int_equal(async_pool_wait_idle(pool, ASYNC_FOREVER), 0);
        assert_int_equal(crowd.served, size);
        free(members);
    }
    pool_free(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ping_pong_pair_lets_a_third_task_run),
        cmocka_unit_test(an_idle_worker_runs_what_a_stuck_one_woke),
        cmocka_unit_test(a_busy_worker_runs_what_a_stuck_one_spawned),
        cmocka_unit_test(timers_go_on_beside_a_stuck_worker),
        cmocka_unit_test(timers_go_on_while_every_worker_is_busy),
        cmocka_unit_test(more_tasks_than_a_ring_holds_all_get_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
