/* SPDX-License-Identifier: MIT */
/* The two spellings of an IPv4 address: its own, and ::ffff:a.b.c.d, as IPv6 sockets have it. */
#ifndef LIBASYNC_INTERNAL_MAPPED_H
#define LIBASYNC_INTERNAL_MAPPED_H

#include <libasync/address.h>

/* `address` as `family` spells it, or unchanged if it has no such spelling. */
static inline async_address_t async__address_in(async_family_t family, async_address_t address) {
    static const uint8_t prefix[12] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};
    async_address_t other = {{0}, 0, address.port, (uint16_t)family};
    if (family == ASYNC_IPV6 && address.family == ASYNC_IPV4) {
        __builtin_memcpy(other.bytes, prefix, sizeof prefix);
        __builtin_memcpy(other.bytes + sizeof prefix, address.bytes, 4);
        return other;
    }
    if (family == ASYNC_IPV4 && address.family == ASYNC_IPV6 &&
        __builtin_memcmp(address.bytes, prefix, sizeof prefix) == 0) {
        __builtin_memcpy(other.bytes, address.bytes + sizeof prefix, 4);
        return other;
    }
    return address;
}

#endif
