/* SPDX-License-Identifier: MIT */
/* The network's memory: the caller's blocks, from the free list or else the untouched end. */
#include "network.h"

void *async__sim_take_block(async_sim_t *sim) {
    void *block = async__list_pop(&sim->free_);
    if (block) return block;
    if (sim->options_.blocks && sim->blocks_touched_ < sim->options_.block_count)
        return &sim->options_.blocks[sim->blocks_touched_++];
    async__sim_fail(sim, ASYNC_ENOMEM, "the network is out of memory: give it more blocks");
    return NULL;
}

void async__sim_free_block(async_sim_t *sim, void *block) { async__list_push(&sim->free_, block); }
