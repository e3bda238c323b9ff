/* SPDX-License-Identifier: MIT */
/* The loads that bench-load puts on a server. */
#ifndef BENCH_SERVERS_LOAD_H
#define BENCH_SERVERS_LOAD_H

#include "../start.h"

typedef struct {
    const char *name;
    void (*prepare)(uint16_t port); /* connects and warms the server up, which is not measured */
    void (*run)(size_t count);      /* does that many operations, and checks the answers */
} bench_load_t;

extern const bench_load_t bench_load_churn, bench_load_file;
extern const bench_load_t bench_load_kv, bench_load_kv_pipeline;
extern const bench_load_t bench_load_udp, bench_load_udp_gso;

#endif
