/* SPDX-License-Identifier: MIT */
/** @file
 * TLS 1.2 and 1.3 over any stream, on OpenSSL 3.
 *
 *     AWAIT_TRY(self->dial, async_tcp_dial("example.org:443", NULL));
 *     AWAIT_TRY(self->op, async_tls_connect(&self->tls, &self->dial.out.stream, "example.org:443",
 *                                           &config));
 *     AWAIT_TRY(self->op, async_write_all(&self->tls.stream, "hello", 5));
 *     ...
 *     ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->tls, &self->dial.out); }
 *
 * A refusal is ASYNC_ECERTEXPIRED, ASYNC_ECERTNAME, ASYNC_ECERTISSUER, ASYNC_ECERTREQUIRED,
 * ASYNC_ENOTTLS or ASYNC_ETLS, whichever side refused. It ends the connection: every later read and
 * write fails with it. OpenSSL allocates from the heap, and these calls empty the thread's OpenSSL
 * error queue.
 */
#ifndef LIBASYNC_TLS_H
#define LIBASYNC_TLS_H

#include <libasync/stream.h>

ASYNC__BEGIN_DECLS

struct bio_st;
struct ssl_ctx_st;
struct ssl_st;

/** Settings that any number of connections share, as clients or servers, on any threads. */
typedef struct async_tls_config_t async_tls_config_t;

/** What async_tls_config_init() takes. Zeroed, it is a client that trusts the system's roots. */
typedef struct async_tls_options_t {
    /** A PEM file: this side's certificate, and then its chain. A server needs one. */
    const char *certificate_file;
    /** A PEM file with that certificate's key, unencrypted. NULL: it is in `certificate_file`. */
    const char *key_file;
    /** A PEM file with the only roots to trust. NULL: the system's. */
    const char *roots_file;
    /**
     * Application protocols, the most preferred first, and then NULL. With a byte more for each,
     * they may come to 256 bytes. The server's order decides. If both sides have a list and the two
     * share nothing, the handshake fails.
     */
    const char *const *alpn;
    /**
     * For a server with several names: more configs, and then NULL. A client that asks (by SNI) for
     * a name which this config's certificate lacks is served by the first of them that has it, with
     * that one's roots, protocols and demand for a client certificate; or else by this config. The
     * array and the configs are borrowed until this config is closed.
     */
    const async_tls_config_t *const *alternatives;
    /** A server refuses clients without a certificate from `roots_file`, which must be given. */
    bool require_client_certificate;
    /** Checks nothing about the peer's certificate, so anyone on the path can read and forge. */
    bool unsafe_accept_any_certificate;
    ASYNC__SPARE(8)
} async_tls_options_t;

/** A config. It stays put from its initialisation until its close. A zeroed one is closed. */
struct async_tls_config_t {
    struct ssl_ctx_st *ctx_;
    const async_tls_config_t *const *alternatives_;
    size_t alpn_size_;
    bool unsafe_;
    unsigned char alpn_[256];
    char reason_[512];
    ASYNC__SPARE(8)
};

/**
 * Opens a config, which is not open already. `options` may be NULL. It reads the files now, and so
 * blocks: call it at start-up. Callable from any thread.
 *
 * Returns 0; ASYNC_ENOENT or ASYNC_EACCES for a file that cannot be opened; ASYNC_ETLS for one with
 * the wrong contents; ASYNC_EINVAL for options that make no sense; or ASYNC_ENOMEM. After an error
 * the config is closed, and async_tls_config_reason() says more.
 */
ASYNC__API ASYNC__MUST_USE int async_tls_config_init(async_tls_config_t *config,
                                                     const async_tls_options_t *options);

/** Frees a config, if it is open. No handshake may be using it; connections past theirs go on. */
ASYNC__API void async_tls_config_close(async_tls_config_t *config);

/** Why async_tls_config_init() failed, naming the file, or "". The text is inside `config`. */
ASYNC__API const char *async_tls_config_reason(const async_tls_config_t *config);

/** The `SSL_CTX`, for other settings, or NULL if closed. Change it before connections use it. */
ASYNC__API struct ssl_ctx_st *async_tls_config_ssl_ctx(const async_tls_config_t *config);

/** @cond PRIVATE */
/* The future that is reading, writing or closing a connection. */
typedef struct async__tls_side_t {
    async_future_t *user;
    async_waker_t waker;
    int result;
    bool committed, ending;
} async__tls_side_t;

/* One direction of the inner stream, and the operation on it. */
typedef struct async__tls_lane_t {
    union {
        async_future_t future;
        async_read_t read;
        async_hangup_t hangup;
        async_write_t write;
        async_flush_t flush;
        async_shutdown_t shutdown;
    } op;
    async__tls_side_t *waiter;
    int error;
    uint8_t job;
    bool dropping, busy, contended;
} async__tls_lane_t;
/** @endcond */

/**
 * A connection, of about 17 KiB. A zeroed one counts as closed. It stays put from the first poll or
 * drop of its handshake until async_close() of it is Ready. Close it however the handshake ended.
 *
 * The close fails waiting operations with ASYNC_ECLOSED, sends what is held and close-notify (none
 * after a refusal, or with a session ticket half read), frees OpenSSL's state and closes the inner
 * stream. It waits for no answer, but does wait for room, so give it a time limit. A peer that has
 * gone is no error, unless held bytes were lost. Dropped: closes all the same but sends nothing
 * more, so the peer sees a connection cut short; it is ASYNC_ECANCELED if it gave up held bytes.
 */
typedef struct async_tls_t {
    /**
     * The plain text. One task may read while another writes, on any threads.
     *
     * A read gives 0 only after the peer's close-notify. An end without one is ASYNC_EEOF, or the
     * inner stream's error, such as a reset.
     *
     * A write takes up to 16 KiB, and is Ready when the inner stream has them all. If it is
     * dropped, or a close begins, after it has encrypted them, it succeeds, and what the inner
     * stream has not taken is *held*: any later write, flush, shutdown or close sends that, as does
     * a read or hang-up that waits.
     *
     * A shutdown sends close-notify and shuts the inner stream, and reading goes on. Dropped: it is
     * untouched, or succeeds with the close-notify held. A hang-up watches the inner stream.
     */
    async_stream_t stream;
    async_stream_t *inner_;
    async__lock_t lock_;
    async__tls_side_t sides_[3];
    async__tls_lane_t input_, output_;
    async_wake_target_t relay_;
    size_t relay_clones_;
    struct ssl_st *ssl_;
    unsigned char *outgoing_;
    size_t outgoing_size_, sent_, held_;
    const char *reason_;
    int error_;
    bool established_, heard_, writer_needs_input_, unflushed_, notified_, shut_, closed_;
    char alpn_[256], server_name_[256];
    ASYNC__SPARE(16)
    unsigned char incoming_[16384 + 256];
} async_tls_t;

/** See async_tls_connect() and async_tls_accept(). */
typedef struct async_tls_handshake_t {
    ASYNC_FUTURE_VOID;
    async_tls_t *tls_;
    async_stream_t *inner_;
    const async_tls_config_t *config_;
    const char *name_;
    bool accepts_;
    ASYNC__SPARE(2)
} async_tls_handshake_t;

/**
 * Opens `tls` over `inner` as a client, and shakes hands. From now on only `tls` may use `inner`,
 * and closing `tls` closes it. It borrows `name` and `config` until it is Ready. `tls` must be
 * zeroed or closed: an open one is ASYNC_EBUSY. It has no time limit of its own.
 *
 * The server's certificate must be for `name`: a host name or a numeric address, with or without a
 * port, as async_tcp_dial() takes it. A host name is also sent, by SNI. A malformed name is
 * ASYNC_EINVAL, and so is none, unless the config accepts any certificate.
 *
 * A NULL `config` trusts the system's roots. It reads them anew each time, which blocks the thread
 * for many milliseconds, so make a config for more than a connection or two.
 *
 * In TLS 1.3 the server judges a client's certificate after this is Ready, so its refusal comes
 * from the first read. Dropped: the connection gives ASYNC_ENOTCONN, and must be closed.
 */
ASYNC__API ASYNC__MUST_USE async_tls_handshake_t async_tls_connect(
    async_tls_t *tls, async_stream_t *inner, const char *name, const async_tls_config_t *config);

/** async_tls_connect() for the server's side. `config` has the certificate, and is not NULL. */
ASYNC__API ASYNC__MUST_USE async_tls_handshake_t async_tls_accept(async_tls_t *tls,
                                                                  async_stream_t *inner,
                                                                  const async_tls_config_t *config);

/** After the handshake, from any thread: the protocol agreed by ALPN, or NULL. It is in `tls`. */
ASYNC__API const char *async_tls_alpn(const async_tls_t *tls);

/** After the handshake, from any thread: the name sent by SNI, or NULL. It is in `tls`. */
ASYNC__API const char *async_tls_server_name(const async_tls_t *tls);

/**
 * Constant text that says more about a refusal or a failed handshake, mostly in OpenSSL's words, or
 * "". It outlasts the close. Callable from any thread, once the handshake is Ready.
 */
ASYNC__API const char *async_tls_reason(async_tls_t *tls);

/**
 * The `SSL`, for the peer's certificate, a key update and the like, or NULL if there is none. Use
 * it only while no future of `tls` is being polled, and never to read, write or shut down.
 */
ASYNC__API struct ssl_st *async_tls_ssl(const async_tls_t *tls);

ASYNC__END_DECLS

#endif
