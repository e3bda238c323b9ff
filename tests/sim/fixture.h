/* SPDX-License-Identifier: MIT */
/* One simulation, with memory for its network and a transcript of what it writes. */
#ifndef TESTS_SIM_FIXTURE_H
#define TESTS_SIM_FIXTURE_H

#include "transcript.h"
#include <libasync/libasync.h>
#include <string.h>

static async_sim_t simulation;

static inline async_sim_options_t default_options(void) {
    static async_sim_block_t blocks[512];
    return (async_sim_options_t){
        .blocks = blocks, .block_count = COUNT_OF(blocks), .writer = *transcribe()};
}

#define EXPECT(condition) ASYNC_SIM_EXPECT(&simulation, condition)
#define MUST(call) EXPECT((call) == 0)

static inline void start(async_task_t *task, async_future_t *future) {
    *task = (async_task_t){0};
    MUST(async_spawn(&simulation.host.executor, task, future));
}

#define await(slot) async_sim_block_on(&simulation, &(slot).future)

static inline void close_and_wait(async_close_t close) { MUST(await(close)); }

/* Connects two sockets on the first host. */
static inline void connect_pair(async_tcp_t *a, async_tcp_t *b) {
    static async_tcp_listener_t listener;
    async_address_t address = async_address_loopback(ASYNC_IPV4, 1);
    MUST(async_tcp_listen(&listener, &simulation.host.reactor, address, NULL));
    async_tcp_connect_t connect = async_tcp_connect(address, NULL);
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    MUST(await(connect));
    MUST(await(accept));
    *a = async_tcp_take(&connect.out);
    *b = async_tcp_take(&accept.out);
    close_and_wait(async_tcp_listener_close(&listener));
}

#endif
