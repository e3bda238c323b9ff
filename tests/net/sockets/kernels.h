/* SPDX-License-Identifier: MIT */
/* Makes Linux pass for a kernel, or a route, that can do less with datagrams, and counts what the
 * library asks of it. Elsewhere there is only the system as it is. */
#ifndef TESTS_NET_KERNELS_H
#define TESTS_NET_KERNELS_H

#include "fixture.h"

typedef enum { AS_IT_IS, NO_OFFLOAD, REFUSING_DEVICE, NARROW_ROUTE, NO_BATCHES } kernel_t;

static kernel_t kernel;

#if defined(__GLIBC__) && defined(__LP64__)
#define KERNELS 5

#include <errno.h>
#include <netinet/in.h>
#include <netinet/udp.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NARROW_MTU = 500 };

static struct {
    int sends, runs_sent, runs_refused, receives, messages_received;
    bool limited; /* the send buffer is full after `room` more messages */
    unsigned room;
    int failing_receive; /* which single receive from now on reports a refusal, or 0 */
} calls;

static int fail_with(int number) {
    errno = number;
    return -1;
}

static int refusal(const struct msghdr *message) {
    uint16_t segment;
    if (calls.limited && calls.room == 0) return EAGAIN;
    if (message->msg_controllen == 0) return 0;
    memcpy(&segment, CMSG_DATA((struct cmsghdr *)message->msg_control), sizeof segment);
    bool refused = kernel == REFUSING_DEVICE || (kernel == NARROW_ROUTE && segment > NARROW_MTU);
    calls.runs_refused += refused;
    return !refused ? 0 : kernel == NARROW_ROUTE ? EINVAL : EIO;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int getsockopt(int fd, int level, int name, void *value, socklen_t *size) {
    if (level == IPPROTO_UDP && kernel == NO_OFFLOAD) return fail_with(ENOPROTOOPT);
    return (int)syscall(SYS_getsockopt, fd, level, name, value, size);
}

int setsockopt(int fd, int level, int name, const void *value, socklen_t size) {
    if (level == IPPROTO_UDP && kernel == NO_OFFLOAD) return fail_with(ENOPROTOOPT);
    return (int)syscall(SYS_setsockopt, fd, level, name, value, size);
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags) {
    if (calls.failing_receive > 0 && --calls.failing_receive == 0) return fail_with(ECONNREFUSED);
    return syscall(SYS_recvmsg, fd, message, flags);
}

int recvmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *limit) {
    if (kernel == NO_BATCHES) return fail_with(ENOSYS);
    int received = (int)syscall(SYS_recvmmsg, fd, messages, count, flags, limit);
    calls.receives += received > 0;
    calls.messages_received += received > 0 ? received : 0;
    return received;
}

int sendmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags) {
    if (kernel == NO_BATCHES) return fail_with(ENOSYS);
    calls.sends++;
    for (unsigned i = 0; i < count; i++) {
        struct mmsghdr message = messages[i];
        if (kernel == NO_OFFLOAD) message.msg_hdr.msg_controllen = 0; /* it ignores the note */
        int number = refusal(&message.msg_hdr);
        if (!number && syscall(SYS_sendmmsg, fd, &message, 1, flags) < 0) number = errno;
        if (number) return i > 0 ? (int)i : fail_with(number);
        calls.runs_sent += message.msg_hdr.msg_controllen > 0;
        calls.room -= calls.limited;
    }
    return (int)count;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#else
#define KERNELS 1
#endif

#endif
