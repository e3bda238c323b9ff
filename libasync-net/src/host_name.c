/* SPDX-License-Identifier: MIT */
#include "host_name.h"
#include "address_text.h"
#include "native_address.h"
#include <stdio.h>

#ifndef _WIN32
#include <errno.h>
#include <netdb.h>
#endif

static bool is_valid(const char *host, size_t length) {
    if (length == 0 || length >= ASYNC_HOST_NAME_SIZE) return false;
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)host[i] <= ' ' || strchr("[]\x7f", host[i])) return false;
    return true;
}

bool async__host_is_valid(const char *host) { return host && is_valid(host, strlen(host)); }

int async__host_read_numeric(const char *host, async_address_t *address) {
    char text[ASYNC_HOST_NAME_SIZE + sizeof "[]:0"];
    (void)snprintf(text, sizeof text, strchr(host, ':') ? "[%s]:0" : "%s:0", host);
    return async_address_parse(address, text);
}

int async_address_split(const char *text, char *host, size_t size, uint16_t *port) {
    if (!text) return ASYNC_EINVAL;
    text = skip_space(text);
    bool v6 = *text == '[';
    text += v6;
    size_t length = strcspn(text, v6 ? "]" : ":");
    uint16_t number = 0;
    if (!is_valid(text, length) || text[length] == '\0') return ASYNC_EINVAL;
    if (v6 && !memchr(text, ':', length)) return ASYNC_EINVAL;
    if (!read_port(text + length + v6, &number)) return ASYNC_EINVAL;
    if (length >= size) return ASYNC_EFULL;
    memmove(host, text, length);
    host[length] = '\0';
    *port = number;
    return 0;
}

/* The codes for "no such name" and "no address" differ between systems, so they are the default. */
static int error_of(int code) {
#ifdef EAI_SYSTEM
    if (code == EAI_SYSTEM && errno != 0) return async__final_error(async__last_error());
#endif
    if (code == EAI_AGAIN) return ASYNC_EAGAIN;
    return code == EAI_MEMORY ? ASYNC_ENOMEM : ASYNC_ENOTFOUND;
}

static bool read_entry(const struct addrinfo *entry, async_address_t *address) {
    platform_address_t os;
    if (!entry->ai_addr || entry->ai_addrlen > sizeof os.v6) return false;
    memset(&os, 0, sizeof os);
    memcpy(&os, entry->ai_addr, entry->ai_addrlen);
    return address_from_native(&os, address) == 0;
}

size_t async__host_keep(async_address_t *kept, size_t count, size_t capacity,
                        async_address_t address) {
    size_t alike = 0, last_unlike = 0;
    for (size_t i = 0; i < count; i++) {
        if (async_address_equal(kept[i], address)) return count;
        if (kept[i].family == address.family)
            alike++;
        else
            last_unlike = i;
    }
    if (count == capacity) {
        if (alike >= capacity / 2) return count;
        count--;
        memmove(&kept[last_unlike], &kept[last_unlike + 1], (count - last_unlike) * sizeof *kept);
    }
    kept[count] = address;
    return count + 1;
}

/* No AI_ADDRCONFIG: it can hide `localhost` on a machine that has only loopback. */
static int look_up(const char *host, async_address_t *addresses) {
    const struct addrinfo hints = {.ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
    struct addrinfo *list = NULL;
    int code = getaddrinfo(host, NULL, &hints, &list);
    if (code) return error_of(code);
    size_t count = 0;
    async_address_t address;
    for (struct addrinfo *entry = list; entry; entry = entry->ai_next)
        if (read_entry(entry, &address))
            count = async__host_keep(addresses, count, ASYNC_MAX_ADDRESSES, address);
    freeaddrinfo(list);
    return count > 0 ? (int)count : ASYNC_ENOTFOUND;
}

int async__host_look_up(const char *host, async_address_t addresses[ASYNC_MAX_ADDRESSES]) {
#ifdef _WIN32
    /* A look-up may outlive every reactor, so it holds Winsock open itself. */
    WSADATA data;
    int number = WSAStartup(MAKEWORD(2, 2), &data);
    if (number) return async__error_from_system(number);
    int result = look_up(host, addresses);
    WSACleanup();
    return result;
#else
    return look_up(host, addresses);
#endif
}
