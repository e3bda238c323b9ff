/* SPDX-License-Identifier: MIT */
/* For the load generators: starting a server, and connecting to it. */
#ifndef BENCH_START_H
#define BENCH_START_H

#include "common/bench.h"
#include <stdio.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    clockid_t clock; /* of its CPU time */
    uint16_t port;
    FILE *output; /* close this after the server has ended, for it may have more to say */
} bench_process_t;

/* Starts a server, which cannot outlive this process, and returns once it listens. Its first line
 * must end with its port. Redis cannot choose one, so an argument of FREE_PORT is replaced with
 * one, and then the server must say when it is "Ready to accept". */
bench_process_t bench_start(char **command);

enum { BENCH_PATIENCE_S = 60 };

/* A blocking connection to the loopback port. A read of it fails after BENCH_PATIENCE_S. */
int bench_connect(uint16_t port);

#endif
