/* SPDX-License-Identifier: MIT */
#include "peers.h"

ASYNC_EXTERN_FN(mirror_t) {
    async_stream_t *stream = &self->conn.stream;
    ASYNC_BEGIN;
    AWAIT_TRY(self->copy, async_copy(stream, stream, self->buffer, sizeof self->buffer));
    ASYNC_END;
}

ASYNC_FN(exchange_t) {
    async_stream_t *stream = &self->connect.out.stream;
    ASYNC_BEGIN;
    AWAIT_TRY(self->connect, async_tcp_connect(self->address, NULL));
    AWAIT_TRY_JOIN(self->op, (self->write, async_write_all(stream, self->message, MESSAGE_SIZE)),
                   (self->read, async_read_exact(stream, self->answer, MESSAGE_SIZE)));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, stream); }
    ASYNC_END;
}

ASYNC_EXTERN_FN(client_t) {
    ASYNC_BEGIN;
    for (self->attempts = 1;; self->attempts++) {
        self->exchange = ASYNC_NEW(exchange_t, .address = self->address, .message = self->message,
                                   .answer = self->answer);
        AWAIT_WITHIN(self->op, ASYNC_SECONDS(1), self->exchange);
        if (!self->op.error) ASYNC_RETURN_VOID;
        if (self->attempts == MAX_ATTEMPTS) ASYNC_FAIL(self->op.error);
        AWAIT_TRY(self->op, async_sleep(ASYNC_MS(20 * self->attempts)));
    }
    ASYNC_END;
}
