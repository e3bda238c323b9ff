/* SPDX-License-Identifier: MIT */
/* A very large join: the polls stay in proportion to the wakes. */
#include "script.h"

enum { CHILDREN = MANY(100000, 80), COPRIME_STRIDE = 7919 };

static spy_t spy;
static script_t scripts[CHILDREN];
static scripted_t children[CHILDREN];
static async_join_node_t nodes[CHILDREN];

static async_join_many_t begin(async_join_mode_t mode) {
    spy_init(&spy);
    for (size_t i = 0; i < CHILDREN; i++) {
        scripts[i] = (script_t){0};
        children[i] = scripted(&scripts[i]);
    }
    return async_join_many(async_futures_array(children, CHILDREN), nodes, mode);
}

static void assert_each_polled_twice(const async_join_many_t *join) {
    assert_int_equal(join->out, CHILDREN);
    for (int i = 0; i < CHILDREN; i++) {
        assert_int_equal(scripts[i].polls, 2);
        assert_int_equal(children[i].out, i);
    }
    assert_int_equal(spy.wakes, CHILDREN);
    assert_int_equal(spy.clones, 0);
}

TEST(each_wake_costs_one_poll) {
    async_join_many_t join = begin(ASYNC_JOIN_ALL);
    for (int i = 0, next = 0; i < CHILDREN; i++, next = (next + COPRIME_STRIDE) % CHILDREN) {
        assert_pending(join, &spy.cx);
        script_succeed(&scripts[next], next);
    }
    assert_ready(join, &spy.cx, 0);
    assert_each_polled_twice(&join);
}

TEST(a_window_holds_all_the_way) {
    enum { WINDOW = 64 };
    async_join_many_t join = async_join_windowed(begin(ASYNC_JOIN_ALL), WINDOW);
    for (int i = 0; i < CHILDREN; i++) {
        assert_pending(join, &spy.cx);
        if (i + WINDOW < CHILDREN) {
            assert_int_equal(scripts[i + WINDOW - 1].polls, 1);
            assert_int_equal(scripts[i + WINDOW].polls, 0);
        }
        script_succeed(&scripts[i], i);
    }
    assert_ready(join, &spy.cx, 0);
    assert_each_polled_twice(&join);
}

TEST(slow_drops_end_one_by_one) {
    async_join_many_t join = begin(ASYNC_JOIN_ALL);
    assert_pending(join, &spy.cx);
    for (size_t i = 0; i < CHILDREN; i++) scripts[i].slow_drop = true;
    for (size_t i = 0; i < CHILDREN; i++) {
        assert_drop_pending(join, &spy.cx);
        script_release(&scripts[i]);
    }
    assert_dropped(join, &spy.cx, ASYNC_ECANCELED);
    for (size_t i = 0; i < CHILDREN; i++) assert_script_dropped(scripts[i]);
    assert_int_equal(spy.clones, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_wake_costs_one_poll),
        cmocka_unit_test(a_window_holds_all_the_way),
        cmocka_unit_test(slow_drops_end_one_by_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
