/* SPDX-License-Identifier: MIT */
/* Simulated TCP. Both ends of a connection share a block, which is freed when both are closed.
 *
 * The server's end is open from the arrival of the client's request. It is `established` once it
 * has been accepted, and the client's once the answer is back.
 */
#include "network.h"
#include <inttypes.h>
#include <string.h>

/* A request that finds the backlog full comes again after this long. */
#define RETRY_NS ASYNC_SECONDS(1)

#define TRACE(end, format, ...)                                                            \
    async_sim_trace(sim_of(end), "%s: connection %" PRIu64 " " format, (end)->host->name_, \
                    (end)->number, __VA_ARGS__)

/* Each direction keeps its order. */
static void send_to_peer(end_t *end, event_t *event, event_kind_t kind) {
    *event = (event_t){.kind = kind, .from = end->host, .to = end->peer->host, .end = end->peer};
    async__sim_send(sim_of(end), event, end->last_arrival_ns);
    end->last_arrival_ns = event->at_ns;
}

static void send_end(end_t *end) {
    if (!end->sent_end) send_to_peer(end, &end->ending, EVENT_END);
    end->sent_end = true;
}

static void send_reset(end_t *end) {
    if (!end->sent_reset) send_to_peer(end, &end->resetting, EVENT_RESET);
    end->sent_reset = true;
}

static void discard_unread(end_t *end) {
    for (async__link_t *link; (link = async__list_pop(&end->queue)); end->queued--)
        async__sim_free_block(sim_of(end), packet_of(link));
}

/* What came before the peer's end of stream can still be read. */
static void fail_connection(end_t *end, int error) {
    if (end->error) return;
    TRACE(end, "fails: %s", async_strerror(error));
    end->error = error;
    if (!end->ended) discard_unread(end);
    signal_socket(end, ASYNC__EVENT_READ | ASYNC__EVENT_WRITE);
}

int async__sim_tcp_connect(async_sim_host_t *host, async_address_t address, end_t **client) {
    async_sim_host_t *destination = async__sim_route(host, address);
    async_address_t source = spelt_like(address, async__sim_source(host, address));
    if (!destination) return ASYNC_EUNREACHABLE;
    source.port = async__sim_free_port(host);
    if (source.port == 0) return ASYNC_EADDRNOTAVAIL;
    end_t *ends = async__sim_take_block(host->sim_);
    if (!ends) return ASYNC_ENOMEM;

    for (int i = 0; i < 2; i++)
        ends[i] = (end_t){.host = i ? destination : host,
                          .local = i ? address : source,
                          .remote = i ? source : address,
                          .number = host->sim_->numbered_ + 1,
                          .kind = ASYNC__KIND_TCP,
                          .peer = &ends[1 - i],
                          .open = i == 0};
    host->sim_->numbered_++;
    TRACE(ends, "starts towards %s", destination->name_);
    send_to_peer(ends, &ends->opening, EVENT_OPEN);
    *client = ends;
    return 0;
}

static void on_open(end_t *end, event_t *event) {
    end_t *listener = async__sim_find(end->host, ASYNC__KIND_TCP_LISTENER, end->local);
    if (!listener) {
        send_reset(end);
    } else if (listener->queued >= listener->backlog) {
        async__sim_send(sim_of(end), event, async_time_add(sim_of(end)->now_ns_, RETRY_NS));
    } else {
        end->open = true;
        end->local = spelt_like(listener->local, end->local);
        end->remote = spelt_like(listener->local, end->remote);
        async__list_push(&listener->queue, &end->link);
        listener->queued++;
        send_to_peer(end, &end->opening, EVENT_OPENED);
        signal_socket(listener, ASYNC__EVENT_READ);
    }
}

/* Small packets join the one before, so that they do not use up the window. */
static void on_data(end_t *end, packet_t *packet) {
    packet_t *last = packet_of(end->queue.last);
    ASYNC__ASSERT(end->queued > 0);
    bool wanted = end->open && !end->error;
    if (wanted && (!last || last->size + packet->size > PACKET_SIZE)) {
        async__list_push(&end->queue, &packet->event.link);
    } else {
        if (wanted) {
            memcpy(last->bytes + last->size, packet->bytes, packet->size);
            last->size = (uint16_t)(last->size + packet->size);
        } else {
            send_reset(end);
        }
        async__sim_free_block(sim_of(end), packet);
        end->queued--;
        signal_socket(end->peer, ASYNC__EVENT_WRITE);
    }
    signal_socket(end, ASYNC__EVENT_READ);
}

void async__sim_tcp_arrive(event_t *event) {
    end_t *end = event->end;
    if (event->kind == EVENT_OPEN) {
        on_open(end, event);
    } else if (event->kind == EVENT_DATA) {
        on_data(end, packet_of(&event->link));
    } else if (event->kind == EVENT_RESET) {
        bool refused = !end->established && end < end->peer;
        fail_connection(end, refused ? ASYNC_ECONNREFUSED : ASYNC_ECONNRESET);
    } else if (event->kind == EVENT_OPENED) {
        end->established = true;
        signal_socket(end, ASYNC__EVENT_WRITE);
    } else if (!end->error) {
        end->ended = true;
        signal_socket(end, ASYNC__EVENT_READ);
    }
}

/* Takes the connection's events out of `list`. */
static void cancel_events(async__list_t *list, const end_t *end) {
    for (async__link_t *link = list->first, *next; link; link = next) {
        event_t *event = event_of(link);
        next = link->next;
        if (event->end != end && event->end != end->peer) continue;
        async__list_remove(list, link);
        if (event->kind == EVENT_DATA) async__sim_free_block(sim_of(end), packet_of(link));
    }
}

/* Closing with bytes unread, or before being accepted, resets. */
void async__sim_tcp_close(end_t *end) {
    async_sim_t *sim = sim_of(end);
    ASYNC__ASSERT(end->open && end->peer->peer == end);
    bool abrupt = end->queue.first || !end->established;
    TRACE(end, "%s", "is closed");
    end->open = false;
    discard_unread(end);
    if (!end->peer->open) {
        cancel_events(&sim->in_flight_, end);
        cancel_events(&sim->held_, end);
        async__sim_free_block(sim, end < end->peer ? end : end->peer);
    } else if (abrupt || end->error) {
        send_reset(end);
    } else {
        send_end(end);
    }
}

/* Perhaps fewer than `size`, and at least one. */
static size_t cut_short(async_sim_t *sim, size_t size, double chance) {
    return size > 1 && async__sim_chance(sim, chance) ? 1 + (size_t)async_sim_random(sim, size - 1)
                                                      : size;
}

static int perform_read(end_t *end, async_read_t *read) {
    async_sim_t *sim = sim_of(end);
    size_t there = 0;
    for (async__link_t *link = end->queue.first; link && there < read->size; link = link->next)
        there += (size_t)(packet_of(link)->size - packet_of(link)->start);
    if (there == 0 && !end->ended) return end->error ? end->error : ASYNC_EAGAIN;

    size_t size = cut_short(sim, smaller(there, read->size), sim->faults.short_read_chance);
    for (read->out = 0; read->out < size;) {
        packet_t *packet = packet_of(end->queue.first);
        size_t part = smaller(size - read->out, (size_t)(packet->size - packet->start));
        memcpy((char *)read->buffer + read->out, packet->bytes + packet->start, part);
        read->out += part;
        packet->start = (uint16_t)(packet->start + part);
        if (packet->start < packet->size) break;
        async__list_pop(&end->queue);
        async__sim_free_block(sim, packet);
        end->queued--;
    }
    TRACE(end, "reads %" PRIu64, (uint64_t)size);
    signal_socket(end->peer, ASYNC__EVENT_WRITE);
    return 0;
}

/* Fills `packet` from the slices of `write`, of which `*slice` is what is left of one. */
static void gather(packet_t *packet, size_t size, async_slice_t *slice,
                   const async_slice_t **rest) {
    for (packet->start = packet->size = 0; packet->size < size;) {
        while (slice->size == 0) *slice = *(*rest)++;
        size_t part = smaller(size - packet->size, slice->size);
        memcpy(packet->bytes + packet->size, slice->data, part);
        packet->size = (uint16_t)(packet->size + part);
        *slice = (async_slice_t){(const char *)slice->data + part, slice->size - part};
    }
}

static int perform_write(end_t *end, async_write_t *write) {
    async_sim_t *sim = sim_of(end);
    if (end->sent_end || end->error) return end->sent_end || end->ended ? ASYNC_EPIPE : end->error;
    ASYNC__ASSERT(end->peer->queued <= WINDOW);
    size_t room = (WINDOW - end->peer->queued) * PACKET_SIZE;
    if (room == 0) return ASYNC_EAGAIN;
    if (async__sim_chance(sim, sim->faults.reset_chance)) {
        fail_connection(end, ASYNC_ECONNRESET);
        send_reset(end);
        return ASYNC_ECONNRESET;
    }

    async_slice_t slice = write->first;
    const async_slice_t *rest = write->rest;
    size_t size = smaller(slice.size, room);
    for (size_t i = 0; i < write->rest_count && size < room; i++)
        size += smaller(rest[i].size, room - size);
    size = cut_short(sim, size, sim->faults.short_write_chance);
    for (write->out = 0; write->out < size; end->peer->queued++) {
        packet_t *packet = async__sim_take_block(sim);
        if (!packet) return write->out ? 0 : ASYNC_ENOMEM;
        gather(packet, smaller(size - write->out, PACKET_SIZE), &slice, &rest);
        write->out += packet->size;
        send_to_peer(end, &packet->event, EVENT_DATA);
    }
    TRACE(end, "writes %" PRIu64, (uint64_t)size);
    return 0;
}

end_t *async__sim_tcp_accept(end_t *listener) {
    async__link_t *link = async__list_pop(&listener->queue);
    if (!link) return NULL;
    end_t *end = ASYNC_CONTAINER_OF(link, end_t, link);
    ASYNC__ASSERT(listener->queued > 0 && end->open && !end->established);
    listener->queued--;
    end->established = true;
    TRACE(end, "%s", "is accepted");
    return end;
}

static int perform_shutdown(end_t *end) {
    if (end->error) return ASYNC_ENOTCONN;
    TRACE(end, "%s", "is half-closed");
    send_end(end);
    return 0;
}

int async__sim_tcp_perform(end_t *end, async__request_t *request) {
    switch (request->operation) {
    case ASYNC__OP_READ: return perform_read(end, request->read);
    case ASYNC__OP_HANGUP: return end->ended || end->error ? 0 : ASYNC_EAGAIN;
    case ASYNC__OP_WRITE: return perform_write(end, request->write);
    case ASYNC__OP_CONNECT: return end->established ? 0 : end->error ? end->error : ASYNC_EAGAIN;
    case ASYNC__OP_SHUTDOWN: return perform_shutdown(end);
    default: return ASYNC_ENOTSUP;
    }
}
