/* SPDX-License-Identifier: MIT */
#include "console.h"
#include "board.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static uint8_t input_storage[128], output_storage[32];
async_byte_ring_t uart_input = ASYNC_BYTE_RING_INIT(input_storage);
async_byte_ring_t uart_output = ASYNC_BYTE_RING_INIT_OUTPUT(output_storage, board_start_sending);

async_write_all_t console_print(const char *format, ...) {
    static char text[80];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return async_write_all(&uart_output.stream, text, strlen(text));
}

/* A line ends at its CR, since no LF may be coming. If one does, it is not another line. */
static bool ends_line(char key) {
    static char previous;
    bool ends = key == '\r' || (key == '\n' && previous != '\r');
    previous = key;
    return ends;
}

/* The gap may be anywhere in what is waiting, so after an overrun all of that goes. */
static bool discard_if_overrun(void) {
    static uint32_t known;
    if (async_byte_ring_overruns(&uart_input) == known) return false;
    for (uint8_t byte; async_byte_ring_take(&uart_input, &byte) == 0;) continue;
    known = async_byte_ring_overruns(&uart_input);
    return true;
}

ASYNC_FN(console_line_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_TRY(self->op, async_read(&uart_input.stream, &self->key, 1));
        if (discard_if_overrun()) ASYNC_FAIL(ASYNC_ELAGGED);
        if (ends_line(self->key)) break;
        if ((self->key == '\b' || self->key == '\x7f') && self->length > 0) {
            self->length--;
            AWAIT_TRY(self->op, console_print("\b \b"));
        } else if (self->key >= ' ' && self->key <= '~') {
            if (self->length < sizeof self->text) self->text[self->length] = self->key;
            self->length++;
            AWAIT_TRY(self->op, async_write_all(&uart_output.stream, &self->key, 1));
        }
    }
    if (self->length >= sizeof self->text) ASYNC_FAIL(ASYNC_EMSGSIZE);
    self->text[self->length] = '\0';
    ASYNC_RETURN(self->text);
    ASYNC_END;
}

console_line_t console_line(void) { return ASYNC_NEW(console_line_t); }
