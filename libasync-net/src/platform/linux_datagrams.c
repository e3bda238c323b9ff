/* SPDX-License-Identifier: MIT */
/* Many datagrams in one system call, and runs of them in one message: recvmmsg with UDP_GRO, and
 * sendmmsg with UDP_SEGMENT. */
#include "../native_address.h"
#include <errno.h>
#include <libasync/internal/datagram_io.h>

/* Older C libraries lack the names. */
enum { OPTION_SEGMENT = 103, OPTION_GRO = 104 };

enum {
    MOST_MESSAGES = 32,
    MOST_DATAGRAMS = 128, /* in one send */
    LONGEST_RUN = 64,     /* what every kernel with UDP_SEGMENT takes */
    LARGEST_RUN = 65507   /* in bytes, as for one IPv4 datagram */
};

/* What a socket's first receive, or its first send, finds that the kernel can do. */
enum { PATH_UNKNOWN, PATH_SINGLE, PATH_BATCHED };

/* Only recvmmsg below can tell where joined datagrams part, so they are not asked for without it.
 * The probe names no socket, whose pending error it would take. */
static uint8_t choose_receive_path(const async__socket_t *udp) {
    struct mmsghdr none = {0};
    if (recvmmsg(-1, &none, 0, 0, NULL) < 0 && errno != EBADF) return PATH_SINGLE;
    if (!udp->udp.adopted) (void)platform_set_flag(udp->fd, IPPROTO_UDP, OPTION_GRO, 1);
    return PATH_BATCHED;
}

/* musl's CMSG_NXTHDR compares signed with unsigned. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wsign-conversion"
/* Only a socket's time stamps, mark and the like come before this note, and `control_` has room for
 * all of those. */
static uint32_t segment_size(struct mmsghdr *message) {
    struct msghdr *header = &message->msg_hdr;
    for (struct cmsghdr *note = CMSG_FIRSTHDR(header); note; note = CMSG_NXTHDR(header, note)) {
        int size;
        if (note->cmsg_level != IPPROTO_UDP || note->cmsg_type != OPTION_GRO) continue;
        memcpy(&size, CMSG_DATA(note), sizeof size);
        if (size > 0) return (uint32_t)size;
    }
    return message->msg_len;
}
#pragma GCC diagnostic pop

/* The kernel keeps an error that follows some messages for the next call, and signals it. */
int async__platform_fill_buffers(async__socket_t *udp, size_t count, bool *drained) {
    async_udp_buffer_t *buffers = udp->buffers;
    struct mmsghdr messages[MOST_MESSAGES];
    struct iovec parts[MOST_MESSAGES];
    platform_address_t senders[MOST_MESSAGES];
    if (buffers->all_.path == PATH_UNKNOWN) buffers->all_.path = choose_receive_path(udp);
    if (buffers->all_.path == PATH_SINGLE) return ASYNC__ONE_BY_ONE;

    if (count > MOST_MESSAGES) count = MOST_MESSAGES;
    for (size_t i = 0; i < count; i++) {
        parts[i] = (struct iovec){buffers[i].bytes_, sizeof buffers[i].bytes_};
        messages[i].msg_hdr = (struct msghdr){.msg_name = &senders[i].any,
                                              .msg_namelen = sizeof senders[i].v6,
                                              .msg_iov = &parts[i],
                                              .msg_iovlen = 1,
                                              .msg_control = buffers[i].control_,
                                              .msg_controllen = sizeof buffers[i].control_};
    }
    int filled = recvmmsg((int)udp->fd, messages, (unsigned)count, 0, NULL);
    if (filled < 0) return async__last_error();
    for (size_t i = 0; i < count && i < (size_t)filled; i++) {
        (void)address_from_native(&senders[i], &buffers[i].from_); /* the socket is an IP one */
        buffers[i].size_ = messages[i].msg_len;
        buffers[i].segment_ = segment_size(&messages[i]);
        buffers[i].truncated_ = (messages[i].msg_hdr.msg_flags & MSG_TRUNC) != 0;
    }
    buffers->all_.filled = (size_t)filled;
    *drained = (size_t)filled < count;
    return 0;
}

/* The arguments of one sendmmsg. */
typedef struct {
    struct mmsghdr messages[MOST_MESSAGES];
    platform_address_t destinations[MOST_MESSAGES];
    _Alignas(struct cmsghdr) char notes[MOST_MESSAGES][CMSG_SPACE(sizeof(uint16_t))];
    uint8_t lengths[MOST_MESSAGES]; /* of each message's run, in datagrams */
    struct iovec parts[MOST_DATAGRAMS];
} lot_t;

/* How many of `count` datagrams can be one message. The kernel cuts that at multiples of the first
 * one's size, so only the last may be shorter, and none empty. */
static size_t run_length(const async_datagram_t *first, size_t count, size_t largest_segment) {
    size_t length = 1;
    if (first->size > largest_segment) return 1;
    for (size_t total = first->size; length < count && length < LONGEST_RUN;) {
        const async_datagram_t *next = &first[length];
        total += next->size;
        if (next->size == 0 || next->size > first->size || total > LARGEST_RUN ||
            memcmp(&next->address, &first->address, sizeof first->address) != 0)
            break;
        length++;
        if (next->size < first->size) break;
    }
    return length;
}

/* Datagrams that lie end to end, as those of a run that was received do, share a part. */
static uint8_t gather_run(const async_datagram_t *run, size_t length, struct iovec *parts) {
    uint8_t count = 0;
    for (size_t i = 0; i < length; i++)
        if (i > 0 && (const char *)run[i - 1].data + run[i - 1].size == run[i].data)
            parts[count - 1].iov_len += run[i].size;
        else
            parts[count++] = (struct iovec){(void *)run[i].data, platform_size(run[i].size)};
    return count;
}

static void note_segment_size(struct msghdr *header, char *room, uint16_t size) {
    struct cmsghdr note = {
        .cmsg_len = CMSG_LEN(sizeof size), .cmsg_level = IPPROTO_UDP, .cmsg_type = OPTION_SEGMENT};
    header->msg_control = memset(room, 0, CMSG_SPACE(sizeof size));
    header->msg_controllen = CMSG_SPACE(sizeof size);
    memcpy(room, &note, sizeof note);
    memcpy(room + CMSG_LEN(0), &size, sizeof size);
}

/* Returns the number of messages. They end before a datagram whose address is not one. */
static unsigned pack(lot_t *lot, const async__socket_t *udp, const async_udp_send_many_t *send,
                     size_t largest_segment) {
    const async_datagram_t *datagrams = send->datagrams_ + send->out;
    size_t count = send->count_ - send->out;
    if (count > MOST_DATAGRAMS) count = MOST_DATAGRAMS;
    unsigned used = 0;
    for (size_t done = 0; done < count && used < MOST_MESSAGES; done += lot->lengths[used++]) {
        const async_datagram_t *run = &datagrams[done];
        struct msghdr *header = &lot->messages[used].msg_hdr;
        size_t length = run_length(run, count - done, largest_segment);
        *header = (struct msghdr){.msg_iov = &lot->parts[done],
                                  .msg_iovlen = gather_run(run, length, &lot->parts[done])};
        if (run->address.family != ASYNC_NO_FAMILY) {
            if (destination_to_native(udp, &run->address, &lot->destinations[used])) break;
            header->msg_name = &lot->destinations[used].any;
            header->msg_namelen = lot->destinations[used].size;
        }
        if (length > 1) note_segment_size(header, lot->notes[used], (uint16_t)run->size);
        lot->lengths[used] = (uint8_t)length;
    }
    return used;
}

/* Returns the system's error number. The kernel forgets the error of any message but the first, so
 * that one comes first in the next call. */
static int send_lot(lot_t *lot, unsigned count, const async__socket_t *udp, size_t *out) {
    int sent = sendmmsg((int)udp->fd, lot->messages, count, 0);
    if (sent < 0) return errno;
    for (int i = 0; i < sent; i++) *out += lot->lengths[i];
    return 0;
}

/* Whether its datagrams might get through where a run did not: EIO is a device or a route that
 * cannot cut it, and EINVAL or EMSGSIZE a segment that would need fragments. */
static bool may_concern_the_run(int number) {
    return number == EIO || number == EINVAL || number == EMSGSIZE || number == EOPNOTSUPP ||
           number == ENOPROTOOPT || number == EPERM || number == ENOBUFS || number == ENOMEM;
}

/* A kernel that does not know UDP_SEGMENT ignores the note, and would send a run as one datagram.
 */
static void choose_send_path(async__socket_t *udp) {
    int value;
    socklen_t size = sizeof value;
    bool known = getsockopt((int)udp->fd, IPPROTO_UDP, OPTION_SEGMENT, &value, &size) == 0;
    udp->udp.largest_segment = known ? LARGEST_RUN : 0;
    udp->udp.send_path = PATH_BATCHED;
}

int async__platform_send_some(async__socket_t *udp, async_udp_send_many_t *send) {
    lot_t lot;
    if (udp->udp.send_path == PATH_UNKNOWN) choose_send_path(udp);
    if (udp->udp.send_path == PATH_SINGLE) return ASYNC__ONE_BY_ONE;
    size_t size = send->datagrams_[send->out].size;
    unsigned count = pack(&lot, udp, send, udp->udp.largest_segment);
    if (count == 0) return ASYNC_EINVAL;
    int number = send_lot(&lot, count, udp, &send->out);
    if (lot.lengths[0] > 1 && may_concern_the_run(number)) {
        int refusal = number;
        number = send_lot(&lot, pack(&lot, udp, send, 0), udp, &send->out);
        /* It was the run, then. Try no more like it, unless memory was only short. */
        if (!number && refusal != ENOBUFS && refusal != ENOMEM)
            udp->udp.largest_segment =
                refusal == EINVAL || refusal == EMSGSIZE ? (uint16_t)(size - 1) : 0;
    }
    if (number == ENOSYS) udp->udp.send_path = PATH_SINGLE;
    /* EPERM is a firewall's, which a single send will meet too, or a filter's of system calls. */
    if (number == ENOSYS || number == EPERM) return ASYNC__ONE_BY_ONE;
    return async__error_from_system(number);
}
