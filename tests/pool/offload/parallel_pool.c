/* SPDX-License-Identifier: MIT */
/* Run-on and the parallel join on the work-stealing pool. */
#include "fixture.h"

enum { WORKERS = 3 };

static async_pool_worker_t workers[WORKERS];
static async_pool_t pool;
static const char key;

/* Holds its thread until `parties` have come, so it ends only if they run at the same time. */
typedef struct {
    ASYNC_FUTURE_VOID;
    int parties;
} meet_t;

static async_poll_t meet_poll(meet_t *self, async_context_t *cx) {
    atomic_int *arrived = async_context_lookup(cx, &key);
    (*arrived)++;
    WAIT_UNTIL(*arrived >= self->parties);
    return ASYNC_READY;
}

ASYNC_LEAF(meet_t, meet_poll, async_no_drop);

static void open_pool(void) { assert_int_equal(async_pool_init(&pool, workers, WORKERS, NULL), 0); }

static void close_pool(void) { assert_int_equal(async_pool_close(&pool, ASYNC_FOREVER), 0); }

TEST(run_on_runs_beside_its_caller) {
    open_pool();
    atomic_int arrived = 0;
    meet_t there = ASYNC_NEW(meet_t, .parties = 2), here = there;
    async_run_on_t run = async_run_on(&pool.executor, &there.future);
    async_join_t both = async_join(async_futures2(&run.future, &here.future), ASYNC_JOIN_ALL);
    async_bind_t bind = async_bind(&key, &arrived, &both.future);
    assert_int_equal(async_block_on(&bind.future), 0);
    assert_int_equal(arrived, 2);
    close_pool();
}

TEST(children_run_at_once_whether_joined_from_outside_or_inside) {
    open_pool();
    for (int round = 0; round < 20; round++) {
        atomic_int arrived = 0;
        meet_t children[WORKERS];
        async_parallel_node_t nodes[WORKERS];
        for (size_t i = 0; i < WORKERS; i++) children[i] = ASYNC_NEW(meet_t, .parties = WORKERS);
        async_join_parallel_t join = async_join_parallel(
            &pool.executor, async_futures_array(children, WORKERS), nodes, ASYNC_JOIN_ALL);
        async_bind_t bind = async_bind(&key, &arrived, &join.future);
        assert_int_equal(
            round % 2 ? async_pool_block_on(&pool, &bind.future) : async_block_on(&bind.future), 0);
        assert_int_equal(join.out, WORKERS);
    }
    close_pool();
}

TEST(an_error_ends_a_sleep_on_another_worker) {
    open_pool();
    async_sleep_t sleep = async_sleep(ASYNC_FOREVER);
    async_ready_t failure = async_ready(ASYNC_EEOF);
    async_parallel_node_t nodes[2];
    async_join_parallel_t join =
        async_join_parallel(&pool.executor, async_futures2(&sleep.future, &failure.future), nodes,
                            ASYNC_JOIN_FIRST_ERROR);
    assert_int_equal(async_block_on(&join.future), ASYNC_EEOF);
    assert_int_equal(sleep.error, ASYNC_ECANCELED);
    close_pool();
}

TEST(a_drop_reaches_through_the_pool_to_a_blocking_job) {
    open_pool();
    async_blocking_pool_t *blocking = blocking_new(1);
    async_context_t cx = async_context_noop();
    call_t call = {.result = 7};
    call.future = async_blocking(blocking, hold, &call);
    async_run_on_t run = async_run_on(&pool.executor, &call.future.future);
    assert_pending(run, &cx);
    WAIT_UNTIL(call.entries > 0);
    assert_drop_pending(run, &cx);
    WAIT_UNTIL(call.told);
    assert_drop_pending(run, &cx);
    call.open = true;
    assert_int_equal(drop_fully(&run.future), 0);
    assert_int_equal(call.future.out, 7);
    close_pool();
    blocking_free(blocking);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(run_on_runs_beside_its_caller),
        cmocka_unit_test(children_run_at_once_whether_joined_from_outside_or_inside),
        cmocka_unit_test(an_error_ends_a_sleep_on_another_worker),
        cmocka_unit_test(a_drop_reaches_through_the_pool_to_a_blocking_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
