/* SPDX-License-Identifier: MIT */
/* tls-cat [--ca PEM] HOST:PORT
 *
 * Joins standard input and output to a TLS connection. At the end of its input it sends
 * close-notify and reads on. It exits when the server has ended its side.
 */
#include "options.h"
#include <libasync/os.h>
#include <libasync/tls.h>
#include <stdlib.h>

enum { RECORD_SIZE = 16384 };

/* Sends the input. It ends only if the input fails: when the server stops listening, the answer
 * that is still on its way says more than the failed write does. */
typedef struct {
    ASYNC_CORO_VOID;
    async_stream_t *input, *server;
    int write_error;
    async_copy_t copy;
    async_any_t op;
    char buffer[RECORD_SIZE];
} upload_t;

ASYNC_FN(upload_t) {
    ASYNC_BEGIN;
    AWAIT(self->copy, async_copy(self->input, self->server, self->buffer, sizeof self->buffer));
    if (self->copy.unwritten.size) {
        self->write_error = self->copy.error;
    } else {
        ASYNC_TRY(self->copy.error);
        AWAIT(self->op, async_shutdown(self->server));
    }
    AWAIT(self->op, async_pending());
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    const char *address;
    const async_tls_config_t *config;
    async_standard_t input, output;
    async_tcp_dial_t dial;
    async_tls_t tls;
    upload_t upload;
    async_copy_t download;
    async_any_t op;
    char buffer[RECORD_SIZE];
} cat_t;

ASYNC_FN(cat_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(async_standard_open(&self->input, 0));
    ASYNC_TRY(async_standard_open(&self->output, 1));
    AWAIT_TRY(self->dial, async_tcp_dial(self->address, NULL));
    AWAIT_TRY(self->op,
              async_tls_connect(&self->tls, &self->dial.out.stream, self->address, self->config));

    self->upload = ASYNC_NEW(upload_t, .input = &self->input.stream, .server = &self->tls.stream);
    self->download =
        async_copy(&self->tls.stream, &self->output.stream, self->buffer, sizeof self->buffer);
    AWAIT_TRY_RACE(self->op, (self->upload), (self->download));
    ASYNC_TRY(self->upload.write_error);

    ASYNC_FINALLY {
        /* After a failure there is no close-notify, which would pass a part off as the whole. */
        if (self->error) AWAIT_CLOSE(self->op, &self->dial.out);
        AWAIT_CLOSE(self->op, &self->tls, &self->dial.out, &self->input, &self->output);
    }
    ASYNC_END;
}

int main(int argc, char **argv) {
    options_t options = options_parse("tls-cat", "aA", 0, argc, argv);
    async_tls_config_t config;
    if (async_tls_config_init(&config, &(async_tls_options_t){.roots_file = options.ca}))
        options_quit("tls-cat", "%s", async_tls_config_reason(&config));

    static cat_t cat;
    cat = ASYNC_NEW(cat_t, .address = options.to, .config = &config);
    int error = async_runtime_main(&cat.future, NULL);
    async_tls_config_close(&config);
    const char *detail = async_tls_reason(&cat.tls);
    if (error && *detail)
        options_quit("tls-cat", "%s: %s (%s)", options.to, async_strerror(error), detail);
    if (error) options_quit("tls-cat", "%s: %s", options.to, async_strerror(error));
    return EXIT_SUCCESS;
}
