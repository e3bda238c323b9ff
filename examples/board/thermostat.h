/* SPDX-License-Identifier: MIT */
/* Turns the heater on while it is cold. The LED stands for the heater. */
#ifndef THERMOSTAT_H
#define THERMOSTAT_H

#include <libasync/sync.h>

int thermostat_start(async_executor_t *executor);

bool thermostat_is_heating(void);

/* Notifies all after each decision. */
extern async_notify_t thermostat_decided;

#endif
