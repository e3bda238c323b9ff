/* SPDX-License-Identifier: MIT */
/* A square wave on a pin, as a stepper motor or an external watchdog needs. */
#ifndef PULSE_H
#define PULSE_H

#include <libasync/core.h>

int pulse_start(async_executor_t *executor);

/* How many edges there have been. */
unsigned pulse_edges(void);

#endif
