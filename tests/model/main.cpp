/* SPDX-License-Identifier: MIT */
/* model-check SCENARIO [--weakened]
 *
 * Explores one scenario, and prints the history of a run that fails. With --weakened, it changes
 * the scenario's one memory order, and exits 0 only if that is caught.
 */
#include "bridge.h"

namespace {

const model_scenario_t *scenario;
bool weakened;

struct Run : rl::test_suite<Run, 1> {
    static const rl::thread_id_t dynamic_thread_count = MAX_THREADS - 1;

    void thread(unsigned) {
        forget_memory(true);
        reset_threads();
        scenario->run();
        forget_memory(false);
    }
};

const model_scenario_t *find_scenario(const char *name) {
    for (const model_scenario_t *const *subject = model_subjects; *subject; subject++)
        for (const model_scenario_t *each = *subject; each->name; each++)
            if (strcmp(name, each->name) == 0) return each;
    return nullptr;
}

} // namespace

model_order_t order_at(const model_site_t *site) {
    bool chosen = weakened && site->op == scenario->weakened.op &&
                  strcmp(site->function, scenario->weakened.function) == 0;
    return chosen ? scenario->weakened.order : site->order;
}

void model_fail(const char *file, int line, const char *message) {
    rl::ctx().fail_test(message, rl::test_result_user_assert_failed,
                        rl::debug_info("", file, unsigned(line)));
}

int main(int argc, char **argv) {
    weakened = argc == 3 && strcmp(argv[2], "--weakened") == 0;
    scenario = argc == 2 + weakened ? find_scenario(argv[1]) : nullptr;
    if (!scenario) {
        std::cerr << "Usage: model-check SCENARIO [--weakened]\n";
        return 2;
    }

    async_panic_set_hook(model_fail);
    std::ostream nowhere(nullptr);
    rl::test_params params;
    params.search_type = scenario->preemptions ? rl::sched_bound : rl::sched_random;
    params.context_bound = scenario->preemptions;
    params.iteration_count = scenario->random_runs;
    params.execution_depth_limit = 20000;
    params.progress_stream = &nowhere;
    if (weakened) params.output_stream = &nowhere;
    bool passed = rl::simulate<Run>(params);
    std::cout << rl::test_result_str(params.test_result) << " after " << params.stop_iteration
              << " runs\n";
    return passed == weakened;
}
