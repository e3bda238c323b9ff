/* SPDX-License-Identifier: MIT */
/* The process-wide routing of signals to the wake-up pipes of their subscribers. */
#ifndef LIBASYNC_SIGNAL_ROUTE_H
#define LIBASYNC_SIGNAL_ROUTE_H

#include <libasync/signal.h>

/* Has a byte sent to the pipe of `signal` for each signal `number`. Returns 0 or an error. */
int async__signal_subscribe(async_signal_t *signal, int number);

/* Returns true, to one caller only, if `signal` was subscribed. No handler refers to it then. */
bool async__signal_unsubscribe(async_signal_t *signal);

#endif
