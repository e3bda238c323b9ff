/* SPDX-License-Identifier: MIT */
/* libuv's UDP echo server. It receives with recvmmsg, and answers each batch from the same buffer
 * with one sendmmsg. That is what uv_udp_try_send2() does from libuv 1.50 on; it is called directly
 * so that an older libuv is not held to a call for each datagram. libuv has no GSO or GRO. */
#include "libuv.h"

enum { BATCH = 20, CHUNK_SIZE = 64 << 10 }; /* libuv's most, and its room for each datagram */

static struct mmsghdr answers[BATCH];
static struct iovec parts[BATCH];
static struct sockaddr_in senders[BATCH];
static unsigned count;

static void lend(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer) {
    static char bytes[BATCH * CHUNK_SIZE];
    (void)handle, (void)wanted;
    *buffer = (uv_buf_t){.base = bytes, .len = sizeof bytes};
}

/* The answers always fit, which it checks. */
static void on_datagram(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *sender, unsigned flags) {
    BENCH_CHECK(size >= 0);
    if (sender) {
        BENCH_CHECK((flags & UV_UDP_MMSG_CHUNK) && count < BATCH);
        senders[count] = *(const struct sockaddr_in *)(const void *)sender;
        parts[count++] = (struct iovec){buffer->base, (size_t)size};
    } else if (count > 0) {
        uv_os_fd_t fd;
        BENCH_CHECK(uv_fileno((uv_handle_t *)udp, &fd) == 0);
        BENCH_CHECK(sendmmsg(fd, answers, count, 0) == (int)count);
        count = 0;
    }
}

void bench_uv_serve_udp(void) {
    static uv_udp_t udp;
    struct sockaddr_in address;
    int size = sizeof address;
    for (size_t i = 0; i < BATCH; i++)
        answers[i].msg_hdr = (struct msghdr){.msg_name = &senders[i],
                                             .msg_namelen = sizeof senders[i],
                                             .msg_iov = &parts[i],
                                             .msg_iovlen = 1};
    BENCH_CHECK(uv_ip4_addr("127.0.0.1", 0, &address) == 0);
    BENCH_CHECK(uv_udp_init_ex(uv_default_loop(), &udp, AF_INET | UV_UDP_RECVMMSG) == 0);
    BENCH_CHECK(uv_udp_bind(&udp, (struct sockaddr *)&address, 0) == 0);
    BENCH_CHECK(uv_udp_getsockname(&udp, (struct sockaddr *)&address, &size) == 0);
    BENCH_CHECK(uv_udp_recv_start(&udp, lend, on_datagram) == 0);
    bench_announce(ntohs(address.sin_port));
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
