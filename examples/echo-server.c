/* SPDX-License-Identifier: MIT */
/* echo-server [--port N] [--backend NAME] [--threads N]
 *
 * Sends every byte back. Each connection is a task in a slot of a static array, so there is no
 * heap.
 */
#include "options.h"

enum { MAX_CLIENTS = 20000 };

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    size_t size;
    async_any_t op;
    char buffer[4096];
} echo_t;

ASYNC_FN(echo_t) {
    async_stream_t *stream = &self->conn.stream;
    ASYNC_BEGIN;
    do {
        AWAIT_INTO(self->size, self->op, async_read(stream, self->buffer, sizeof self->buffer));
        AWAIT_TRY(self->op, async_write_all(stream, self->buffer, self->size));
    } while (self->size > 0);
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    const options_t *options;
    async_tcp_listener_t listener;
    async_serve_t serve;
} server_t;

ASYNC_FN(server_t) {
    static echo_t clients[MAX_CLIENTS];
    ASYNC_BEGIN;
    options_listen(self->options, cx, &self->listener);
    AWAIT_TRY(self->serve, async_tcp_serve(&self->listener, echo_t, clients, MAX_CLIENTS,
                                           .buffers_at = offsetof(echo_t, buffer)));
    ASYNC_END;
}

int main(int argc, char **argv) {
    options_t options = options_parse("echo-server", "pbt", 7000, argc, argv);
    server_t server = ASYNC_NEW(server_t, .options = &options);
    return options_status(&options, options_run(&options, &server.future));
}
