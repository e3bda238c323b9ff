/* SPDX-License-Identifier: MIT */
#include "client.h"
#include <stdlib.h>
#include <string.h>

#define STATUS_PREFIX "HTTP/1.0 "

ASYNC_EXTERN_FN(fetch_t) {
    async_stream_t *const stream = &self->connect.out.stream; /* set again at every poll */
    ASYNC_BEGIN;
    AWAIT_TRY(self->connect, async_tcp_connect(self->server, NULL));
    AWAIT_TRY(self->op, async_write_all(stream, self->request, strlen(self->request)));
    do {
        if (self->size == sizeof self->answer - 1) ASYNC_FAIL(ASYNC_EMSGSIZE);
        AWAIT_INTO(
            self->got, self->op,
            async_read(stream, self->answer + self->size, sizeof self->answer - 1 - self->size));
        self->size += self->got;
    } while (self->got > 0);

    if (strncmp(self->answer, STATUS_PREFIX, strlen(STATUS_PREFIX)) != 0) ASYNC_FAIL(ASYNC_EINVAL);
    ASYNC_RETURN((int)strtol(self->answer + strlen(STATUS_PREFIX), NULL, 10));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, stream); }
    ASYNC_END;
}
