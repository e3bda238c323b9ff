/* SPDX-License-Identifier: MIT */
/* echo-server [--port N] [--backend NAME] [--threads N]
 *
 * Sends every byte back. Each connection is a task in a slot of a static array, so there is no
 * heap.
 */
#include "options.h"
#include <stdio.h>

enum { MAX_CONNECTIONS = 20000 };

typedef struct {
    ASYNC_CORO_VOID;
    async_tcp_t conn;
    union {
        async_read_t read;
        async_write_all_t write;
        async_close_t close;
    };
    size_t size;
    char buffer[4096];
} echo_t;

ASYNC_FN(echo_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_INTO(self->size, self->read,
                   async_read(&self->conn.stream, self->buffer, sizeof self->buffer));
        if (self->size == 0) break;
        AWAIT_TRY(self->write, async_write_all(&self->conn.stream, self->buffer, self->size));
    }
    ASYNC_FINALLY { AWAIT(self->close, async_tcp_close(&self->conn)); }
    ASYNC_END;
}

typedef struct {
    async_task_t task;
    echo_t echo;
} client_t;

typedef struct {
    ASYNC_CORO_VOID;
    async_tcp_listener_t listener;
    async_slab_t slab;
    async_group_t clients;
    client_t *next; /* the slot for the next client, until its task is spawned */
    async_slab_acquire_t acquire;
    async_tcp_accept_t accept;
    async_sleep_t pause;
    async_close_t close;
} server_t;

ASYNC_FN(server_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_INTO(self->next, self->acquire, async_slab_acquire(&self->slab));
        ASYNC_INIT(self->next->echo, echo_t);
        do {
            AWAIT(self->accept, async_tcp_accept(&self->listener));
            /* Out of descriptors or memory: clients wait in the backlog until some are back. */
            if (self->accept.error) AWAIT_TRY(self->pause, async_sleep(ASYNC_MS(50)));
        } while (self->accept.error);

        self->next->echo.conn = async_tcp_take(&self->accept.out);
        ASYNC_TRY(async_spawn_with(
            cx->executor, &self->next->task, &self->next->echo.future,
            &(async_spawn_options_t){.group = &self->clients, .hooks = &self->slab.hooks}));
        self->next = NULL;
    }
    ASYNC_FINALLY {
        AWAIT(self->close, async_tcp_listener_close(&self->listener));
        if (self->next) AWAIT_DROP(self->next->echo);
        AWAIT_DROP(self->clients);
    }
    ASYNC_END;
}

int main(int argc, char **argv) {
    static client_t clients[MAX_CONNECTIONS];
    options_t options = options_parse("echo-server", "pbt", 7000, argc, argv);
    async_runtime_t runtime;
    server_t server = ASYNC_NEW(server_t, .clients = async_group(0));

    async_slab_init(&server.slab, clients, sizeof *clients, MAX_CONNECTIONS);
    options_open_runtime(&options, &runtime);
    options_listen(&options, &runtime, &server.listener);

    int error = async_runtime_block_on(&runtime, &server.future);
    (void)fprintf(stderr, "echo-server: %s\n", async_strerror(error));
    async_runtime_close(&runtime, ASYNC_FOREVER);
    return 1;
}
