/* SPDX-License-Identifier: MIT */
#include "peers.h"

ASYNC_FN(mirror_t) {
    async_stream_t *stream = &self->accept.out.stream;
    ASYNC_BEGIN;
    AWAIT_WITHIN(self->timeout, ASYNC_SECONDS(5), self->copy,
                 async_copy(stream, stream, self->buffer, sizeof self->buffer));
    ASYNC_FINALLY { AWAIT(self->close, async_tcp_close(&self->accept.out)); }
    ASYNC_END;
}

ASYNC_EXTERN_FN(echo_server_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(async_slab_init(&self->slab, self->slots, sizeof *self->slots, ECHO_SLOTS));
    self->group = async_group(0);
    for (;;) {
        AWAIT_INTO(self->next, self->acquire, async_slab_acquire(&self->slab));
        ASYNC_INIT(*self->next, mirror_t);
        AWAIT_TRY(self->next->accept, async_tcp_accept(&self->listener));
        ASYNC_TRY(async_spawn_with(
            cx->executor, &self->next->task, &self->next->future,
            &(async_spawn_options_t){.group = &self->group, .hooks = &self->slab.hooks}));
        self->next = NULL;
    }
    ASYNC_FINALLY {
        if (self->next) AWAIT_DROP(*self->next);
        AWAIT_DROP(self->group);
        AWAIT(self->close, async_tcp_listener_close(&self->listener));
    }
    ASYNC_END;
}

ASYNC_FN(exchange_t) {
    async_stream_t *stream = &self->connect.out.stream;
    ASYNC_BEGIN;
    AWAIT_TRY(self->connect, async_tcp_connect(self->address, NULL));
    AWAIT_TRY_JOIN(self->both, (self->write, async_write_all(stream, self->message, MESSAGE_SIZE)),
                   (self->read, async_read_exact(stream, self->answer, MESSAGE_SIZE)));
    ASYNC_FINALLY { AWAIT(self->close, async_tcp_close(&self->connect.out)); }
    ASYNC_END;
}

ASYNC_EXTERN_FN(client_t) {
    ASYNC_BEGIN;
    while (self->attempts++ < MAX_ATTEMPTS) {
        self->exchange = ASYNC_NEW(exchange_t, .address = self->address, .message = self->message,
                                   .answer = self->answer);
        AWAIT_WITHIN(self->timeout, ASYNC_SECONDS(1), self->exchange);
        if (!self->timeout.error) ASYNC_RETURN_VOID;
        AWAIT_TRY(self->pause, async_sleep(ASYNC_MS(20 * self->attempts)));
    }
    ASYNC_FAIL(self->timeout.error);
    ASYNC_END;
}
