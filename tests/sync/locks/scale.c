/* SPDX-License-Identifier: MIT */
/* Very many waiters. */
#include "../../time/fixture.h"
#include <libasync/sync.h>

enum { COUNT = MANY(100000, 24) };

static async_mutex_t mutex;
static size_t polls;

typedef struct {
    ASYNC_CORO(int64_t);
    async_mutex_lock_t lock;
    async_poll_fn_t counted;
    async_sleep_t sleep;
} contender_t;

static int poll_and_count(void *future, async_context_t *cx) {
    polls++;
    return async_future_poll(future, cx) == ASYNC_READY ? 0 : ASYNC_EINPROGRESS;
}

ASYNC_FN(contender_t) {
    ASYNC_BEGIN;
    self->lock = async_mutex_lock(&mutex);
    AWAIT(self->counted, async_poll_fn(poll_and_count, NULL, &self->lock.future));
    AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(1)));
    ASYNC_RETURN(async_timers_now(&timers));
    ASYNC_FINALLY { async_mutex_unlock(&self->lock.out); }
    ASYNC_END;
}

static contender_t contenders[COUNT];

static void make_contenders(void) {
    start();
    polls = 0;
    for (int i = 0; i < COUNT; i++) contenders[i] = ASYNC_NEW(contender_t);
}

static void assert_served_in_order(void) {
    for (int i = 0; i < COUNT; i++) assert_int_equal(contenders[i].out, ASYNC_MS(i + 1));
    assert_int_equal(polls, 2 * COUNT - 1);
}

TEST(tasks_on_one_mutex_are_each_polled_twice) {
    static async_task_t tasks[COUNT];
    make_contenders();
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(async_spawn(&local.executor, &tasks[i], &contenders[i].future), 0);
    assert_int_equal(async_local_run(&local), 0);
    assert_served_in_order();
}

TEST(so_are_the_children_of_one_join) {
    static async_join_node_t nodes[COUNT];
    async_join_many_t join =
        async_join_many(async_futures_array(contenders, COUNT), nodes, ASYNC_JOIN_ALL);
    make_contenders();
    assert_int_equal(async_local_block_on(&local, &join.future), 0);
    assert_served_in_order();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_on_one_mutex_are_each_polled_twice),
        cmocka_unit_test(so_are_the_children_of_one_join),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
