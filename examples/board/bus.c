/* SPDX-License-Identifier: MIT */
#include "bus.h"
#include "chip.h"

/* Held across the wait, so that no other task selects another register meanwhile. */
static async_mutex_t bus;

ASYNC_FN(bus_read_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->lock, async_mutex_lock(&bus));
    chip_select(self->address);
    AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(CHIP_ANSWER_MS)));
    ASYNC_RETURN(chip_fetch());
    ASYNC_FINALLY { async_mutex_unlock(&self->lock.out); }
    ASYNC_END;
}

bus_read_t bus_read(uint8_t address) { return ASYNC_NEW(bus_read_t, .address = address); }
