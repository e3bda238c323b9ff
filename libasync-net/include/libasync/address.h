/* SPDX-License-Identifier: MIT */
/** @file
 * IPv4 and IPv6 socket addresses. They are plain values, and every call may be made from any
 * thread.
 */
#ifndef LIBASYNC_ADDRESS_H
#define LIBASYNC_ADDRESS_H

#include <libasync/error.h>

ASYNC__BEGIN_DECLS

/** The kind of an address. */
typedef enum async_family_t {
    ASYNC_NO_FAMILY = 0, /**< A zeroed address. */
    ASYNC_IPV4 = 4,      /**< The first four bytes count. */
    ASYNC_IPV6 = 6       /**< All sixteen do. */
} async_family_t;

/** A host and a port. */
typedef struct async_address_t {
    uint8_t bytes[16]; /**< In network order. */
    uint32_t scope;    /**< The interface number of a link-local IPv6 address, or 0. */
    uint16_t port;     /**< In host order. */
    uint16_t family;   /**< An async_family_t. */
} async_address_t;

/** An address in writing. */
typedef struct async_address_text_t {
    char text[72]; /**< Ends with a NUL. */
} async_address_text_t;

/** 127.0.0.1 or ::1. */
ASYNC__API async_address_t async_address_loopback(async_family_t family, uint16_t port);

/** 0.0.0.0 or ::, to listen on every interface. */
ASYNC__API async_address_t async_address_any(async_family_t family, uint16_t port);

/**
 * Reads `192.0.2.1:80`, `[2001:db8::1]:80`, `[fe80::1%3]:80` or `[fe80::1%eth0]:80`, with any white
 * space round it. It looks up no host names. Returns 0, ASYNC_EINVAL, or ASYNC_ENOTFOUND if no
 * interface has that name; on Windows none has. Asking the system for one may give ASYNC_EMFILE.
 * After an error, `*address` is unchanged.
 */
ASYNC__API ASYNC__MUST_USE int async_address_parse(async_address_t *address, const char *text);

/** The form that async_address_parse() reads: `puts(async_address_format(address).text)`. */
ASYNC__API async_address_text_t async_address_format(async_address_t address);

/**
 * Whether `a` and `b` are the same host and port. A mapped address, which is how an IPv6
 * socket reports an IPv4 peer, equals `192.0.2.1:80`.
 */
ASYNC__API bool async_address_equal(async_address_t a, async_address_t b);

ASYNC__END_DECLS

#endif
