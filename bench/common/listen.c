/* SPDX-License-Identifier: MIT */
#include "bench.h"
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>

void bench_announce(unsigned port) { BENCH_CHECK(printf("%u\n", port) > 0 && fflush(stdout) == 0); }

int bench_listen(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    BENCH_CHECK(fd >= 0 && setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    BENCH_CHECK(bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, SOMAXCONN) == 0);
    BENCH_CHECK(getsockname(fd, (struct sockaddr *)&address, &size) == 0);
    bench_announce(ntohs(address.sin_port));
    return fd;
}
