/* SPDX-License-Identifier: MIT */
/* libev's echo server: the two system calls, made in the callback. An answer this small always
 * fits, which it checks. */
#include "../common/bench.h"
#include <ev.h>
#include <sys/socket.h>
#include <unistd.h>

static ev_io *next, *end;

static void on_readable(struct ev_loop *loop, ev_io *client, int events) {
    char buffer[BENCH_BUFFER_SIZE];
    ssize_t size = recv(client->fd, buffer, sizeof buffer, 0);
    (void)events;
    if (size > 0) {
        BENCH_CHECK(send(client->fd, buffer, (size_t)size, MSG_NOSIGNAL) == size);
        return;
    }
    BENCH_CHECK(size == 0);
    ev_io_stop(loop, client);
    close(client->fd);
}

static void on_connection(struct ev_loop *loop, ev_io *listener, int events) {
    int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK);
    (void)events;
    BENCH_CHECK(fd >= 0);
    ev_io_init(next, on_readable, fd, EV_READ);
    ev_io_start(loop, next);
    if (++next == end) ev_io_stop(loop, listener);
}

void bench_echo(size_t connections) {
    static ev_io listener;
    next = bench_array(connections, sizeof *next);
    end = next + connections;
    ev_io_init(&listener, on_connection, bench_listen(), EV_READ);
    ev_io_start(EV_DEFAULT, &listener);
    ev_run(EV_DEFAULT, 0);
}
