/* SPDX-License-Identifier: MIT */
/* Samples the temperature, for any number of readers. A slow one just misses some samples. */
#ifndef SENSOR_H
#define SENSOR_H

#include <libasync/sync.h>

typedef ASYNC_LATEST(int) temperature_t;

/* In degrees Celsius. */
extern temperature_t temperature;

int sensor_start(async_executor_t *executor);

#endif
