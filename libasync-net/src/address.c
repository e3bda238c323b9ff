/* SPDX-License-Identifier: MIT */
/* Addresses as values and as text. The host part is read and written by the system. */
#include "address_text.h"
#include "platform/platform.h"
#include <inttypes.h>
#include <libasync/internal/mapped.h>
#include <stdio.h>
#include <string.h>

async_address_t async_address_any(async_family_t family, uint16_t port) {
    return (async_address_t){.port = port, .family = (uint16_t)family};
}

async_address_t async_address_loopback(async_family_t family, uint16_t port) {
    async_address_t address = async_address_any(family, port);
    if (family == ASYNC_IPV4) address.bytes[0] = 127;
    address.bytes[family == ASYNC_IPV4 ? 3 : 15] = 1;
    return address;
}

bool async_address_equal(async_address_t a, async_address_t b) {
    a = async__address_in(ASYNC_IPV4, a);
    b = async__address_in(ASYNC_IPV4, b);
    if (a.family != b.family || a.port != b.port) return false;
    if (a.family == ASYNC_IPV4) return memcmp(a.bytes, b.bytes, 4) == 0;
    return a.scope == b.scope && memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

/* Reads the `length` bytes after the '%' at `text`: an interface's number, or else its name. */
static int read_zone(const char *text, size_t length, uint32_t *scope) {
    if (strspn(text + 1, "0123456789") == length)
        return read_number(text, '%', UINT32_MAX, scope) ? 0 : ASYNC_EINVAL;
    return async__platform_interface_number(text + 1, length, scope);
}

int async_address_parse(async_address_t *address, const char *text) {
    if (!text) return ASYNC_EINVAL;
    text = skip_space(text);
    bool v6 = *text == '[';
    text += v6;
    async_address_t parsed = async_address_any(v6 ? ASYNC_IPV6 : ASYNC_IPV4, 0);

    char host[INET6_ADDRSTRLEN] = {0};
    size_t length = strcspn(text, v6 ? "%]" : ":");
    if (length >= sizeof host) return ASYNC_EINVAL;
    memcpy(host, text, length);
    if (inet_pton(v6 ? AF_INET6 : AF_INET, host, parsed.bytes) != 1) return ASYNC_EINVAL;
    text += length;

    const char *zone = *text == '%' ? text : NULL;
    size_t zone_length = zone ? strcspn(zone + 1, "]" WHITE_SPACE) : 0;
    if (zone) text += 1 + zone_length;
    if ((v6 && *text != ']') || !read_port(text + v6, &parsed.port)) return ASYNC_EINVAL;
    int error = zone ? read_zone(zone, zone_length, &parsed.scope) : 0;
    if (!error) *address = parsed;
    return error;
}

async_address_text_t async_address_format(async_address_t address) {
    async_address_text_t out = {"(no address)"};
    char host[INET6_ADDRSTRLEN];
    unsigned port = address.port;
    if (address.family == ASYNC_IPV4 && inet_ntop(AF_INET, address.bytes, host, sizeof host)) {
        (void)snprintf(out.text, sizeof out.text, "%s:%u", host, port);
    } else if (address.family == ASYNC_IPV6 &&
               inet_ntop(AF_INET6, address.bytes, host, sizeof host)) {
        char scope[12] = "";
        if (address.scope) (void)snprintf(scope, sizeof scope, "%%%" PRIu32, address.scope);
        (void)snprintf(out.text, sizeof out.text, "[%s%s]:%u", host, scope, port);
    }
    return out;
}
