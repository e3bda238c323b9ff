/* SPDX-License-Identifier: MIT */
#include "commands.h"
#include "chip.h"
#include "console.h"
#include "pulse.h"
#include "sensor.h"
#include "thermostat.h"
#include <string.h>

/* Holds up the main executor, as a long calculation would. Returns the pulse's edges meanwhile. */
static unsigned crunch(async_context_t *cx, int64_t duration_ns) {
    unsigned before = pulse_edges();
    for (int64_t end_ns = async_now(cx) + duration_ns; async_now(cx) < end_ns;)
        for (volatile int work = 0; work < 1000; work++) continue;
    return pulse_edges() - before;
}

static bool is(const command_t *self, const char *name) { return strcmp(self->line, name) == 0; }

ASYNC_FN(command_t) {
    ASYNC_BEGIN;
    if (is(self, "watch")) {
        for (self->i = 0; self->i < 4; self->i++) {
            AWAIT_TRY(self->op, async_latest_receive(&temperature, &self->seen, &self->celsius));
            AWAIT_TRY(self->op, console_print("%d C\r\n", self->celsius));
        }
    } else if (is(self, "heat")) {
        AWAIT_UNTIL(self->op, &thermostat_decided, thermostat_is_heating());
        ASYNC_TRY(async_latest_get(&temperature, &self->celsius));
        AWAIT_TRY(self->op, console_print("heating at %d C\r\n", self->celsius));
    } else if (is(self, "serial")) {
        for (self->i = 0; self->i < CHIP_SERIAL_SIZE; self->i++) {
            AWAIT_TRY(self->read, bus_read((uint8_t)(CHIP_SERIAL + self->i)));
            AWAIT_TRY(self->op, console_print("%c", self->read.out));
        }
        AWAIT_TRY(self->op, console_print("\r\n"));
    } else if (is(self, "crunch")) {
        AWAIT_TRY(self->op, console_print("%u edges in 200 ms\r\n", crunch(cx, ASYNC_MS(200))));
    } else if (is(self, "hurry")) {
        *self->patience_ns = ASYNC_SECONDS(1);
        AWAIT_TRY(self->op, console_print("a line may now take 1 s\r\n"));
    } else if (!is(self, "")) {
        AWAIT_TRY(self->op, console_print("commands: watch, heat, serial, crunch, hurry\r\n"));
    }
    ASYNC_END;
}

command_t command(const char *line, int64_t *patience_ns) {
    return ASYNC_NEW(command_t, .line = line, .patience_ns = patience_ns);
}
