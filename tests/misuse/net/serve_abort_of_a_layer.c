/* SPDX-License-Identifier: MIT */
/* A handler is found by its connection, and not by a layer over it.
 *
 * gcc: error: not compatible with any
 * clang: error: not compatible with any
 */
#include <libasync/net.h>

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_outbox_t outbox;
} client_t;

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED_UNIX;
} local_client_t;

void use(client_t *client, local_client_t *local) {
#if MISTAKE
    async_serve_abort(&client->outbox);
#else
    async_serve_abort(&client->conn);
#endif
    async_serve_abort(&local->conn);
}
