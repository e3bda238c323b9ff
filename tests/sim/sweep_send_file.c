/* SPDX-License-Identifier: MIT */
/* The cancel sweep over sending a file, by each of its two ways, and over a standard stream. */
#include "../os/pooled.h"
#include "sweep.h"
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SIZE = 300000 };

static async_unix_t near;
static int far;
static size_t received_size;
static pthread_t reader;
static async_file_t file;
static uint8_t contents[SIZE], received[SIZE + 1], buffer[SIZE / 2];

static void open_file(void) {
    char path[] = "sweep-XXXXXX";
    int fd = mkstemp(path);
    MUST(unlink(path));
    for (size_t i = 0; i < SIZE; i++) contents[i] = (uint8_t)(i % 251);
    EXPECT(write(fd, contents, SIZE) == SIZE);
    MUST(async_file_adopt(&file, fd));
}

static void *read_to_the_end(void *unused) {
    ssize_t count;
    while ((count = read(far, received + received_size, sizeof received - received_size)) > 0)
        received_size += (size_t)count;
    return unused;
}

static void start_reading(int turn) {
    if (turn == 1) MUST(pthread_create(&reader, NULL, read_to_the_end, NULL));
}

/* The socket has too little room, so the send waits for the reader. */
static void send_to(async_stream_t *stream) {
    int fds[2], room = 64 << 10;
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, fds));
    MUST(setsockopt(fds[0], SOL_SOCKET, SO_SNDBUF, &room, sizeof room));
    MUST(async_unix_adopt(&near, fds[0]));
    far = fds[1];
    received_size = 0;
    lend_pool(&runtime);
    open_file();
    async_send_file_t future = async_send_file(stream, &file, 0, SIZE, buffer, sizeof buffer);
    EXPECT(sweep(future, start_reading) == (future.out == SIZE));
    async_send_file_t rest =
        async_send_file(stream, &file, future.out, SIZE - future.out, buffer, sizeof buffer);
    MUST(await(rest));
    close_and_wait(async_close(&near));
    close_and_wait(async_close(&file));
    close_lent_pool();
    MUST(pthread_join(reader, NULL));
    close(far);
    EXPECT(received_size == SIZE && memcmp(received, contents, SIZE) == 0);
}

SWEEP(send_file_to_a_socket) { send_to(&near.stream); }

SWEEP(send_file_through_a_layer) {
    static async_reader_t layer;
    static char held[16];
    layer = async_reader(&near.stream, held, sizeof held);
    send_to(&layer.stream);
}

static void type_a_key(int turn) { EXPECT(write(far, turn == 0 ? "a" : "b", 1) == 1); }

SWEEP(standard_input) {
    static async_standard_t input;
    int fds[2];
    MUST(pipe(fds));
    MUST(dup2(fds[0], 0));
    close(fds[0]);
    far = fds[1];
    MUST(async_standard_open(&input, 0));
    async_read_t future = async_read(&input.stream, received, 1);
    size_t taken = sweep(future, type_a_key) ? future.out : 0;
    close_and_wait(async_close(&input));
    close(far);
    EXPECT(read(0, received + taken, 8) == (ssize_t)(2 - taken) && memcmp(received, "ab", 2) == 0);
}
