/* SPDX-License-Identifier: MIT */
/* The locks under an executor, on the virtual clock. */
#include "../../time/fixture.h"
#include <libasync/sync.h>

TEST(a_head_that_times_out_strands_nobody) {
    async_semaphore_t semaphore = ASYNC_SEMAPHORE_INIT(2);
    async_semaphore_acquire_t big = async_semaphore_acquire(&semaphore, 3);
    async_semaphore_acquire_t small = async_semaphore_acquire(&semaphore, 1);
    async_timeout_t timeout = async_timeout(ASYNC_MS(5), &big.future);
    async_join_t join = async_join(async_futures2(&timeout.future, &small.future), ASYNC_JOIN_ALL);
    start();
    assert_int_equal(async_local_block_on(&local, &join.future), ASYNC_ETIMEDOUT);
    assert_true(async_succeeded(&small));
    assert_now(ASYNC_MS(5));
    assert_int_equal(async_semaphore_available(&semaphore), 1);
    assert_nothing_left();
}

TEST(a_parked_future_is_reported_as_a_deadlock) {
    async_mutex_t mutex = {0};
    async_mutex_lock_t holder = async_mutex_lock(&mutex), parked = holder, awaited = holder;
    async_context_t *cx = start();
    assert_ready(holder, cx, 0);
    assert_pending(parked, cx);
    async_mutex_unlock(&holder.out);
    assert_int_equal(async_local_block_on(&local, &awaited.future), ASYNC_ESTALLED);
    assert_dropped(parked, cx, ASYNC_ECANCELED);
    assert_int_equal(async_mutex_try_lock(&mutex, &holder.out), 0);
}

TEST(a_race_drops_the_lock_that_lost) {
    async_mutex_t mutex = {0};
    async_mutex_lock_t holder = async_mutex_lock(&mutex), loser = holder, next = holder;
    async_sleep_t sleep = async_sleep(ASYNC_MS(1));
    async_select_t race = async_select(async_futures2(&sleep.future, &loser.future));
    async_context_t *cx = start();
    assert_ready(holder, cx, 0);
    assert_pending(race, cx);
    async_mutex_unlock(&holder.out);
    pass(ASYNC_MS(1));
    assert_ready(race, cx, 0);
    assert_int_equal(race.out, 0);
    assert_ready(next, cx, 0);
    assert_nothing_left();
}

typedef struct {
    ASYNC_CORO_VOID;
    async_mutex_t *mutex;
    unsigned turns;
    async_mutex_lock_t lock;
} spinner_t;

ASYNC_FN(spinner_t) {
    ASYNC_BEGIN;
    for (;; self->turns++) {
        AWAIT(self->lock, async_mutex_lock(self->mutex));
        async_mutex_unlock(&self->lock.out);
    }
    ASYNC_END;
}

TEST(an_uncontended_loop_yields_and_can_be_cancelled) {
    async_mutex_t mutex = {0};
    async_token_t token = {0};
    spinner_t spinner = ASYNC_NEW(spinner_t, .mutex = &mutex);
    async_with_token_t with = async_with_token(&token, &spinner.future);
    async_task_t task = {0};
    start();
    assert_int_equal(async_spawn(&local.executor, &task, &with.future), 0);
    (void)async_local_round(&local);
    async_token_cancel(&token);
    assert_int_equal(async_local_run(&local), 0);
    assert_int_equal(spinner.turns, ASYNC_BUDGET);
    assert_int_equal(async_task_take(&task), ASYNC_ECANCELED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_head_that_times_out_strands_nobody),
        cmocka_unit_test(a_parked_future_is_reported_as_a_deadlock),
        cmocka_unit_test(a_race_drops_the_lock_that_lost),
        cmocka_unit_test(an_uncontended_loop_yields_and_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
