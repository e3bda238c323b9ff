/* SPDX-License-Identifier: MIT */
/* Host names as text, and the system's look-up. */
#ifndef LIBASYNC_HOST_NAME_H
#define LIBASYNC_HOST_NAME_H

#include <libasync/resolver.h>

/* Whether `host`, which may be NULL, is fit to be looked up. It then fits in ASYNC_HOST_NAME_SIZE.
 */
bool async__host_is_valid(const char *host);

/* Whether a valid `host` is an address in writing. If so, it is stored, with port 0. */
bool async__host_read_numeric(const char *host, async_address_t *address);

/* Blocks. Returns how many distinct addresses it stored, which is at least one, or an error. */
int async__host_look_up(const char *host, async_address_t addresses[ASYNC_MAX_ADDRESSES]);

#endif
