/* SPDX-License-Identifier: MIT */
/* Simulated UDP. A datagram is a chain of packets, of which the first has the addresses. */
#include "network.h"
#include <inttypes.h>
#include <libasync/internal/datagram_io.h>
#include <string.h>

enum { LARGEST_DATAGRAM = 65507 };

void async__sim_udp_discard(async_sim_t *sim, packet_t *datagram) {
    for (packet_t *more; datagram; datagram = more) {
        more = datagram->more;
        async__sim_free_block(sim, datagram);
    }
}

/* Returns NULL if the blocks run out. */
static packet_t *make_datagram(async_sim_t *sim, const char *data, size_t size) {
    packet_t *first = NULL;
    size_t done = 0;
    for (packet_t **link = &first; !first || done < size; link = &(*link)->more) {
        packet_t *packet = *link = async__sim_take_block(sim);
        if (!packet) {
            async__sim_udp_discard(sim, first);
            return NULL;
        }
        packet->more = NULL;
        packet->size = (uint16_t)smaller(size - done, PACKET_SIZE);
        if (size > 0) memcpy(packet->bytes, data + done, packet->size);
        done += packet->size;
    }
    return first;
}

static int perform_send(async__socket_t *udp, const async_udp_send_t *send) {
    end_t *end = udp->handle;
    async_sim_t *sim = sim_of(end);
    async_address_t to = send->to_.family == ASYNC_NO_FAMILY ? end->remote : send->to_;
    if (!address_is_valid(to)) return to.family == ASYNC_NO_FAMILY ? ASYNC_ENOTCONN : ASYNC_EINVAL;
    if (spelt_like(end->local, to).family != end->local.family) return ASYNC_ENOTSUP;
    if (end->local.family == ASYNC_IPV6 && end->ipv6_only && unmapped(to).family == ASYNC_IPV4)
        return ASYNC_EUNREACHABLE;
    if (send->size_ > LARGEST_DATAGRAM) return ASYNC_EMSGSIZE;
    async_sim_host_t *destination = async__sim_route(end->host, to);
    if (!destination) return ASYNC_EUNREACHABLE;
    packet_t *datagram = make_datagram(sim, send->data_, send->size_);
    if (!datagram) return ASYNC_ENOMEM;

    datagram->event = (event_t){.kind = EVENT_DATAGRAM, .from = end->host, .to = destination};
    datagram->destination = to;
    datagram->source = async__sim_source(end->host, to);
    datagram->source.port = end->local.port;
    async_sim_trace(sim, "%s: socket %" PRIu64 " sends %" PRIu64 " to %s", end->host->name_,
                    end->number, (uint64_t)send->size_, destination->name_);
    async__sim_send(sim, &datagram->event, 0);
    return 0;
}

void async__sim_udp_arrive(packet_t *datagram) {
    async_sim_host_t *from = datagram->event.from, *to = datagram->event.to;
    async_sim_t *sim = to->sim_;
    end_t *end = async__sim_find(to, ASYNC__KIND_UDP, datagram->destination);
    if (!end || end->queued == WINDOW || from->side_ != to->side_ ||
        (address_is_valid(end->remote) && !async_address_equal(end->remote, datagram->source)) ||
        async__sim_chance(sim, sim->faults.loss_chance)) {
        async_sim_trace(sim, "%s: a datagram from %s is lost", to->name_, from->name_);
        async__sim_udp_discard(sim, datagram);
        return;
    }
    async__list_push(&end->queue, &datagram->event.link);
    end->queued++;
    signal_socket(end, ASYNC__EVENT_READ);
}

static int perform_receive(async__socket_t *udp, async_udp_receive_t *receive) {
    end_t *end = udp->handle;
    packet_t *datagram = packet_of(async__list_pop(&end->queue));
    if (!datagram) return ASYNC_EAGAIN;
    ASYNC__ASSERT(end->queued > 0 && end->queued <= WINDOW);
    end->queued--;
    receive->from = spelt_like(end->local, datagram->source);
    for (packet_t *packet = datagram; packet; packet = packet->more) {
        size_t part = smaller(packet->size, receive->size_ - receive->out);
        if (part > 0) memcpy((char *)receive->buffer_ + receive->out, packet->bytes, part);
        receive->out += part;
        receive->truncated = part < packet->size;
    }
    async_sim_trace(sim_of(end), "%s: socket %" PRIu64 " receives %" PRIu64, end->host->name_,
                    end->number, (uint64_t)receive->out);
    async__sim_udp_discard(sim_of(end), datagram);
    return 0;
}

int async__sim_udp_perform(async__socket_t *udp, async__request_t *request) {
    static const async__datagram_calls_t calls = {.receive = perform_receive, .send = perform_send};
    return async__datagram_perform(udp, request, &calls);
}
