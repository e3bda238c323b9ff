/* SPDX-License-Identifier: MIT */
/* Certificates that a test makes for itself, in memory and as PEM files. */
#ifndef TESTS_TLS_CERTIFICATES_H
#define TESTS_TLS_CERTIFICATES_H

#include "test.h"
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    X509 *certificate;
    EVP_PKEY *key;
    char certificate_file[256], key_file[256]; /* after identity_save() */
} identity_t;

typedef struct {
    const char *subject;      /* the common name */
    const char *names;        /* such as "DNS:localhost,IP:127.0.0.1", or NULL */
    const identity_t *issuer; /* NULL: it signs itself */
    bool authority, expired;
} identity_options_t;

static inline void add_extension(X509 *certificate, const char *name, const char *value) {
    X509V3_CTX context = {0};
    X509_EXTENSION *extension = X509V3_EXT_nconf(NULL, &context, name, value);
    assert_true(extension && X509_add_ext(certificate, extension, -1));
    X509_EXTENSION_free(extension);
}

/* Ed25519's signatures have one length, so a seed sends the same number of bytes on every run. */
static inline identity_t identity_new(identity_options_t options) {
    const long day = 24L * 3600;
    identity_t self = {.certificate = X509_new(), .key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519")};
    const identity_t *issuer = options.issuer ? options.issuer : &self;
    X509 *made = self.certificate;
    assert_true(made && self.key && X509_set_version(made, X509_VERSION_3));
    if (options.names) add_extension(made, "subjectAltName", options.names);
    if (options.authority) add_extension(made, "basicConstraints", "critical,CA:TRUE");
    assert_true(X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                                           (const unsigned char *)options.subject, -1, -1, 0));
    assert_true(X509_set_issuer_name(made, X509_get_subject_name(issuer->certificate)));
    assert_non_null(X509_gmtime_adj(X509_getm_notBefore(made), -2 * day));
    assert_non_null(X509_gmtime_adj(X509_getm_notAfter(made), options.expired ? -day : day));
    assert_true(X509_set_pubkey(made, self.key) && X509_sign(made, issuer->key, NULL));
    return self;
}

/* Creates a file with a random name in the current folder, which is the build's. */
static inline BIO *create_pem_file(char *path, size_t size) {
    unsigned long long number = 0;
    assert_int_equal(RAND_bytes((unsigned char *)&number, sizeof number), 1);
    assert_true(snprintf(path, size, "test-%llx.pem", number) > 0);
    BIO *file = BIO_new_file(path, "w");
    assert_non_null(file);
    return file;
}

/* Writes its two files, which identity_free() removes. */
static inline void identity_save(identity_t *self) {
    BIO *file = create_pem_file(self->certificate_file, sizeof self->certificate_file);
    assert_true(PEM_write_bio_X509(file, self->certificate));
    BIO_free(file);
    file = create_pem_file(self->key_file, sizeof self->key_file);
    assert_true(PEM_write_bio_PrivateKey(file, self->key, NULL, NULL, 0, NULL, NULL));
    BIO_free(file);
}

static inline void identity_free(identity_t *self) {
    if (*self->certificate_file) assert_int_equal(remove(self->certificate_file), 0);
    if (*self->key_file) assert_int_equal(remove(self->key_file), 0);
    X509_free(self->certificate);
    EVP_PKEY_free(self->key);
    *self = (identity_t){0};
}

#endif
