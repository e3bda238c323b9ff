/* SPDX-License-Identifier: MIT */
/* On the real clock, so time is only ever checked from below. */
#include "test.h"
#include <libasync/host.h>
#include <libasync/internal/clock.h>
#include <limits.h>

TEST(system_timeouts_round_up_and_clamp) {
    assert_int_equal(async__timeout_ms(INT64_MIN), 0);
    assert_int_equal(async__timeout_ms(0), 0);
    assert_int_equal(async__timeout_ms(ASYNC_US(300)), 1);
    assert_int_equal(async__timeout_ms(ASYNC_MS(1)), 1);
    assert_int_equal(async__timeout_ms(ASYNC_MS(1) + 1), 2);
    assert_int_equal(async__timeout_ms(ASYNC_SECONDS(30 * 86400)), INT_MAX);
    assert_int_equal(async__timeout_ms(ASYNC_FOREVER - 1), INT_MAX);
    assert_int_equal(async__timeout_ms(ASYNC_FOREVER), -1);
}

TEST(an_unpark_ends_one_sleep) {
    async_host_park_t host;
    assert_int_equal(async_host_park_init(&host), 0);
    async_park_unpark(&host.park);
    async_park_unpark(&host.park);
    assert_int_equal(async_park_wait(&host.park, 0), 0);
    assert_int_equal(async_park_wait(&host.park, ASYNC_FOREVER), 0);
    int64_t start_ns = async_host_now();
    assert_int_equal(async_park_wait(&host.park, ASYNC_MS(2)), 0);
    assert_true(async_park_now(&host.park) - start_ns >= ASYNC_MS(2));
    async_host_park_close(&host);
}

typedef struct {
    ASYNC_CORO(int64_t);
    int64_t start_ns;
    async_sleep_t sleep;
} computer_t;

ASYNC_FN(computer_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->sleep, async_sleep(1));
    self->start_ns = async_host_now() + ASYNC_MS(5);
    while (async_host_now() < self->start_ns) {
    }
    AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(3)));
    ASYNC_RETURN(async_host_now() - self->start_ns);
    ASYNC_END;
}

TEST(a_sleep_after_a_computation_is_not_early) {
    computer_t computer = ASYNC_NEW(computer_t, .start_ns = 0);
    assert_int_equal(async_block_on(&computer.future), 0);
    assert_true(computer.out >= ASYNC_MS(3));
}

static async_task_t child;
static async_sleep_t nap;

static int spawn_and_misbehave(void *data, async_context_t *cx) {
    async_ready_t *inner = data;
    nap = async_sleep(ASYNC_SECONDS(3600));
    assert_int_equal(async_spawn(cx->executor, &child, &nap.future), 0);
    assert_int_equal(async_block_on(&inner->future), ASYNC_EDEADLK);
    assert_int_equal(async_task_wait(&child), ASYNC_EDEADLK);
    return ASYNC_EUSER(1);
}

TEST(refuses_to_nest_and_drops_what_is_left) {
    async_ready_t inner = async_ready(0);
    async_poll_fn_t outer = async_poll_fn(spawn_and_misbehave, NULL, &inner);
    assert_int_equal(async_block_on(&outer.future), ASYNC_EUSER(1));
    assert_int_equal(async_block_on(&inner.future), 0);
    assert_true(async_task_is_finished(&child));
    assert_int_equal(async_task_wait(&child), ASYNC_ECANCELED);
    assert_int_equal(async_task_wait(&child), ASYNC_ECONSUMED);
    assert_int_equal(async_task_wait(&(async_task_t){0}), ASYNC_EINVAL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(system_timeouts_round_up_and_clamp),
        cmocka_unit_test(an_unpark_ends_one_sleep),
        cmocka_unit_test(a_sleep_after_a_computation_is_not_early),
        cmocka_unit_test(refuses_to_nest_and_drops_what_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
