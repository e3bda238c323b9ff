/* SPDX-License-Identifier: MIT */
/* Lines of text over the UART, for one task. */
#ifndef CONSOLE_H
#define CONSOLE_H

#include <libasync/sync.h>

/* Writes up to 79 characters, in the manner of printf(). Await each before making the next. */
__attribute__((format(printf, 1, 2))) async_write_all_t console_print(const char *format, ...);

/* `out` is the line, without its end, and points into this future. */
typedef struct {
    ASYNC_CORO(const char *);
    char text[32], key;
    size_t length;
    async_any_t op;
} console_line_t;

/* Reads and echoes a line that ends in CR, LF or CRLF. One that is too long fails with
 * ASYNC_EMSGSIZE, and one that may have lost bytes with ASYNC_ELAGGED. Dropped: forgets the line.
 */
console_line_t console_line(void);

#endif
