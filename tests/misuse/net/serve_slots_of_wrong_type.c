/* SPDX-License-Identifier: MIT */
/* A server's slots are of its handler's type.
 *
 * gcc: error: selector of type .*other_t
 * clang: error: other_t.*not compatible
 */
#include <libasync/net.h>

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
} client_t;

ASYNC_DECLARE(client_t);

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
} other_t;

#if MISTAKE
static other_t slots[4];
#else
static client_t slots[4];
#endif

async_serve_t use(async_tcp_listener_t *listener) {
    return async_tcp_serve(listener, client_t, slots, 4);
}
