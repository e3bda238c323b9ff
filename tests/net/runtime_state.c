/* SPDX-License-Identifier: MIT */
/* A runtime's counters, and what is left of one that is abandoned. */
#include "fixture.h"

TEST(counters_count_the_polls) {
    size_t before = async_runtime_counters(&runtime).polls;
    async_yield_t yield = async_yield();
    async_task_t task = {0};
    assert_int_equal(async_spawn(net_executor, &task, &yield.future), 0);
    assert_int_equal(net_run(), 0);
    assert_int_equal(async_runtime_counters(&runtime).polls, before + 2);
}

/* The teardown shows that its descriptors are closed. */
TEST(an_abandoned_runtime_refuses_spawns) {
    static async_runtime_t other;
    async_runtime_options_t options = {.reactor.backend = async_reactor_backend(hand->reactor)};
    async_yield_t yield = async_yield();
    async_task_t task = {0};
    assert_int_equal(async_runtime_init(&other, &options), 0);
    async_runtime_abandon(&other);
    assert_int_equal(async_spawn(&other.executor, &task, &yield.future), ASYNC_ESHUTDOWN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(counters_count_the_polls),
        NET_TEST(an_abandoned_runtime_refuses_spawns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
