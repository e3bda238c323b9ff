/* SPDX-License-Identifier: MIT */
/* A config: an SSL_CTX with safe settings, and a server's choices by SNI and ALPN. */
#include "connection.h"
#include <errno.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <string.h>

static int fail(async_tls_config_t *config, int error, const char *reason) {
    OPENSSL_strlcpy(config->reason_, reason, sizeof config->reason_);
    return error;
}

static int fail_on_file(async_tls_config_t *config, int error, const char *what, const char *path,
                        const char *why) {
    (void)snprintf(config->reason_, sizeof config->reason_, "cannot use %.350s as %s: %.100s", path,
                   what, why);
    return error;
}

static int error_of_errno(int number) {
    switch (number) {
    case ENOENT:
    case ENOTDIR: return ASYNC_ENOENT;
    case EACCES:
    case EPERM: return ASYNC_EACCES;
    case EMFILE:
    case ENFILE: return ASYNC_EMFILE;
    case ENOMEM: return ASYNC_ENOMEM;
    default: return ASYNC_ETLS;
    }
}

/* The first error in the queue is the cause, and the later ones are its callers'. */
static int fail_to_load(async_tls_config_t *config, const char *what, const char *path) {
    unsigned long code = ERR_peek_error();
    int error = ERR_SYSTEM_ERROR(code) ? error_of_errno(ERR_GET_REASON(code)) : ASYNC_ETLS;
    const char *why = ERR_reason_error_string(code);
    if (error != ASYNC_ETLS) why = async_strerror(error);
    return fail_on_file(config, error, what, path, why ? why : "it cannot be read as PEM");
}

/* Without this, OpenSSL would ask at the terminal. */
static int no_password(char *buffer, int size, int writing, void *asked) {
    (void)writing;
    if (size > 0) *buffer = '\0';
    if (asked) *(bool *)asked = true;
    return -1;
}

static int load_identity(async_tls_config_t *config, const char *certificate, const char *key) {
    SSL_CTX *ctx = config->ctx_;
    if (!SSL_CTX_use_certificate_chain_file(ctx, certificate))
        return fail_to_load(config, "a certificate", certificate);
    bool encrypted = false;
    SSL_CTX_set_default_passwd_cb_userdata(ctx, &encrypted);
    bool loaded = SSL_CTX_use_PrivateKey_file(ctx, key, SSL_FILETYPE_PEM);
    SSL_CTX_set_default_passwd_cb_userdata(ctx, NULL);
    if (encrypted) return fail_on_file(config, ASYNC_ETLS, "a key", key, "it is encrypted");
    if (!loaded) return fail_to_load(config, "a key", key);
    if (SSL_CTX_check_private_key(ctx)) return 0;
    return fail_on_file(config, ASYNC_ETLS, "a key", key, "it is not the certificate's");
}

static int accept_any(X509_STORE_CTX *store, void *unused) {
    (void)store;
    (void)unused;
    return 1;
}

static int load_trust(async_tls_config_t *config, const async_tls_options_t *options) {
    SSL_CTX *ctx = config->ctx_;
    int demand = options->require_client_certificate ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0;
    SSL_CTX_set_verify(ctx, SSL_VERIFY_PEER | demand, NULL);
    if (config->unsafe_) SSL_CTX_set_cert_verify_callback(ctx, accept_any, NULL);
    if (options->roots_file)
        return SSL_CTX_load_verify_file(ctx, options->roots_file)
                   ? 0
                   : fail_to_load(config, "roots", options->roots_file);
    if (config->unsafe_ || SSL_CTX_set_default_verify_paths(ctx)) return 0;
    return fail(config, ASYNC_ETLS, "cannot load the system's roots");
}

void async__tls_config_serve(const async_tls_config_t *config, SSL *ssl) {
    int mode = SSL_CTX_get_verify_mode(config->ctx_);
    SSL_set_verify(ssl, mode & SSL_VERIFY_FAIL_IF_NO_PEER_CERT ? mode : SSL_VERIFY_NONE,
                   SSL_CTX_get_verify_callback(config->ctx_));
}

static bool has_name(const async_tls_config_t *config, const char *name) {
    X509 *certificate = config->ctx_ ? SSL_CTX_get0_certificate(config->ctx_) : NULL;
    return certificate &&
           X509_check_host(certificate, name, 0, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS, NULL) == 1;
}

/* A program may turn tickets on. A resumed handshake checks no client certificate, and in TLS 1.3
 * it may ask for another name than the one whose config let the client in. */
static bool resumes_under_another_name(const SSL *ssl, const char *name) {
    if (!SSL_is_server(ssl) || !SSL_session_reused(ssl)) return false;
    const char *earlier = SSL_SESSION_get0_hostname(SSL_get_session(ssl));
    return strcmp(name ? name : "", earlier ? earlier : "") != 0;
}

static int choose_config(SSL *ssl, int *alert, void *data) {
    /* OpenSSL calls this for a client too, whose config may be gone. */
    const char *name =
        SSL_is_server(ssl) ? SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name) : NULL;
    const async_tls_config_t *config = data;
    if (resumes_under_another_name(ssl, name)) {
        *alert = SSL_AD_ILLEGAL_PARAMETER;
        return SSL_TLSEXT_ERR_ALERT_FATAL;
    }
    if (!name || has_name(config, name)) return SSL_TLSEXT_ERR_OK;
    for (const async_tls_config_t *const *other = config->alternatives_; *other; other++) {
        if (!has_name(*other, name)) continue;
        if (!SSL_set_SSL_CTX(ssl, (*other)->ctx_)) {
            *alert = SSL_AD_INTERNAL_ERROR;
            return SSL_TLSEXT_ERR_ALERT_FATAL;
        }
        async__tls_config_serve(*other, ssl);
        break;
    }
    return SSL_TLSEXT_ERR_OK;
}

static int choose_protocol(SSL *ssl, const unsigned char **chosen, unsigned char *size,
                           const unsigned char *offered, unsigned offered_size, void *data) {
    const async_tls_config_t *config = data;
    unsigned char *match = NULL;
    (void)ssl;
    if (SSL_select_next_proto(&match, size, config->alpn_, (unsigned)config->alpn_size_, offered,
                              offered_size) != OPENSSL_NPN_NEGOTIATED)
        return SSL_TLSEXT_ERR_ALERT_FATAL;
    *chosen = match;
    return SSL_TLSEXT_ERR_OK;
}

static int load_protocols(async_tls_config_t *config, const char *const *protocols) {
    for (; protocols && *protocols; protocols++) {
        size_t size = strlen(*protocols);
        if (size == 0) return fail(config, ASYNC_EINVAL, "a protocol in alpn is empty");
        if (size >= sizeof config->alpn_ - config->alpn_size_)
            return fail(config, ASYNC_EINVAL, "the protocols in alpn are too long");
        config->alpn_[config->alpn_size_] = (unsigned char)size;
        memcpy(config->alpn_ + config->alpn_size_ + 1, *protocols, size);
        config->alpn_size_ += size + 1;
    }
    if (config->alpn_size_ == 0) return 0;
    SSL_CTX_set_alpn_select_cb(config->ctx_, choose_protocol, config);
    /* Unlike its kin, this returns 0 for success. */
    if (SSL_CTX_set_alpn_protos(config->ctx_, config->alpn_, (unsigned)config->alpn_size_) == 0)
        return 0;
    return fail(config, ASYNC_ENOMEM, "out of memory");
}

static int load(async_tls_config_t *config, const async_tls_options_t *options) {
    const char *certificate = options->certificate_file;
    if (options->key_file && !certificate)
        return fail(config, ASYNC_EINVAL, "key_file needs certificate_file");
    if (options->require_client_certificate && !options->roots_file)
        return fail(config, ASYNC_EINVAL, "require_client_certificate needs roots_file");
    SSL_CTX *ctx = config->ctx_ = SSL_CTX_new(TLS_method());
    if (!ctx) return fail(config, ASYNC_ENOMEM, "OpenSSL cannot make a context");

    /* The system's settings may ask for more. */
    if (SSL_CTX_get_min_proto_version(ctx) < TLS1_2_VERSION &&
        !SSL_CTX_set_min_proto_version(ctx, TLS1_2_VERSION))
        return fail(config, ASYNC_ETLS, "OpenSSL lacks TLS 1.2");
    /* No tickets: unread, they turn a client's close into a reset, which can lose its data. */
    SSL_CTX_set_options(ctx, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION | SSL_OP_NO_TICKET);
    (void)SSL_CTX_set_num_tickets(ctx, 0);
    SSL_CTX_set_session_cache_mode(ctx, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(ctx, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_default_passwd_cb(ctx, no_password);
    if (options->alternatives) {
        SSL_CTX_set_tlsext_servername_callback(ctx, choose_config);
        SSL_CTX_set_tlsext_servername_arg(ctx, config);
    }

    int error = load_protocols(config, options->alpn);
    if (!error && certificate)
        error =
            load_identity(config, certificate, options->key_file ? options->key_file : certificate);
    return error ? error : load_trust(config, options);
}

int async_tls_config_init(async_tls_config_t *config, const async_tls_options_t *options) {
    static const async_tls_options_t defaults = {.certificate_file = NULL};
    if (!options) options = &defaults;
    *config = (async_tls_config_t){.alternatives_ = options->alternatives,
                                   .unsafe_ = options->unsafe_accept_any_certificate};
    ERR_clear_error();
    int error = load(config, options);
    ERR_clear_error();
    if (error) async_tls_config_close(config);
    return error;
}

void async_tls_config_close(async_tls_config_t *config) {
    SSL_CTX_free(config->ctx_);
    config->ctx_ = NULL;
}

const char *async_tls_config_reason(const async_tls_config_t *config) { return config->reason_; }

struct ssl_ctx_st *async_tls_config_ssl_ctx(const async_tls_config_t *config) {
    return config->ctx_;
}
