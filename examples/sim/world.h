/* SPDX-License-Identifier: MIT */
/* tcp-proxy's coroutines between an echo server and some clients, on a network that misbehaves. */
#ifndef SIM_WORLD_H
#define SIM_WORLD_H

#include <libasync/sim.h>

/* The network's memory and faults. The rest is zero. */
async_sim_options_t world_options(void);

/* The scenario, whose subject is the proxy. It adds the clients' attempts to the `size_t` given. */
int world_run(async_sim_t *sim, void *attempts);

#endif
