/* SPDX-License-Identifier: MIT */
/* OpenSSL's failures, as this library's codes. */
#include "connection.h"

int async__tls_fail(turn_t *turn, int error, const char *reason) {
    async_tls_t *tls = turn->tls;
    if (!tls->error_) {
        tls->error_ = error;
        tls->reason_ = reason;
        turn_wake_all(turn);
    }
    return tls->error_;
}

static int error_of_verdict(long verdict) {
    switch (verdict) {
    case X509_V_ERR_CERT_HAS_EXPIRED:
    case X509_V_ERR_CERT_NOT_YET_VALID: return ASYNC_ECERTEXPIRED;
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH: return ASYNC_ECERTNAME;
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_CERT_SIGNATURE_FAILURE: /* the issuer only has a trusted one's name */
    case X509_V_ERR_CERT_UNTRUSTED: return ASYNC_ECERTISSUER;
    default: return ASYNC_ETLS;
    }
}

/* TLS 1.2 has no alert of its own for this. */
static bool withheld_certificate(SSL *ssl) {
    const unsigned char *types = NULL;
    return SSL_get0_certificate_types(ssl, &types) > 0 && !SSL_get_certificate(ssl);
}

static int error_of_reason(SSL *ssl, int reason) {
    switch (reason) {
    case SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED: return ASYNC_ECERTEXPIRED;
    case SSL_R_TLSV1_ALERT_UNKNOWN_CA: return ASYNC_ECERTISSUER;
    case SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE:
    case SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED: return ASYNC_ECERTREQUIRED;
    case SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE:
        return withheld_certificate(ssl) ? ASYNC_ECERTREQUIRED : ASYNC_ETLS;
    case ERR_R_MALLOC_FAILURE: return ASYNC_ENOMEM;
    default: return ASYNC_ETLS;
    }
}

int async__tls_judge(turn_t *turn, int returned) {
    SSL *ssl = turn->tls->ssl_;
    int kind = SSL_get_error(ssl, returned);
    if (kind == SSL_ERROR_WANT_READ) return ASYNC_EAGAIN;
    unsigned long code = ERR_peek_last_error();
    const char *text = code ? ERR_reason_error_string(code) : NULL;
    int reason = ERR_GET_LIB(code) == ERR_LIB_SSL ? ERR_GET_REASON(code) : 0;
    ERR_clear_error();
    if (kind == SSL_ERROR_ZERO_RETURN) return ASYNC_EEOF;
    if (reason != SSL_R_CERTIFICATE_VERIFY_FAILED)
        return async__tls_fail(turn, error_of_reason(ssl, reason),
                               text ? text : "OpenSSL gave no reason");
    long verdict = SSL_get_verify_result(ssl);
    return async__tls_fail(turn, error_of_verdict(verdict), X509_verify_cert_error_string(verdict));
}

const char *async_tls_reason(async_tls_t *tls) {
    async__lock(&tls->lock_);
    const char *reason = tls->reason_;
    async__unlock(&tls->lock_);
    return reason ? reason : "";
}
