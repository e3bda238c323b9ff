/* SPDX-License-Identifier: MIT */
/* The cancel sweep over tcp-proxy, in the world of sim-demo. */
#include "../../examples/sim/world.h"
#include "test.h"

TEST(the_proxy_leaves_nothing_behind_wherever_it_is_aborted) {
    static async_sim_t sim;
    for (uint64_t seed = 1; seed <= 2; seed++) {
        async_sim_options_t options = world_options();
        options.seed = seed;
        assert_int_equal(async_sim_sweep(&sim, &options, world_run, &(size_t){0}), 0);
        assert_true(options.point > 200);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_proxy_leaves_nothing_behind_wherever_it_is_aborted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
