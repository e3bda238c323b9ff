/* SPDX-License-Identifier: MIT */
/* Which host and which socket an address leads to. */
#include "network.h"
#include <limits.h>
#include <strings.h>

enum { FIRST_FREE_PORT = 49152, FREE_PORTS = 16384 };

static bool same_host(async_address_t a, async_address_t b) {
    a.port = b.port;
    return async_address_equal(a, b);
}

static bool is_any(async_address_t address) {
    return same_host(address, async_address_any(unmapped(address).family, 0));
}

static bool is_loopback(async_address_t address) {
    address = unmapped(address);
    return address.family == ASYNC_IPV4 ? address.bytes[0] == 127
                                        : same_host(address, async_address_loopback(ASYNC_IPV6, 0));
}

static bool is_remote(async_address_t address) {
    return address_is_valid(address) && !is_any(address) && !is_loopback(address);
}

/* The address that `host` has in the family of `like`, or a zeroed one. */
static async_address_t address_like(const async_sim_host_t *host, async_address_t like) {
    uint16_t family = unmapped(like).family;
    if (unmapped(host->address_).family == family) return host->address_;
    return unmapped(host->other_address_).family == family ? host->other_address_
                                                           : (async_address_t){0};
}

static async_sim_host_t *owner_of(async_sim_t *sim, async_address_t address) {
    async_sim_host_t *host = sim->host.next_;
    while (host && !same_host(address_like(host, address), address)) host = host->next_;
    return host;
}

int async__sim_check_address(async_sim_t *sim, async_address_t address) {
    if (!is_remote(address)) return ASYNC_EINVAL;
    return owner_of(sim, address) ? ASYNC_EADDRINUSE : 0;
}

int async_sim_host_add_address(async_sim_host_t *host, async_address_t address) {
    if (host == &host->sim_->host || address_is_valid(address_like(host, address)))
        return ASYNC_EINVAL;
    address.port = 0;
    int error = async__sim_check_address(host->sim_, address);
    if (!error) host->other_address_ = address;
    return error;
}

async_sim_host_t *async__sim_route(async_sim_host_t *from, async_address_t address) {
    if (!is_remote(address)) return from;
    return address_is_valid(address_like(from, address)) ? owner_of(from->sim_, address) : NULL;
}

bool async__sim_resolve(async_reactor_t *reactor, const char *name, size_t index,
                        async_address_t *address) {
    async_sim_t *sim = host_of(reactor)->sim_;
    if (strcasecmp(sim->host.name_, name) == 0) {
        *address = async_address_loopback(ASYNC_IPV4, 0);
        return index == 0;
    }
    for (async_sim_host_t *host = sim->host.next_; host; host = host->next_) {
        if (strcasecmp(host->name_, name) != 0) continue;
        size_t count = address_is_valid(host->other_address_) ? 2 : 1;
        *address = index == 0 ? host->address_ : host->other_address_;
        if (index < count) return true;
        index -= count;
    }
    return false;
}

async_address_t async__sim_source(const async_sim_host_t *host, async_address_t destination) {
    return is_remote(destination) ? address_like(host, destination)
                                  : async_address_loopback(unmapped(destination).family, 0);
}

static bool covers(const end_t *end, async_address_t address) {
    if (!is_any(end->local)) return same_host(end->local, address);
    uint16_t family = unmapped(end->local).family;
    return family == unmapped(address).family || (family == ASYNC_IPV6 && !end->ipv6_only);
}

/* The first bound socket on the port of `address` that covers it, or that `rival` would cover. */
static end_t *find(async_sim_host_t *host, uint8_t kind, async_address_t address,
                   const end_t *rival) {
    for (async__link_t *link = host->sim_->bound_.first; link; link = link->next) {
        end_t *end = ASYNC_CONTAINER_OF(link, end_t, link);
        if (end->host == host && end->kind == kind && end->local.port == address.port &&
            (covers(end, address) || (rival && covers(rival, end->local))))
            return end;
    }
    return NULL;
}

end_t *async__sim_find(async_sim_host_t *host, uint8_t kind, async_address_t address) {
    return find(host, kind, address, NULL);
}

uint16_t async__sim_free_port(async_sim_host_t *host) {
    for (int tries = 0; tries < FREE_PORTS; tries++) {
        end_t all = {.local = async_address_any(ASYNC_IPV6, 0)};
        all.local.port = (uint16_t)(FIRST_FREE_PORT + host->last_port_++ % FREE_PORTS);
        if (!find(host, ASYNC__KIND_TCP_LISTENER, all.local, &all) &&
            !find(host, ASYNC__KIND_UDP, all.local, &all))
            return all.local.port;
    }
    return 0;
}

int async__sim_bind(async_sim_host_t *host, const async__endpoint_t *endpoint, end_t **bound) {
    async_sim_t *sim = host->sim_;
    int backlog = endpoint->options->backlog;
    end_t wanted = {.host = host,
                    .local = endpoint->address,
                    .kind = endpoint->kind,
                    .ipv6_only = endpoint->options->ipv6_only,
                    .backlog = backlog > 0 ? (size_t)backlog : INT_MAX};
    if (backlog < 0 && wanted.kind != ASYNC__KIND_UDP) return ASYNC_EINVAL;
    if (async__sim_route(host, wanted.local) != host) return ASYNC_EADDRNOTAVAIL;
    if (wanted.local.port == 0) wanted.local.port = async__sim_free_port(host);
    if (wanted.local.port == 0 || find(host, wanted.kind, wanted.local, &wanted))
        return ASYNC_EADDRINUSE;

    end_t *end = async__sim_take_block(sim);
    if (!end) return ASYNC_ENOMEM;
    *end = wanted;
    end->number = ++sim->numbered_;
    async__list_push(&sim->bound_, &end->link);
    *bound = end;
    return 0;
}
