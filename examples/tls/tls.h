/* SPDX-License-Identifier: MIT */
/* TLS over any stream, with OpenSSL.
 *
 *     ASYNC_TRY(tls_open(&self->tls, ssl, &self->conn.stream));
 *     AWAIT_TRY(self->handshake, tls_handshake(&self->tls));
 *     AWAIT_TRY(self->write, async_write_all(&self->tls.stream, "hello", 5));
 *     AWAIT_TRY(self->shutdown, async_shutdown(&self->tls.stream));    sends close-notify
 *
 * One task may read while another writes, on any threads. A stream that ends without close-notify
 * may have been cut short by an attacker, and gives ASYNC_EEOF.
 *
 * A dropped read has consumed nothing. A record cannot be taken back once it is encrypted, so a
 * write or shutdown that is dropped after that succeeds, and the rest of its record goes out with
 * the next write, shutdown or flush.
 */
#ifndef EXAMPLES_TLS_H
#define EXAMPLES_TLS_H

#include <libasync/stream.h>
#include <openssl/ssl.h>
#include <pthread.h>

/* The peer broke the protocol or was not trusted. */
#define TLS_EPROTOCOL ASYNC_EUSER(1)

/* It stays put from tls_open() to tls_close(). */
typedef struct {
    async_stream_t stream; /* read, write and shut this */
    async_stream_t *inner_;
    pthread_mutex_t lock_; /* guards the next five, and is never held while `inner_` is polled */
    SSL *ssl_;
    int error_;
    bool established_;
    const async_future_t *reader_, *writer_;
    /* The reader's. */
    async_read_t read_;
    char incoming_[SSL3_RT_MAX_PACKET_SIZE];
    /* The writer's. */
    async_write_all_t write_;
    size_t sent_, length_;
    char outgoing_[SSL3_RT_MAX_PACKET_SIZE];
} tls_t;

/* Borrows `inner`, and takes over `ssl`, even after an error. `ssl` is new, and has been given its
 * role by SSL_set_accept_state() or SSL_set_connect_state(). */
int tls_open(tls_t *tls, SSL *ssl, async_stream_t *inner);

/* Frees OpenSSL's memory, once no future uses `tls`. Harmless on a zeroed or closed one. */
void tls_close(tls_t *tls);

typedef struct {
    ASYNC_FUTURE_VOID;
    tls_t *tls_;
} tls_handshake_t;

/* Counts as a read and a write, which fail with ASYNC_ENOTCONN before it has been done.
 * Dropped: another takes up where it stopped. */
tls_handshake_t tls_handshake(tls_t *tls);

#endif
