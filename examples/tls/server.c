/* SPDX-License-Identifier: MIT */
/* https-server PEM [--port N] [--backend NAME]
 *
 * Answers `GET /N` with N bytes of the alphabet. PEM holds a certificate chain and its key. However
 * a connection ends, the client is sent close-notify. SIGTERM cancels them all.
 */
#include "../options.h"
#include "tls.h"
#include <openssl/async.h> /* unused: it shows that OpenSSL's ASYNC_ names and ours do not clash */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CONNECTIONS = 256, LETTERS = 26 };
#define PATIENCE ASYNC_MS(10000)
#define FAREWELL ASYNC_MS(1000)

typedef struct {
    ASYNC_CORO_VOID;
    async_stream_t *conn;
    SSL_CTX *context;
    tls_t tls;
    async_timeout_t timer;
    tls_handshake_t handshake;
    async_any_t op;
    size_t size, got, left;
    char buffer[LETTERS * 512];
} session_t;

static int open_tls(session_t *self) {
    SSL *ssl = SSL_new(self->context);
    if (!ssl) return ASYNC_ENOMEM;
    SSL_set_accept_state(ssl);
    return tls_open(&self->tls, ssl, self->conn);
}

/* Replaces the request in `buffer` with the head of its response, and sets `left`. */
static void respond(session_t *self) {
    const char *number = self->buffer + strlen("GET /");
    size_t digits = strspn(number, "0123456789");
    bool found = strncmp(self->buffer, "GET /", strlen("GET /")) == 0 && digits > 0 &&
                 digits < 10 && number[digits] == ' ';
    self->left = found ? strtoul(number, NULL, 10) : 0;
    self->size = (size_t)snprintf(self->buffer, sizeof self->buffer,
                                  "HTTP/1.0 %s\r\nContent-Length: %zu\r\n\r\n",
                                  found ? "200 OK" : "404 Not Found", self->left);
}

ASYNC_FN(session_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(open_tls(self));
    AWAIT_TRY_WITHIN(self->timer, PATIENCE, self->handshake, tls_handshake(&self->tls));

    while (!strstr(self->buffer, "\r\n\r\n")) {
        if (self->size == sizeof self->buffer - 1) ASYNC_FAIL(ASYNC_EMSGSIZE);
        AWAIT_INTO_WITHIN(self->got, self->timer, PATIENCE, self->op,
                          async_read(&self->tls.stream, self->buffer + self->size,
                                     sizeof self->buffer - 1 - self->size));
        if (self->got == 0) ASYNC_RETURN_VOID;
        self->size += self->got;
    }

    respond(self);
    while (self->size) {
        AWAIT_TRY_WITHIN(self->timer, PATIENCE, self->op,
                         async_write_all(&self->tls.stream, self->buffer, self->size));
        self->size = self->left < sizeof self->buffer ? self->left : sizeof self->buffer;
        self->left -= self->size;
        for (size_t i = 0; i < self->size; i++) self->buffer[i] = (char)('a' + i % LETTERS);
    }
    ASYNC_FINALLY {
        /* Nothing can cancel this block, so a client that does not read needs a time limit. */
        AWAIT_WITHIN(self->timer, FAREWELL, self->op, async_shutdown(&self->tls.stream));
        tls_close(&self->tls);
    }
    ASYNC_END;
}

/* A session, until the server stops. */
typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_any_t race, stop;
    session_t session;
} client_t;

ASYNC_FN(client_t) {
    ASYNC_BEGIN;
    AWAIT_TRY_RACE(
        self->race, (self->stop, async_stopping()),
        (self->session, ASYNC_NEW(session_t, .conn = &self->conn.stream, .context = self->shared)));
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    const options_t *options;
    SSL_CTX *context;
    async_signal_set_t signals;
    async_tcp_listener_t listener;
    async_serve_t serve;
    async_any_t op;
} server_t;

ASYNC_FN(server_t) {
    static client_t clients[MAX_CONNECTIONS];
    ASYNC_BEGIN;
    ASYNC_TRY(async_signal_set_init(&self->signals, SIGTERM));
    options_listen(self->options, cx, &self->listener);
    ASYNC_PUT(self->op, async_signal_set_wait(&self->signals));
    AWAIT_TRY(self->serve, async_tcp_serve(&self->listener, client_t, clients, MAX_CONNECTIONS,
                                           .shared = self->context, .until = &self->op.future,
                                           .grace_ns = 2 * FAREWELL));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->signals); }
    ASYNC_END;
}

static SSL_CTX *load_identity(const char *path) {
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (context && SSL_CTX_use_certificate_chain_file(context, path) == 1 &&
        SSL_CTX_use_PrivateKey_file(context, path, SSL_FILETYPE_PEM) == 1)
        return context;
    (void)fprintf(stderr, "https-server: cannot load a certificate and its key from '%s'\n", path);
    SSL_CTX_free(context);
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    if (argc < 2 || argv[1][0] == '-') {
        (void)fputs("usage: https-server PEM [--port N] [--backend NAME]\n", stderr);
        return 2;
    }
    options_t options = options_parse("https-server", "pb", 7443, argc - 1, argv + 1);
    server_t server = ASYNC_NEW(server_t, .options = &options, .context = load_identity(argv[1]));
    int error = options_run(&options, &server.future);
    SSL_CTX_free(server.context);
    return options_status(&options, error);
}
