/* SPDX-License-Identifier: MIT */
/* sim-demo [--seed N] [--seeds COUNT] [--trace]
 *
 * Runs world.c from seed N on, and exits 0 if every client got its bytes back and nothing was left
 * behind. A seed always prints the same bytes.
 */
#include "../options.h"
#include "world.h"
#include <inttypes.h>
#include <stdio.h>

static void print_line(void *data, const char *line) {
    (void)data;
    puts(line);
}

int main(int argc, char **argv) {
    static async_sim_t sim;
    options_t flags = options_parse("sim-demo", "Snr", 0, argc, argv);
    async_sim_options_t options = world_options();
    options.seed = flags.seed;
    options.trace = flags.trace;
    options.writer.line = print_line;

    size_t attempts = 0;
    if (async_sim_explore(&sim, &options, flags.seeds, world_run, &attempts) != 0) {
        printf("To replay it, run: sim-demo --seed %" PRIu64 " --trace\n", options.seed);
        return 1;
    }
    printf("%u from seed %" PRIu64 " passed: every client was answered, in %" PRIu64 " attempts\n",
           flags.seeds, flags.seed, (uint64_t)attempts);
    return 0;
}
