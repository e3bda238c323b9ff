/* SPDX-License-Identifier: MIT */
/* The loads that keep a burst of datagrams in flight from each of several sockets. So few are on
 * their way that none is lost. "udp" sends and receives them separately, as any peer can. "udp_gso"
 * sends each burst as one packet, with GSO, and takes it back with GRO, as a QUIC peer on Linux
 * does.
 */
#include "load.h"
#include <arpa/inet.h>
#include <netinet/udp.h>
#include <poll.h>
#include <string.h>

enum { SOCKETS = 4, BURST = 16, SIZE = 1200, WARM_UP_BURSTS = 4 * SOCKETS };

typedef struct {
    unsigned char datagrams[BURST][SIZE]; /* each starts with its index, and its burst's number */
    bool awaited[BURST];
    size_t missing;
} burst_t;

static struct pollfd sockets[SOCKETS];
static burst_t bursts[SOCKETS];
static bool offloads;

static void describe(struct mmsghdr *message, struct iovec *part) {
    *message = (struct mmsghdr){.msg_hdr = {.msg_iov = part, .msg_iovlen = 1}};
}

static void ask(int fd, burst_t *burst, size_t number) {
    struct mmsghdr messages[BURST];
    struct iovec parts[BURST];
    for (size_t i = 0; i < BURST; i++) {
        burst->datagrams[i][0] = (unsigned char)i;
        memcpy(&burst->datagrams[i][1], &number, sizeof number);
        burst->awaited[i] = true;
        parts[i] = (struct iovec){burst->datagrams[i], SIZE};
        describe(&messages[i], &parts[i]);
    }
    burst->missing = BURST;
    if (offloads)
        BENCH_CHECK(send(fd, burst->datagrams, sizeof burst->datagrams, 0) > 0);
    else
        BENCH_CHECK(sendmmsg(fd, messages, BURST, 0) == BURST);
}

/* Returns whether the whole burst is back. */
static bool hear(int fd, burst_t *burst) {
    static unsigned char answers[BURST][sizeof burst->datagrams + 1];
    struct mmsghdr messages[BURST];
    struct iovec parts[BURST];
    for (size_t i = 0; i < BURST; i++) {
        parts[i] = (struct iovec){answers[i], sizeof answers[i]};
        describe(&messages[i], &parts[i]);
    }
    int count = recvmmsg(fd, messages, BURST, MSG_DONTWAIT, NULL);
    BENCH_CHECK(count > 0);
    for (int i = 0; i < count; i++) {
        size_t size = messages[i].msg_len;
        BENCH_CHECK(size == SIZE || (offloads && size > 0 && size % SIZE == 0));
        for (const unsigned char *answer = answers[i]; answer < answers[i] + size; answer += SIZE) {
            BENCH_CHECK(answer[0] < BURST && burst->awaited[answer[0]]);
            BENCH_CHECK(memcmp(answer, burst->datagrams[answer[0]], SIZE) == 0);
            burst->awaited[answer[0]] = false;
            burst->missing--;
        }
    }
    return burst->missing == 0;
}

static void run(size_t datagrams) {
    size_t count = datagrams / BURST, asked = 0;
    BENCH_CHECK(datagrams % BURST == 0);
    for (; asked < SOCKETS && asked < count; asked++) ask(sockets[asked].fd, &bursts[asked], asked);
    for (size_t answered = 0; answered < count;) {
        BENCH_CHECK(poll(sockets, SOCKETS, BENCH_PATIENCE_S * 1000) > 0);
        for (size_t i = 0; i < SOCKETS; i++) {
            if (!sockets[i].revents || !hear(sockets[i].fd, &bursts[i])) continue;
            answered++;
            if (asked < count) ask(sockets[i].fd, &bursts[i], asked++);
        }
    }
}

static void prepare(uint16_t port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    uint64_t seed = 1;
    for (size_t i = 0; i < SOCKETS; i++) {
        int fd = socket(AF_INET, SOCK_DGRAM, 0);
        BENCH_CHECK(fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0);
        if (offloads) {
            BENCH_CHECK(setsockopt(fd, IPPROTO_UDP, UDP_SEGMENT, &(int){SIZE}, sizeof(int)) == 0);
            BENCH_CHECK(setsockopt(fd, IPPROTO_UDP, UDP_GRO, &(int){1}, sizeof(int)) == 0);
        }
        sockets[i] = (struct pollfd){.fd = fd, .events = POLLIN};
        for (size_t at = 0; at < sizeof bursts[i].datagrams; at++)
            bursts[i].datagrams[at / SIZE][at % SIZE] = (unsigned char)bench_random(&seed, 256);
    }
    run((size_t)WARM_UP_BURSTS * BURST);
}

static void prepare_offloads(uint16_t port) {
    offloads = true;
    prepare(port);
}

const bench_load_t bench_load_udp = {"udp", prepare, run};
const bench_load_t bench_load_udp_gso = {"udp_gso", prepare_offloads, run};
