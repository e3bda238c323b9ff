/* SPDX-License-Identifier: MIT */
/* What the servers share with each other, and with their loads. */
#ifndef BENCH_SERVERS_SERVER_H
#define BENCH_SERVERS_SERVER_H

#include "../common/bench.h"

/* `run` announces a port on the loopback address, and answers the load of that name until the
 * process is ended. */
typedef struct {
    const char *name;
    void (*run)(void);
} bench_server_t;

/* Each program defines this: an array that ends in a zeroed entry. */
extern const bench_server_t bench_servers[];

enum { BENCH_FILE_SIZE = 256 << 10 };

/* What the file holds. */
const char *bench_file_bytes(void);

/* A descriptor of a new file of those bytes, which has no name and is in the page cache. */
int bench_file(void);

#endif
