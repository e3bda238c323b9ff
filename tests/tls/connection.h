/* SPDX-License-Identifier: MIT */
/* What the tests of the data path share: a handshake that succeeds, and two ends of a transfer. */
#ifndef TESTS_TLS_CONNECTION_H
#define TESTS_TLS_CONNECTION_H

#include "certificates.h"
#include <libasync/libasync.h>
#include <libasync/tls.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>

enum { CLIENT, SERVER };

static async_tls_config_t configs[2];

static void close_configs(void) {
    for (int i = 0; i < 2; i++) async_tls_config_close(&configs[i]);
}

/* The client checks the server's certificate, which is its only root. */
static void open_configs(void) {
    identity_t server =
        identity_new((identity_options_t){.subject = "a", .names = "DNS:localhost"});
    identity_save(&server);
    const async_tls_options_t options[] = {
        [CLIENT] = {.roots_file = server.certificate_file},
        [SERVER] = {.certificate_file = server.certificate_file, .key_file = server.key_file}};
    for (int i = 0; i < 2; i++)
        assert_int_equal(async_tls_config_init(&configs[i], &options[i]), 0);
    identity_free(&server);
    for (int i = 0; i < 2; i++) /* the quickest, whatever the system prefers */
        assert_true(SSL_CTX_set1_groups_list(async_tls_config_ssl_ctx(&configs[i]), "X25519"));
    assert_int_equal(atexit(close_configs), 0);
}

static inline const async_tls_config_t *config_of(int side) {
    static CRYPTO_ONCE once = CRYPTO_ONCE_STATIC_INIT;
    assert_true(CRYPTO_THREAD_run_once(&once, open_configs));
    return &configs[side];
}

static inline async_tls_handshake_t handshake(async_tls_t *tls, async_stream_t *inner, int side) {
    return side == CLIENT ? async_tls_connect(tls, inner, "localhost", config_of(CLIENT))
                          : async_tls_accept(tls, inner, config_of(SERVER));
}

/* Writes it all, and shuts the stream down. */
typedef struct {
    ASYNC_CORO_VOID;
    async_stream_t *stream;
    const void *data;
    size_t size;
    async_any_t op;
} send_t;

ASYNC_FN(send_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->op, async_write_all(self->stream, self->data, self->size));
    AWAIT_TRY(self->op, async_shutdown(self->stream));
    ASYNC_END;
}

/* Reads to the end, which must come before `size` bytes. `out` counts them, also after an error. */
typedef struct {
    ASYNC_CORO(size_t);
    async_stream_t *stream;
    char *into;
    size_t size;
    async_read_t read;
} receive_t;

ASYNC_FN(receive_t) {
    ASYNC_BEGIN;
    do {
        AWAIT_TRY(self->read,
                  async_read(self->stream, self->into + self->out, self->size - self->out));
        self->out += self->read.out;
    } while (self->read.out);
    ASYNC_RETURN(self->out);
    ASYNC_END;
}

#endif
