/* SPDX-License-Identifier: MIT */
/* Host names as text, and the system's look-up. */
#ifndef LIBASYNC_HOST_NAME_H
#define LIBASYNC_HOST_NAME_H

#include <libasync/resolver.h>

/* Whether `host`, which may be NULL, is fit to be looked up. It then fits in ASYNC_HOST_NAME_SIZE.
 */
bool async__host_is_valid(const char *host);

/* Reads a valid `host` as an address with port 0. ASYNC_EINVAL means that it is a name. */
int async__host_read_numeric(const char *host, async_address_t *address);

/* Appends `address` to the `count` in `kept`, unless it is there, and returns their new number.
 * When they are full, a family that has less than half the room takes the other's last place. */
size_t async__host_keep(async_address_t *kept, size_t count, size_t capacity,
                        async_address_t address);

/* Blocks. Returns how many distinct addresses it stored, which is at least one, or an error. */
int async__host_look_up(const char *host, async_address_t addresses[ASYNC_MAX_ADDRESSES]);

/* Polls the look-up of `text`, a host and a port, in `resolve`, which is zeroed at first. Returns
 * how many addresses it stored, ASYNC_EINPROGRESS or an error. `addresses` need not outlive it. */
int async__host_poll_text(async_resolve_t *resolve, const char *text,
                          async_address_t addresses[ASYNC_MAX_ADDRESSES], async_context_t *cx);

#endif
