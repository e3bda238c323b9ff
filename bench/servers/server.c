/* SPDX-License-Identifier: MIT */
/* bench-server-RUNTIME LOAD: the server for that load of bench-load. */
#include "server.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

int main(int argc, char **argv) {
    for (const bench_server_t *server = bench_servers; argc == 2 && server->name; server++) {
        if (strcmp(argv[1], server->name) != 0) continue;
        server->run();
        return EXIT_SUCCESS;
    }
    fputs("the argument is one of:", stderr);
    for (const bench_server_t *server = bench_servers; server->name; server++)
        fprintf(stderr, " %s", server->name);
    fputc('\n', stderr);
    return EXIT_USAGE;
}
