/* SPDX-License-Identifier: MIT */
#include "proxy.h"

ASYNC_EXTERN_FN(relay_t) {
    static const async_socket_options_t options = {.no_delay = true, .keep_alive = true};
    const upstream_t *upstream = self->shared;
    ASYNC_BEGIN;
    AWAIT_TRY_WITHIN(self->op, upstream->connect_ns, self->dial,
                     async_tcp_dial(upstream->to, &options));
    AWAIT_TRY(self->copy, async_copy_both(&self->conn.stream, &self->dial.out.stream, self->buffer,
                                          sizeof self->buffer, ASYNC_FOREVER));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->dial.out); }
    ASYNC_END;
}
