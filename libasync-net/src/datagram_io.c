/* SPDX-License-Identifier: MIT */
/* Once a socket has buffers, every receive goes through them, and they are filled again only when
 * all that they hold has been handed out. So nothing is lost or overtaken, however few datagrams a
 * receive asks for. The owner of the read side owns the buffers. */
#include <libasync/internal/assert.h>
#include <libasync/internal/datagram_io.h>
#include <string.h>

/* The most single calls in one attempt, which costs one unit of the budget. */
enum { MOST_CALLS = 32 };

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static bool holds_datagrams(const async_udp_buffer_t *buffers) {
    return buffers->all_.next < buffers->all_.filled;
}

static int fill_one_by_one(async__socket_t *udp, size_t count,
                           const async__datagram_calls_t *calls) {
    async_udp_buffer_t *buffers = udp->buffers;
    for (size_t i = 0; i < smaller(count, MOST_CALLS); i++) {
        async_udp_buffer_t *buffer = &buffers[i];
        async_udp_receive_t one = {.buffer_ = buffer->bytes_, .size_ = sizeof buffer->bytes_};
        int error = calls->receive(udp, &one);
        if (error && i == 0) return error;
        if (error) {
            if (error != ASYNC_EAGAIN) buffers->all_.error = error;
            break;
        }
        buffer->from_ = one.from;
        buffer->size_ = buffer->segment_ = (uint32_t)one.out;
        buffer->truncated_ = one.truncated;
        buffers->all_.filled++;
    }
    return 0;
}

static int fill(async__socket_t *udp, size_t wanted, bool *drained,
                const async__datagram_calls_t *calls) {
    async_udp_buffer_t *buffers = udp->buffers;
    size_t count = smaller(wanted, buffers->all_.count);
    int error = buffers->all_.error;
    buffers->all_.error = 0;
    buffers->all_.filled = buffers->all_.next = 0;
    if (error) return error;
    error = calls->fill ? calls->fill(udp, count, drained) : ASYNC__ONE_BY_ONE;
    return error == ASYNC__ONE_BY_ONE ? fill_one_by_one(udp, count, calls) : error;
}

/* A buffer holds datagrams of `segment_` bytes, but for the last, which may be shorter. */
static void take(async_udp_buffer_t *buffers, async_datagram_t *datagram) {
    const async_udp_buffer_t *buffer = &buffers[buffers->all_.next];
    size_t offset = buffers->all_.offset;
    size_t size = smaller(buffer->segment_, buffer->size_ - offset);
    bool last = offset + size == buffer->size_;
    ASYNC__ASSERT(holds_datagrams(buffers) && (size > 0 || last));
    *datagram = (async_datagram_t){.data = buffer->bytes_ + offset,
                                   .size = size,
                                   .address = buffer->from_,
                                   .truncated = last && buffer->truncated_};
    buffers->all_.offset = last ? 0 : offset + size;
    buffers->all_.next += last;
}

static int receive_many(async__socket_t *udp, async_udp_receive_many_t *receive, bool *drained,
                        const async__datagram_calls_t *calls) {
    async_udp_buffer_t *buffers = udp->buffers;
    int error = holds_datagrams(buffers) ? 0 : fill(udp, receive->count_, drained, calls);
    if (error) return error;
    size_t count = 0;
    do take(buffers, &receive->datagrams_[count++]);
    while (count < receive->count_ && holds_datagrams(buffers));
    receive->out = count;
    /* No event would tell of those that are left. */
    if (holds_datagrams(buffers)) *drained = false;
    return 0;
}

static int receive_a_copy(async__socket_t *udp, async_udp_receive_t *receive, bool *drained,
                          const async__datagram_calls_t *calls) {
    async_datagram_t datagram;
    async_udp_receive_many_t one = {.datagrams_ = &datagram, .count_ = 1};
    int error = receive_many(udp, &one, drained, calls);
    if (error) return error;
    receive->out = smaller(datagram.size, receive->size_);
    receive->from = datagram.address;
    receive->truncated = datagram.truncated || receive->out < datagram.size;
    if (receive->out > 0) memcpy(receive->buffer_, datagram.data, receive->out);
    return 0;
}

static int send_some(async__socket_t *udp, async_udp_send_many_t *send,
                     const async__datagram_calls_t *calls) {
    if (send->out == send->count_) return 0;
    int error = calls->send_some ? calls->send_some(udp, send) : ASYNC__ONE_BY_ONE;
    if (error != ASYNC__ONE_BY_ONE) return error;
    for (size_t i = 0; i < MOST_CALLS && send->out < send->count_; i++, send->out++) {
        const async_datagram_t *next = &send->datagrams_[send->out];
        async_udp_send_t one = {.data_ = next->data, .size_ = next->size, .to_ = next->address};
        error = calls->send(udp, &one);
        if (error) return error;
    }
    return 0;
}

int async__datagram_perform(async__socket_t *udp, async__request_t *request,
                            const async__datagram_calls_t *calls) {
    switch (request->operation) {
    case ASYNC__OP_SEND: return calls->send(udp, request->send);
    case ASYNC__OP_SEND_MANY: return send_some(udp, request->send_many, calls);
    case ASYNC__OP_RECEIVE_MANY:
        return receive_many(udp, request->receive_many, &request->drained, calls);
    default:
        ASYNC__ASSERT(request->operation == ASYNC__OP_RECEIVE);
        return udp->buffers ? receive_a_copy(udp, request->receive, &request->drained, calls)
                            : calls->receive(udp, request->receive);
    }
}
