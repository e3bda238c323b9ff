/* SPDX-License-Identifier: MIT */
/* The simulated network as a reactor back end, which ties the program's sockets to its ends. */
#include "network.h"

static int sim_set_peer(async__socket_t *udp, const async_address_t *peer) {
    end_t *end = udp->handle;
    if (!address_is_valid(*peer)) return ASYNC_EINVAL;
    end->remote = *peer;
    return 0;
}

static int sim_address(const async__socket_t *socket, bool peer, async_address_t *address) {
    const end_t *end = socket->handle;
    if (peer && !address_is_valid(end->remote)) return ASYNC_ENOTCONN;
    *address = peer ? end->remote : end->local;
    return 0;
}

static void sim_close(async__socket_t *socket) {
    end_t *end = socket->handle;
    async_sim_t *sim = sim_of(end);
    ASYNC__ASSERT(sim->open_sockets_ > 0);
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

static int sim_create(async_reactor_t *reactor, async__socket_t *socket,
                      const async__endpoint_t *endpoint);

static const async__network_t network = {.create = sim_create,
                                         .set_peer = sim_set_peer,
                                         .address = sim_address,
                                         .close = sim_close,
                                         .resolve = async__sim_resolve};

/* Makes `socket` the owner of `end`. */
static void open_socket(async__socket_t *socket, end_t *end) {
    async__socket_open(socket, &network, -1, end->kind);
    socket->handle = end;
    sim_of(end)->open_sockets_++;
}

static int sim_create(async_reactor_t *reactor, async__socket_t *socket,
                      const async__endpoint_t *endpoint) {
    end_t *end = NULL;
    if (async__kind_is_unix(endpoint->kind)) return ASYNC_ENOTSUP;
    if (!address_is_valid(endpoint->address)) return ASYNC_EINVAL;
    int error = endpoint->kind == ASYNC__KIND_TCP
                    ? async__sim_tcp_connect(host_of(reactor), endpoint->address, &end)
                    : async__sim_bind(host_of(reactor), endpoint, &end);
    if (!error) open_socket(socket, end);
    return error;
}

static int backend_open(async_reactor_t *reactor, const async_reactor_options_t *options) {
    (void)reactor, (void)options;
    return 0;
}

/* There is nothing to free, and no other thread to wake. */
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
    if (socket->kind == ASYNC__KIND_UDP) return async__sim_udp_perform(socket, request);
    if (request->operation != ASYNC__OP_ACCEPT)
        return async__sim_tcp_perform(socket->handle, request);
    end_t *end = async__sim_tcp_accept(socket->handle);
    if (!end) return ASYNC_EAGAIN;
    open_socket(request->accepted, end);
    return 0;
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
