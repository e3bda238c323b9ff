/* SPDX-License-Identifier: MIT */
/* The simulated network as a reactor back end: its memory, its packets in flight, and its clock. */
#include "network.h"

void *async__sim_take_block(async_sim_t *sim) {
    void *block = async__list_pop(&sim->free_);
    if (block) return block;
    if (sim->options_.blocks && sim->blocks_touched_ < sim->options_.block_count)
        return &sim->options_.blocks[sim->blocks_touched_++];
    async__sim_fail(sim, ASYNC_ENOMEM, "the network is out of memory: give it more blocks");
    return NULL;
}

void async__sim_free_block(async_sim_t *sim, void *block) { async__list_push(&sim->free_, block); }

static void insert_after(async__list_t *list, async__link_t *before, async__link_t *link) {
    link->prev = before;
    link->next = before ? before->next : list->first;
    *(before ? &before->next : &list->first) = link;
    *(link->next ? &link->next->prev : &list->last) = link;
}

void async__sim_send(async_sim_t *sim, event_t *event, int64_t earliest_ns) {
    int64_t delay_ns = sim->faults.latency_ns > 0 ? sim->faults.latency_ns : 0;
    if (sim->faults.jitter_ns > 0)
        delay_ns = async_time_add(delay_ns,
                                  (int64_t)async_sim_random(sim, (uint64_t)sim->faults.jitter_ns));
    event->at_ns = async_time_add(sim->now_ns_, delay_ns);
    if (event->at_ns < earliest_ns) event->at_ns = earliest_ns;
    async__link_t *before = sim->in_flight_.last;
    while (before && event_of(before)->at_ns > event->at_ns) before = before->prev;
    insert_after(&sim->in_flight_, before, &event->link);
}

static void arrive(async_sim_t *sim, event_t *event) {
    if (event->kind == EVENT_DATAGRAM)
        async__sim_udp_arrive(packet_of(&event->link));
    else if (event->from->side_ != event->to->side_)
        async__list_push(&sim->held_, &event->link);
    else
        async__sim_tcp_arrive(event);
}

int async__sim_wait(async_sim_t *sim, int64_t timeout_ns) {
    async__list_t *in_flight = &sim->in_flight_;
    int64_t until_ns = async_time_add(sim->now_ns_, timeout_ns);
    if (in_flight->first && event_of(in_flight->first)->at_ns < until_ns)
        until_ns = event_of(in_flight->first)->at_ns;
    if (until_ns == ASYNC_FOREVER) return ASYNC_ESTALLED;
    if (until_ns > sim->now_ns_) sim->now_ns_ = until_ns;
    while (in_flight->first && event_of(in_flight->first)->at_ns <= sim->now_ns_)
        arrive(sim, event_of(async__list_pop(in_flight)));
    return 0;
}

/* What was held is overdue, so it goes first and keeps its order. Some of it may be held again. */
void async_sim_host_partition(async_sim_host_t *host, unsigned side) {
    async_sim_t *sim = host->sim_;
    async_sim_trace(sim, "%s: moves to side %u", host->name_, side);
    host->side_ = side;
    for (async__link_t *link, *before = NULL; (link = async__list_pop(&sim->held_)); before = link)
        insert_after(&sim->in_flight_, before, link);
}

static int sim_create(async_reactor_t *reactor, async__socket_t *socket,
                      const async__endpoint_t *endpoint) {
    if (async__kind_is_unix(endpoint->kind)) return ASYNC_ENOTSUP;
    if (!address_is_valid(endpoint->address)) return ASYNC_EINVAL;
    return endpoint->kind == ASYNC__KIND_TCP
               ? async__sim_connect(host_of(reactor), socket, endpoint->address)
               : async__sim_bind(host_of(reactor), socket, endpoint);
}

static int sim_set_peer(async__socket_t *udp, const async_address_t *peer) {
    end_t *end = udp->handle;
    if (!address_is_valid(*peer)) return ASYNC_EINVAL;
    end->remote = *peer;
    return 0;
}

static int sim_address(const async__socket_t *socket, bool peer, async_address_t *address) {
    const end_t *end = socket->handle;
    if (peer && (end->error || !address_is_valid(end->remote))) return ASYNC_ENOTCONN;
    *address = peer ? end->remote : end->local;
    return 0;
}

static void sim_close(async__socket_t *socket) {
    end_t *end = socket->handle;
    async_sim_t *sim = sim_of(end);
    sim->open_sockets_--;
    if (end->kind == ASYNC__KIND_TCP) {
        async__sim_tcp_close(end);
        return;
    }
    async__list_remove(&sim->bound_, &end->link);
    for (async__link_t *link; (link = async__list_pop(&end->queue));)
        if (end->kind == ASYNC__KIND_UDP)
            async__sim_udp_discard(sim, packet_of(link));
        else
            async__sim_tcp_close(ASYNC_CONTAINER_OF(link, end_t, link));
    async__sim_free_block(sim, end);
}

static const async__network_t network = {.create = sim_create,
                                         .set_peer = sim_set_peer,
                                         .address = sim_address,
                                         .close = sim_close,
                                         .resolve = async__sim_resolve};

void async__sim_hand_out(async__socket_t *socket, end_t *end) {
    async__socket_open(socket, &network, -1, end->kind);
    socket->handle = end;
    sim_of(end)->open_sockets_++;
}

static int backend_open(async_reactor_t *reactor, const async_reactor_options_t *options) {
    (void)reactor, (void)options;
    return 0;
}

/* There is nothing to free, and no other thread to rouse. */
static void backend_ignore(async_reactor_t *reactor) { (void)reactor; }

static int backend_wait(async_reactor_t *reactor, int64_t timeout_ns) {
    return async__sim_wait(host_of(reactor)->sim_, timeout_ns);
}

static int backend_attach(async_reactor_t *reactor, async__socket_t *socket) {
    end_t *end = socket->handle;
    if (sim_of(end) != host_of(reactor)->sim_) return ASYNC_ENOTSUP;
    end->socket = socket;
    return 0;
}

static int backend_detach(async_reactor_t *reactor, async__socket_t *socket) {
    (void)reactor;
    ((end_t *)socket->handle)->socket = NULL;
    return 0;
}

static int backend_perform(async__socket_t *socket, async__request_t *request) {
    return socket->kind == ASYNC__KIND_UDP ? async__sim_udp_perform(socket->handle, request)
                                           : async__sim_tcp_perform(socket->handle, request);
}

const async__backend_t async__sim_backend = {
    .name = "sim",
    .network = &network,
    .open = backend_open,
    .close = backend_ignore,
    .wait = backend_wait,
    .interrupt = backend_ignore,
    .attach = backend_attach,
    .detach = backend_detach,
    .perform = backend_perform,
};
