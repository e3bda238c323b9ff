/* SPDX-License-Identifier: MIT */
/* The process-wide routing of signals to the wake-up pipes of their subscribers. */
#ifndef LIBASYNC_SIGNAL_ROUTE_H
#define LIBASYNC_SIGNAL_ROUTE_H

#include <libasync/signal.h>

bool async__signal_can_await(int number);

/* A count, which wraps, of the times that a signal was caught. It rises before any byte is sent. */
uintptr_t async__signal_arrivals(int number);

/* Has a byte sent to the route's pipe for each signal `number`. Returns 0 or an error. */
int async__signal_subscribe(async__signal_route_t *route, int number);

/* Returns true, to one caller only, if `route` was subscribed. No handler refers to it then. A
 * route that was `inherited` through fork is on no list. */
bool async__signal_unsubscribe(async__signal_route_t *route, bool inherited);

#endif
