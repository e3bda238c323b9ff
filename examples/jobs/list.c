/* SPDX-License-Identifier: MIT */
#include "list.h"
#include <string.h>

#define TEXT(number) #number
#define TOO_LONG(limit) "it is longer than " TEXT(limit) " bytes"

/* Copies the line without its byte-order mark and line end, or says why it must not run. */
static const char *copy_command(char *command, const async_read_until_t *line) {
    const char *text = line->out.data;
    size_t size = line->out.size;
    if (line->error == ASYNC_EMSGSIZE) return TOO_LONG(LONGEST_LINE);
    if (line->error && line->error != ASYNC_EEOF) return async_strerror(line->error);
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) text += 3, size -= 3;
    while (size > 0 && (text[size - 1] == '\n' || text[size - 1] == '\r')) size--;
    if (size > LONGEST_LINE) return TOO_LONG(LONGEST_LINE);
    if (memchr(text, '\0', size)) return "it has a NUL byte; if this is UTF-16, save it as UTF-8";
    if (line->error && memchr(text, '\r', size)) return "lines end in CR alone; use LF or CRLF";
    memcpy(command, text, size);
    command[size] = '\0';
    return NULL;
}

ASYNC_EXTERN_FN(take_t) {
    list_t *list = self->list;
    ASYNC_BEGIN;
    AWAIT_TRY(self->lock, async_mutex_lock(&list->turn));
    while (!list->ended) {
        AWAIT(self->line, async_read_until(&list->reader, "\n"));
        list->lines++;
        list->fault = copy_command(self->command, &self->line);
        list->ended = list->fault || self->line.error;
        if (!list->fault && self->command[strspn(self->command, " \t\f\v\r")])
            ASYNC_RETURN(++list->jobs);
    }
    ASYNC_RETURN(0);
    ASYNC_FINALLY { async_mutex_unlock(&self->lock.out); }
    ASYNC_END;
}
