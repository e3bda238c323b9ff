/* SPDX-License-Identifier: MIT */
/* Opening a connection, and what its handshake agreed. */
#include "connection.h"
#include <openssl/x509v3.h>
#include <string.h>

enum { UNOPENED, OPENED };
enum { HOST_SIZE = 256 };

static const char spaces[] = " \t\r\n";

/* Whether `text` is nothing, or a colon and a port. */
static bool is_port(const char *text) {
    if (*text == ':') {
        const char *first = ++text;
        long port = 0;
        for (; *text >= '0' && *text <= '9' && port <= UINT16_MAX; text++)
            port = port * 10 + (*text - '0');
        if (text == first || port > UINT16_MAX) return false;
    }
    return text[strspn(text, spaces)] == '\0';
}

/* Copies the host as a certificate would have it: with no port, brackets, zone or final dot. */
static bool read_host(const char *name, char host[HOST_SIZE]) {
    name += strspn(name, spaces);
    bool bracketed = *name == '[';
    name += bracketed;
    bool v6 = bracketed || strchr(name, ':') != strrchr(name, ':');
    size_t length = strcspn(name, v6 ? "] \t\r\n" : ": \t\r\n");
    if (bracketed && (name[length] != ']' || !memchr(name, ':', length))) return false;
    if (!is_port(name + length + bracketed) || length >= HOST_SIZE) return false;
    memcpy(host, name, length);
    if (!v6 && length > 0 && host[length - 1] == '.') length--;
    host[length] = '\0';
    if (v6) host[strcspn(host, "%")] = '\0';
    for (const char *at = host; *at; at++)
        if ((unsigned char)*at <= ' ' || strchr("[]*/\x7f", *at)) return false;
    /* To OpenSSL, a first dot stands for any name under the rest. */
    return *host && *host != '.' && (!v6 || strchr(host, ':'));
}

static int expect_name(SSL *ssl, const char *name) {
    char host[HOST_SIZE];
    if (!read_host(name, host)) return ASYNC_EINVAL;
    X509_VERIFY_PARAM *checks = SSL_get0_param(ssl);
    if (X509_VERIFY_PARAM_set1_ip_asc(checks, host)) return 0;
    if (strchr(host, ':')) return ASYNC_EINVAL;
    X509_VERIFY_PARAM_set_hostflags(checks, X509_VERIFY_PARAM_get_hostflags(checks) |
                                                X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    bool set = X509_VERIFY_PARAM_set1_host(checks, host, 0) && SSL_set_tlsext_host_name(ssl, host);
    return set ? 0 : ASYNC_ENOMEM;
}

static int refuse(async_tls_t *tls, const char *reason) {
    tls->reason_ = reason;
    return ASYNC_EINVAL;
}

static int make_ssl(const async_tls_handshake_t *self, const async_tls_config_t *config) {
    async_tls_t *tls = self->tls_;
    if (!config || !config->ctx_) return refuse(tls, "the config is not open");
    if (self->accepts_ && !SSL_CTX_get0_certificate(config->ctx_))
        return refuse(tls, "a server's config needs a certificate");
    if (!self->accepts_ && !self->name_ && !config->unsafe_)
        return refuse(tls, "there is no name to check the certificate against");

    SSL *ssl = SSL_new(config->ctx_);
    BIO *in = BIO_new(BIO_s_mem()), *out = BIO_new(BIO_s_mem());
    if (!ssl || !in || !out) {
        SSL_free(ssl);
        BIO_free(in);
        BIO_free(out);
        return ASYNC_ENOMEM;
    }
    SSL_set_bio(ssl, in, out);
    tls->ssl_ = ssl;
    if (self->accepts_) {
        SSL_set_accept_state(ssl);
        async__tls_config_serve(config, ssl);
        return 0;
    }
    SSL_set_connect_state(ssl);
    int error = self->name_ ? expect_name(ssl, self->name_) : 0;
    return error == ASYNC_EINVAL ? refuse(tls, "the name is not a host or an address") : error;
}

static int prepare(const async_tls_handshake_t *self) {
    if (self->config_ || self->accepts_) return make_ssl(self, self->config_);
    async_tls_config_t config;
    int error = async_tls_config_init(&config, NULL);
    if (!error) error = make_ssl(self, &config);
    async_tls_config_close(&config);
    return error;
}

/* From here on, closing the connection closes the inner stream. */
static int adopt(const async_tls_handshake_t *self) {
    async_tls_t *tls = self->tls_;
    if (!tls || !self->inner_) return ASYNC_EINVAL;
    if (tls->stream.ops) {
        async__lock(&tls->lock_);
        bool closed = tls->closed_;
        async__unlock(&tls->lock_);
        if (!closed) return ASYNC_EBUSY;
    }
    memset(tls, 0, offsetof(async_tls_t, incoming_));
    tls->stream.ops = &async__tls_stream_ops;
    tls->inner_ = self->inner_;
    tls->relay_ = async__tls_relay(tls);
    return 0;
}

static void note_agreement(async_tls_t *tls) {
    const unsigned char *protocol = NULL;
    unsigned size = 0;
    SSL_get0_alpn_selected(tls->ssl_, &protocol, &size);
    if (size > 0 && size < sizeof tls->alpn_) memcpy(tls->alpn_, protocol, size);
    const char *name = SSL_get_servername(tls->ssl_, TLSEXT_NAMETYPE_host_name);
    if (name) OPENSSL_strlcpy(tls->server_name_, name, sizeof tls->server_name_);
}

static int handshake_step(turn_t *turn, async_future_t *future) {
    async_tls_t *tls = turn->tls;
    (void)future;
    int error = 0;
    while (!error && !SSL_is_init_finished(tls->ssl_)) {
        ERR_clear_error();
        int returned = SSL_do_handshake(tls->ssl_);
        error = returned > 0 ? 0 : async__tls_judge(turn, returned);
        if (error == ASYNC_EAGAIN) error = async__tls_receive(turn);
    }
    if (!error) error = async__tls_send(turn, true);
    if (error) return error;
    note_agreement(tls);
    tls->established_ = true;
    return 0;
}

static async_poll_t handshake_poll(async_tls_handshake_t *self, async_context_t *cx) {
    if (self->future.step == UNOPENED) {
        int error = adopt(self);
        if (!error) {
            error = self->tls_->error_ = prepare(self);
            ERR_clear_error();
        }
        if (error) return async_future_finish(&self->future, error);
        self->future.step = OPENED;
    }
    return async__tls_poll(self->tls_, WRITER, &self->future, handshake_step, cx);
}

static async_poll_t handshake_drop(async_tls_handshake_t *self, async_context_t *cx) {
    if (self->future.step == OPENED)
        return async__tls_poll(self->tls_, WRITER, &self->future, NULL, cx);
    if (adopt(self) == 0) self->tls_->error_ = ASYNC_ENOTCONN;
    return ASYNC_READY;
}

ASYNC_LEAF(async_tls_handshake_t, handshake_poll, handshake_drop);

async_tls_handshake_t async_tls_connect(async_tls_t *tls, async_stream_t *inner, const char *name,
                                        const async_tls_config_t *config) {
    return ASYNC_NEW(async_tls_handshake_t, .tls_ = tls, .inner_ = inner, .config_ = config,
                     .name_ = name);
}

async_tls_handshake_t async_tls_accept(async_tls_t *tls, async_stream_t *inner,
                                       const async_tls_config_t *config) {
    return ASYNC_NEW(async_tls_handshake_t, .tls_ = tls, .inner_ = inner, .config_ = config,
                     .accepts_ = true);
}

const char *async_tls_alpn(const async_tls_t *tls) { return *tls->alpn_ ? tls->alpn_ : NULL; }

const char *async_tls_server_name(const async_tls_t *tls) {
    return *tls->server_name_ ? tls->server_name_ : NULL;
}

struct ssl_st *async_tls_ssl(const async_tls_t *tls) {
    return tls->ssl_;
}
