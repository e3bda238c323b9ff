/* SPDX-License-Identifier: MIT */
/* file-server --root DIR [--cert PEM --key PEM] [--port N] [--timeout SECONDS] [--backend NAME]
 *             [--threads N]
 *
 * Serves the files beneath DIR over HTTP/1.1, or HTTPS with a certificate. A directory stands for
 * its index.html. Symbolic links are followed if they are relative and never leave DIR.
 *
 * A request may have 16 KiB. It, and the TLS handshake, may each take the timeout, which is 10
 * seconds unless given. A client that reads nothing for six times as long is cut off. On SIGTERM or
 * SIGINT it stops accepting, gives the responses under way 10 seconds to finish, and exits 0.
 */
#include "../options.h"
#include "response.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#ifdef WITH_TLS
#include <libasync/tls.h>
#endif

enum { MAX_CLIENTS = 2048 };

/* What the clients share. It does not change while they run. */
typedef struct {
    int root;
    int64_t timeout_ns;
    bool secure;
#ifdef WITH_TLS
    async_tls_config_t tls;
#endif
} site_t;

/* ---- A client ---- */

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
#ifdef WITH_TLS
    async_tls_t tls;
    async_tls_handshake_t handshake;
#endif
    async_stream_t *stream; /* that of `conn`, or of the TLS above it */
    async_reader_t reader;
    read_request_t read;
    respond_t respond;
    async_timeout_t timer;
    async_stopping_t stopping;
    async_select_t race;
    async_any_t op;
    request_t request;
    char input[REQUEST_MAX_SIZE], output[RESPONSE_BUFFER_SIZE];
} client_t;

ASYNC_FN(client_t) {
    site_t *site = self->shared;
    ASYNC_BEGIN;
    self->stream = &self->conn.stream;
#ifdef WITH_TLS
    if (site->secure) {
        self->handshake = async_tls_accept(&self->tls, self->stream, &site->tls);
        AWAIT_TRY_RACE(self->race,
                       (self->timer, async_timeout(site->timeout_ns, &self->handshake.future)),
                       (self->stopping, async_stopping()));
        if (self->race.out == 1) ASYNC_RETURN_VOID;
        self->stream = &self->tls.stream;
    }
#endif
    self->reader = async_reader(self->stream, self->input, sizeof self->input);
    do {
        /* The limit is on the whole request: one on idleness would let a client drip for ever. */
        self->read = read_request(&self->reader, &self->request);
        AWAIT_RACE(self->race, (self->timer, async_timeout(site->timeout_ns, &self->read.future)),
                   (self->stopping, async_stopping()));
        if (self->race.out == 1) break;
        if (self->race.error == ASYNC_ETIMEDOUT && async_reader_buffered(&self->reader).size > 0)
            self->request.refusal = 408;
        else
            ASYNC_TRY(self->race.error);
        if (async_context_is_stopping(cx)) self->request.keep_alive = false;
        AWAIT_TRY(self->respond, respond(self->stream, &self->request, site->root, self->output));
    } while (self->request.keep_alive);
#ifdef WITH_TLS
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->tls); }
#endif
    ASYNC_END;
}

/* ---- The server ---- */

typedef struct {
    ASYNC_CORO_VOID;
    const options_t *options;
    site_t *site;
    async_signal_set_t signals;
    async_signal_set_wait_t stop;
    async_tcp_listener_t listener;
    async_serve_t serve;
    async_any_t op;
} server_t;

ASYNC_FN(server_t) {
    static client_t clients[MAX_CLIENTS];
    ASYNC_BEGIN;
    ASYNC_TRY(async_signal_set_init(&self->signals, SIGTERM, SIGINT));
    self->stop = async_signal_set_wait(&self->signals);
    options_listen(self->options, cx, &self->listener);
    AWAIT_TRY(self->serve,
              async_tcp_serve(&self->listener, client_t, clients, MAX_CLIENTS, .shared = self->site,
                              .until = &self->stop.future, .idle_ns = 6 * self->site->timeout_ns,
                              .grace_ns = ASYNC_SECONDS(10),
                              .buffers_at = offsetof(client_t, request)));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->signals); }
    ASYNC_END;
}

static void open_site(site_t *site, const options_t *options) {
    site->timeout_ns =
        options->timeout_ns == ASYNC_FOREVER ? ASYNC_SECONDS(10) : options->timeout_ns;
    site->root = open(options->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (site->root < 0)
        options_quit(options->program, "cannot serve %s: %s", options->root, strerror(errno));
    site->secure = options->cert != NULL;
    if (!site->secure) return;
#ifdef WITH_TLS
    async_tls_options_t identity = {.certificate_file = options->cert, .key_file = options->key};
    if (async_tls_config_init(&site->tls, &identity))
        options_quit(options->program, "%s", async_tls_config_reason(&site->tls));
#else
    options_quit(options->program, "--cert needs libasync-tls, which this was built without");
#endif
}

static void close_site(site_t *site) {
#ifdef WITH_TLS
    if (site->secure) async_tls_config_close(&site->tls);
#endif
    (void)close(site->root);
}

int main(int argc, char **argv) {
    options_t options = options_parse("file-server", "DEKpobt", 8080, argc, argv);
    site_t site;
    open_site(&site, &options);
    server_t server = ASYNC_NEW(server_t, .options = &options, .site = &site);
    int error = options_run(&options, &server.future);
    close_site(&site);
    return options_status(&options, error);
}
