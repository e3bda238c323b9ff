/* SPDX-License-Identifier: MIT */
/* The bus to the chip, which any number of tasks may share. */
#ifndef BUS_H
#define BUS_H

#include <libasync/sync.h>
#include <libasync/time.h>

/* `out` is the value of a register. */
typedef struct {
    ASYNC_CORO(uint8_t);
    uint8_t address;
    async_mutex_lock_t lock;
    async_sleep_t sleep;
} bus_read_t;

bus_read_t bus_read(uint8_t address);

#endif
