/* SPDX-License-Identifier: MIT */
#include "http.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE_NS ASYNC_SECONDS(1) /* for a client to send its request, or take the answer */

enum { LONGEST_WAIT_MS = 60000 };

ASYNC_FN(http_head_t) {
    ASYNC_BEGIN;
    while (!strstr(self->text, "\n\r\n") && !strstr(self->text, "\n\n")) {
        if (self->out == HTTP_HEAD_LIMIT) ASYNC_FAIL(ASYNC_EMSGSIZE);
        AWAIT_INTO(self->got, self->op,
                   async_read(self->stream, self->text + self->out, HTTP_HEAD_LIMIT - self->out));
        if (self->got == 0) ASYNC_FAIL(ASYNC_EEOF);
        self->out += self->got;
    }
    ASYNC_RETURN(self->out);
    ASYNC_END;
}

/* The status for a request, or for the error that kept it from arriving. */
static const char *route(const char *request, int error, int64_t *delay_ns) {
    static const char wait[] = "GET /wait/";
    if (error == ASYNC_ETIMEDOUT) return "408 Request Timeout";
    if (error == ASYNC_EMSGSIZE) return "431 Request Header Fields Too Large";
    if (error || !strstr(request, " HTTP/1.")) return "400 Bad Request";
    if (strncmp(request, "GET ", 4) != 0) return "501 Not Implemented";
    if (strncmp(request, "GET / ", 6) == 0) return "200 OK";
    if (strncmp(request, wait, strlen(wait)) != 0) return "404 Not Found";

    char *end;
    long delay_ms = strtol(request + strlen(wait), &end, 10);
    if (*end != ' ' || delay_ms < 0 || delay_ms > LONGEST_WAIT_MS) return "404 Not Found";
    *delay_ns = ASYNC_MS(delay_ms);
    return "200 OK";
}

static size_t compose(http_handler_t *self, http_counts_t *counts) {
    bool ok = self->status[0] == '2';
    const char *body = ok ? "Hello from libasync" : self->status;
    ++*(ok ? &counts->answered : &counts->refused);
    return (size_t)snprintf(
        self->response, sizeof self->response,
        "HTTP/1.0 %s\r\nContent-Type: text/plain\r\nContent-Length: %u\r\n\r\n%s\n", self->status,
        (unsigned)strlen(body) + 1, body);
}

ASYNC_EXTERN_FN(http_handler_t) {
    http_counts_t *counts = self->shared;
    ASYNC_BEGIN;
    counts->accepted++;
    AWAIT_WITHIN(self->timer, PATIENCE_NS, self->head,
                 ASYNC_NEW(http_head_t, .stream = &self->conn.stream));
    self->status = route(self->head.text, self->timer.error, &self->delay_ns);
    AWAIT_TRY(self->op, async_sleep(self->delay_ns));
    AWAIT_TRY_WITHIN(self->timer, PATIENCE_NS, self->op,
                     async_write_all(&self->conn.stream, self->response, compose(self, counts)));
    ASYNC_END;
}
