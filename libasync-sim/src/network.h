/* SPDX-License-Identifier: MIT */
/* The simulated network's parts, each of which lives in one of the caller's blocks.
 *
 * Whatever travels is an event on the simulation's `in_flight_` list, in order of arrival. The
 * events that open and close a connection are members of its ends, so they need no block.
 */
#ifndef LIBASYNC_SIM_NETWORK_H
#define LIBASYNC_SIM_NETWORK_H

#include "sim.h"
#include <libasync/internal/mapped.h>

/* A direction holds up to WINDOW packets, and a UDP socket as many datagrams. */
enum { PACKET_SIZE = 1024, WINDOW = 64 };

typedef enum {
    EVENT_OPEN,
    EVENT_OPENED,
    EVENT_DATA,
    EVENT_END,
    EVENT_RESET,
    EVENT_DATAGRAM
} event_kind_t;

typedef struct {
    async__link_t link;
    int64_t at_ns;
    event_kind_t kind;
    async_sim_host_t *from, *to;
    struct end *end; /* where a connection's event arrives */
} event_t;

typedef struct packet {
    event_t event;       /* its link also holds it in the queue of what has arrived */
    struct packet *more; /* the rest of a datagram */
    async_address_t source, destination;
    uint16_t start, size;
    char bytes[PACKET_SIZE];
} packet_t;

/* One end of a connection, a listener, or a UDP socket. */
typedef struct end {
    async__link_t link; /* on `bound_`, or in its listener's queue */
    async_sim_host_t *host;
    async__socket_t *socket; /* while that is attached */
    async_address_t local, remote;
    uint64_t number; /* for the trace */
    uint8_t kind;
    bool ipv6_only;
    async__list_t queue; /* packets, or a listener's connections */
    size_t queued, backlog;
    /* A connection's. `queued` also counts the packets on their way here. */
    struct end *peer;
    bool open, established, sent_end, sent_reset, ended;
    int error;
    int64_t last_arrival_ns;
    event_t opening, ending, resetting;
} end_t;

_Static_assert(sizeof(packet_t) <= sizeof(async_sim_block_t) &&
                   2 * sizeof(end_t) <= sizeof(async_sim_block_t),
               "a block holds a packet, or both ends of a connection");

static inline async_sim_t *sim_of(const end_t *end) { return end->host->sim_; }

static inline async_sim_host_t *host_of(async_reactor_t *reactor) {
    return ASYNC_CONTAINER_OF(reactor, async_sim_host_t, reactor);
}

static inline event_t *event_of(async__link_t *link) {
    return ASYNC_CONTAINER_OF(link, event_t, link);
}

static inline packet_t *packet_of(async__link_t *link) {
    return link ? ASYNC_CONTAINER_OF(link, packet_t, event.link) : NULL;
}

static inline void signal_socket(end_t *end, unsigned events) {
    if (end->socket) async__socket_signal(end->socket, events);
}

static inline bool address_is_valid(async_address_t address) {
    return address.family == ASYNC_IPV4 || address.family == ASYNC_IPV6;
}

static inline async_address_t unmapped(async_address_t address) {
    return async__address_in(ASYNC_IPV4, address);
}

/* `address` as a socket that is bound to `local` reports it. */
static inline async_address_t spelt_like(async_address_t local, async_address_t address) {
    return async__address_in((async_family_t)local.family, address);
}

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* blocks.c */

/* Returns NULL, having failed the simulation, if there is none. */
void *async__sim_take_block(async_sim_t *sim);
void async__sim_free_block(async_sim_t *sim, void *block);

/* transit.c */

/* Sends an event whose hosts are set. It arrives no sooner than `earliest_ns`. */
void async__sim_send(async_sim_t *sim, event_t *event, int64_t earliest_ns);

/* addresses.c */

/* The host that `from` reaches at `address`, or NULL. */
async_sim_host_t *async__sim_route(async_sim_host_t *from, async_address_t address);

/* One address of the hosts that have `name`. To every host, `localhost` is itself. */
bool async__sim_resolve(async_reactor_t *reactor, const char *name, size_t index,
                        async_address_t *address);

/* The address by which `host` is seen from `destination`, with no port. */
async_address_t async__sim_source(const async_sim_host_t *host, async_address_t destination);

/* The listener or UDP socket of `host` that takes what is sent to `address`, or NULL. */
end_t *async__sim_find(async_sim_host_t *host, uint8_t kind, async_address_t address);

/* A port that no listener or UDP socket of `host` has, or 0. */
uint16_t async__sim_free_port(async_sim_host_t *host);

/* Makes the end of a listener or a UDP socket. */
int async__sim_bind(async_sim_host_t *host, const async__endpoint_t *endpoint, end_t **bound);

/* tcp.c */

/* Starts a connection, and gives the client's end of it. */
int async__sim_tcp_connect(async_sim_host_t *host, async_address_t address, end_t **client);

/* The server's end of the connection that has waited longest, or NULL. */
end_t *async__sim_tcp_accept(end_t *listener);

int async__sim_tcp_perform(end_t *end, async__request_t *request);
void async__sim_tcp_arrive(event_t *event);
void async__sim_tcp_close(end_t *end);

/* udp.c */

int async__sim_udp_perform(async__socket_t *udp, async__request_t *request);
void async__sim_udp_arrive(packet_t *datagram);
void async__sim_udp_discard(async_sim_t *sim, packet_t *datagram);

#endif
