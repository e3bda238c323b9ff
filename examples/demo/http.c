/* SPDX-License-Identifier: MIT */
#include "http.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE_NS ASYNC_SECONDS(1) /* for a client to send its request, or take the answer */
#define GRACE_NS ASYNC_MS(100)       /* for handlers to finish once the server stops */

enum { LONGEST_WAIT_MS = 60000 };

ASYNC_FN(http_head_t) {
    ASYNC_BEGIN;
    while (!strstr(self->text, "\n\r\n") && !strstr(self->text, "\n\n")) {
        if (self->out == HTTP_HEAD_LIMIT) ASYNC_FAIL(ASYNC_EMSGSIZE);
        AWAIT_TRY(self->read,
                  async_read(self->stream, self->text + self->out, HTTP_HEAD_LIMIT - self->out));
        if (self->read.out == 0) ASYNC_FAIL(ASYNC_EEOF);
        self->out += self->read.out;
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

static size_t compose(http_handler_t *self) {
    bool ok = self->status[0] == '2';
    const char *body = ok ? "Hello from libasync" : self->status;
    ++*(ok ? &self->counts->answered : &self->counts->refused);
    return (size_t)snprintf(
        self->response, sizeof self->response,
        "HTTP/1.0 %s\r\nContent-Type: text/plain\r\nContent-Length: %u\r\n\r\n%s\n", self->status,
        (unsigned)strlen(body) + 1, body);
}

ASYNC_FN(http_handler_t) {
    ASYNC_BEGIN;
    ASYNC_INIT(self->head, http_head_t);
    self->head.stream = &self->conn.stream;
    AWAIT_WITHIN(self->timeout, PATIENCE_NS, self->head);
    self->status = route(self->head.text, self->timeout.error, &self->delay_ns);
    AWAIT_TRY(self->sleep, async_sleep(self->delay_ns));
    AWAIT_TRY_WITHIN(self->timeout, PATIENCE_NS, self->write,
                     async_write_all(&self->conn.stream, self->response, compose(self)));

    /* Closing with bytes unread resets the connection, and the client could lose the answer. */
    AWAIT_TRY(self->shutdown, async_shutdown(&self->conn.stream));
    self->deadline_ns = async_now(cx) + PATIENCE_NS;
    do {
        AWAIT_TRY_WITHIN(self->timeout, self->deadline_ns - async_now(cx), self->read,
                         async_read(&self->conn.stream, self->head.text, HTTP_HEAD_LIMIT));
    } while (self->read.out > 0 && async_now(cx) < self->deadline_ns);
    ASYNC_FINALLY { AWAIT(self->close, async_tcp_close(&self->conn)); }
    ASYNC_END;
}

ASYNC_EXTERN_FN(http_server_t) {
    ASYNC_BEGIN;
    self->handlers = async_group(0);
    ASYNC_TRY(async_slab_init(&self->slab, self->slots, sizeof *self->slots, HTTP_SLOTS));
    for (;;) {
        if (!self->next) {
            AWAIT_TRY_RACE(self->race, (self->stopped, async_token_wait(self->stop)),
                           (self->acquire, async_slab_acquire(&self->slab)));
            if (self->race.out == 0) break;
            self->next = self->acquire.out;
            ASYNC_INIT(self->next->handler, http_handler_t);
        }
        AWAIT_RACE(self->race, (self->stopped, async_token_wait(self->stop)),
                   (self->accept, async_tcp_accept(&self->listener)));
        if (self->race.out == 0) break;
        if (self->accept.error) { /* out of descriptors or memory, for now */
            AWAIT_TRY(self->pause, async_sleep(ASYNC_MS(50)));
            continue;
        }

        self->counts.accepted++;
        self->next->handler.counts = &self->counts;
        self->next->handler.conn = async_tcp_take(&self->accept.out);
        ASYNC_TRY(async_spawn_with(
            cx->executor, &self->next->task, &self->next->handler.future,
            &(async_spawn_options_t){.group = &self->handlers, .hooks = &self->slab.hooks}));
        self->next = NULL;
    }
    ASYNC_FINALLY {
        AWAIT(self->close, async_tcp_listener_close(&self->listener));
        if (self->next) AWAIT_DROP(self->next->handler);
        if (!self->error) AWAIT_WITHIN(self->grace, GRACE_NS, self->handlers);
        AWAIT_DROP(self->handlers);
    }
    ASYNC_END;
}
