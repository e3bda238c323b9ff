/* SPDX-License-Identifier: MIT */
/* A simulation's random numbers, all of which follow from its seed. */
#include "sim.h"

/* SplitMix64, whose neighbouring seeds give unrelated sequences. */
static uint64_t next_random(async_sim_t *sim) {
    uint64_t z = sim->random_ += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

uint64_t async_sim_random(async_sim_t *sim, uint64_t bound) {
    return bound ? next_random(sim) % bound : 0;
}

bool async__sim_chance(async_sim_t *sim, double chance) {
    return chance > 0 && (double)(next_random(sim) >> 11) * 0x1p-53 < chance;
}
