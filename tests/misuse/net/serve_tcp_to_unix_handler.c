/* SPDX-License-Identifier: MIT */
/* A handler's connection is of its listener's kind.
 *
 * gcc: error: no member named .async__needs_ASYNC_SERVED
 * clang: error: no member named .async__needs_ASYNC_SERVED
 */
#include <libasync/net.h>

typedef struct {
    ASYNC_CORO_VOID;
#if MISTAKE
    ASYNC_SERVED_UNIX;
#else
    ASYNC_SERVED;
#endif
} client_t;

ASYNC_DECLARE(client_t);

static client_t slots[4];

async_serve_t use(async_tcp_listener_t *listener) {
    return async_tcp_serve(listener, client_t, slots, 4);
}
