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
    async_tcp_t conn;
    SSL_CTX *context;
    tls_t tls;
    async_timeout_t timer;
    union {
        tls_handshake_t handshake;
        async_read_t read;
        async_write_all_t write;
        async_shutdown_t shutdown;
        async_close_t close;
    };
    size_t size, left;
    char buffer[LETTERS * 512];
} session_t;

static int open_tls(session_t *self) {
    SSL *ssl = SSL_new(self->context);
    if (!ssl) return ASYNC_ENOMEM;
    SSL_set_accept_state(ssl);
    return tls_open(&self->tls, ssl, &self->conn.stream);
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
        AWAIT_TRY_WITHIN(self->timer, PATIENCE, self->read,
                         async_read(&self->tls.stream, self->buffer + self->size,
                                    sizeof self->buffer - 1 - self->size));
        if (self->read.out == 0) ASYNC_RETURN_VOID;
        self->size += self->read.out;
    }

    respond(self);
    while (self->size) {
        AWAIT_TRY_WITHIN(self->timer, PATIENCE, self->write,
                         async_write_all(&self->tls.stream, self->buffer, self->size));
        self->size = self->left < sizeof self->buffer ? self->left : sizeof self->buffer;
        self->left -= self->size;
        for (size_t i = 0; i < self->size; i++) self->buffer[i] = (char)('a' + i % LETTERS);
    }
    ASYNC_FINALLY {
        /* Nothing can cancel this block, so a client that does not read needs a time limit. */
        AWAIT_WITHIN(self->timer, FAREWELL, self->shutdown, async_shutdown(&self->tls.stream));
        tls_close(&self->tls);
        AWAIT(self->close, async_tcp_close(&self->conn));
    }
    ASYNC_END;
}

typedef struct {
    async_task_t task;
    session_t session;
} client_t;

typedef struct {
    ASYNC_CORO_VOID;
    SSL_CTX *context;
    async_tcp_listener_t listener;
    async_slab_t slab;
    async_group_t clients;
    client_t *next; /* the slot for the next client, until its task is spawned */
    async_slab_acquire_t acquire;
    async_tcp_accept_t accept;
    async_sleep_t pause;
    async_close_t close;
} server_t;

ASYNC_FN(server_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_INTO(self->next, self->acquire, async_slab_acquire(&self->slab));
        ASYNC_INIT(self->next->session, session_t);
        do {
            AWAIT(self->accept, async_tcp_accept(&self->listener));
            if (self->accept.error) AWAIT_TRY(self->pause, async_sleep(ASYNC_MS(50)));
        } while (self->accept.error);

        self->next->session.conn = async_tcp_take(&self->accept.out);
        self->next->session.context = self->context;
        ASYNC_TRY(async_spawn_with(
            cx->executor, &self->next->task, &self->next->session.future,
            &(async_spawn_options_t){.group = &self->clients, .hooks = &self->slab.hooks}));
        self->next = NULL;
    }
    ASYNC_FINALLY {
        AWAIT(self->close, async_tcp_listener_close(&self->listener));
        AWAIT(self->close, async_tcp_close(&self->accept.out));
        if (self->next) AWAIT_DROP(self->next->session);
        AWAIT_DROP(self->clients);
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    server_t server;
    async_signal_t term;
    async_signal_wait_t wait;
    async_select_t race;
    async_signal_close_t close;
} service_t;

ASYNC_FN(service_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(async_signal_init(&self->term, SIGTERM));
    AWAIT_TRY_RACE(self->race, (self->server), (self->wait, async_signal_wait(&self->term)));
    ASYNC_FINALLY {
        AWAIT_DROP(self->server);
        AWAIT(self->close, async_signal_close(&self->term));
    }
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
    static client_t clients[MAX_CONNECTIONS];
    if (argc < 2 || argv[1][0] == '-') {
        (void)fputs("usage: https-server PEM [--port N] [--backend NAME]\n", stderr);
        return 2;
    }
    options_t options = options_parse("https-server", "pb", 7443, argc - 1, argv + 1);
    async_runtime_t runtime;
    SSL_CTX *context = load_identity(argv[1]);
    service_t service = ASYNC_NEW(
        service_t, .server = ASYNC_NEW(server_t, .context = context, .clients = async_group(0)));

    async_slab_init(&service.server.slab, clients, sizeof *clients, MAX_CONNECTIONS);
    options_open_runtime(&options, &runtime);
    options_listen(&options, &runtime, &service.server.listener);

    int error = async_runtime_block_on(&runtime, &service.future);
    if (error) (void)fprintf(stderr, "https-server: %s\n", async_strerror(error));
    async_runtime_close(&runtime, ASYNC_FOREVER);
    SSL_CTX_free(context);
    return error != 0;
}
