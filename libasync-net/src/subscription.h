/* SPDX-License-Identifier: MIT */
/* What a signal and a signal set share: routes to one wake-up pipe, and a socket that reads it. */
#ifndef LIBASYNC_SUBSCRIPTION_H
#define LIBASYNC_SUBSCRIPTION_H

#include "signal_route.h"

typedef struct {
    async__socket_t *socket;
    async__signal_route_t *routes;
    size_t count;
} subscription_t;

/* Gives each zeroed route one of `numbers`, which can all be awaited. An error undoes it all. */
int async__subscription_open(subscription_t parts, const int *numbers, uint8_t pipe_type);

/* The poll, and the drop, of a future that closes it. */
async_poll_t async__subscription_close(subscription_t parts, async_future_t *future,
                                       async__release_t *release, async_context_t *cx);

#endif
