/* SPDX-License-Identifier: MIT */
/* The parts that addresses and host names share in writing. */
#ifndef LIBASYNC_ADDRESS_TEXT_H
#define LIBASYNC_ADDRESS_TEXT_H

#include <libasync/base.h>
#include <string.h>

#define WHITE_SPACE " \t\r\n\v\f"

static inline const char *skip_space(const char *text) { return text + strspn(text, WHITE_SPACE); }

/* Reads `prefix` and then decimal digits, up to `most`. Returns what follows, or NULL. */
static inline const char *read_number(const char *text, char prefix, uint32_t most,
                                      uint32_t *number) {
    if (text[0] != prefix || text[1] < '0' || text[1] > '9') return NULL;
    uint64_t value = 0;
    for (text++; *text >= '0' && *text <= '9'; text++) {
        value = value * 10 + (uint64_t)(*text - '0');
        if (value > most) return NULL;
    }
    *number = (uint32_t)value;
    return text;
}

/* Reads a colon, a port and the end of the text. */
static inline bool read_port(const char *text, uint16_t *port) {
    uint32_t number = 0;
    text = read_number(text, ':', UINT16_MAX, &number);
    *port = (uint16_t)number;
    return text && *skip_space(text) == '\0';
}

#endif
