/* SPDX-License-Identifier: MIT */
/* Addresses in the system's form. */
#ifndef LIBASYNC_NATIVE_ADDRESS_H
#define LIBASYNC_NATIVE_ADDRESS_H

#include "native.h"
#include <libasync/internal/mapped.h>
#include <string.h>

static inline int address_to_native(const async_address_t *address, platform_address_t *os) {
    memset(os, 0, sizeof *os);
    if (address->family == ASYNC_IPV4) {
        os->size = sizeof os->v4;
        os->v4.sin_family = AF_INET;
        os->v4.sin_port = htons(address->port);
        memcpy(&os->v4.sin_addr, address->bytes, sizeof os->v4.sin_addr);
    } else if (address->family == ASYNC_IPV6) {
        os->size = sizeof os->v6;
        os->v6.sin6_family = AF_INET6;
        os->v6.sin6_port = htons(address->port);
        os->v6.sin6_scope_id = address->scope;
        memcpy(&os->v6.sin6_addr, address->bytes, sizeof os->v6.sin6_addr);
    }
    return os->size ? 0 : ASYNC_EINVAL;
}

/* Few systems let a socket send to an IPv4 address in the other family's spelling. */
static inline int destination_to_native(const async__socket_t *udp, const async_address_t *address,
                                        platform_address_t *os) {
    async_address_t spelt = async__address_in(udp->udp.ipv6 ? ASYNC_IPV6 : ASYNC_IPV4, *address);
    return address_to_native(&spelt, os);
}

static inline int address_from_native(const platform_address_t *os, async_address_t *address) {
    if (os->any.sa_family == AF_INET) {
        *address = async_address_any(ASYNC_IPV4, ntohs(os->v4.sin_port));
        memcpy(address->bytes, &os->v4.sin_addr, sizeof os->v4.sin_addr);
    } else if (os->any.sa_family == AF_INET6) {
        *address = async_address_any(ASYNC_IPV6, ntohs(os->v6.sin6_port));
        address->scope = os->v6.sin6_scope_id;
        memcpy(address->bytes, &os->v6.sin6_addr, sizeof os->v6.sin6_addr);
    } else {
        return ASYNC_ENOTSUP;
    }
    return 0;
}

#endif
