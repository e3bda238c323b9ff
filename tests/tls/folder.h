/* SPDX-License-Identifier: MIT */
/* Certificates and keys, as files in a temporary folder that becomes the working directory. */
#ifndef TESTS_TLS_FOLDER_H
#define TESTS_TLS_FOLDER_H

#include "certificates.h"
#include <dirent.h>
#include <unistd.h>

typedef struct {
    const char *issuer; /* NULL: it signs itself */
    const char *names;  /* such as "DNS:a.test,IP:127.0.0.1" */
    bool authority, expired, early, for_clients;
} certificate_options_t;

static char certificate_folder[4096];

/* A set-up for cmocka. */
static inline int enter_folder(void **state) {
    const char *parent = getenv("TMPDIR");
    (void)state;
    (void)snprintf(certificate_folder, sizeof certificate_folder, "%s/libasync-tls-XXXXXX",
                   parent ? parent : "/tmp");
    return mkdtemp(certificate_folder) ? chdir(certificate_folder) : -1;
}

/* The tear-down that goes with it. */
static inline int remove_folder(void **state) {
    DIR *folder = opendir(certificate_folder);
    (void)state;
    if (!folder) return -1;
    for (struct dirent *entry; (entry = readdir(folder));)
        (void)unlinkat(dirfd(folder), entry->d_name, 0);
    return closedir(folder) || chdir("/") || rmdir(certificate_folder);
}

static inline BIO *open_file(const char *name, const char *suffix, const char *mode) {
    char path[100];
    (void)snprintf(path, sizeof path, "%s%s", name, suffix);
    BIO *file = BIO_new_file(path, mode);
    assert_non_null(file);
    return file;
}

static inline EVP_PKEY *load_key(const char *name) {
    BIO *file = open_file(name, ".key", "r");
    EVP_PKEY *key = PEM_read_bio_PrivateKey(file, NULL, NULL, NULL);
    assert_non_null(key);
    BIO_free(file);
    return key;
}

/* Writes NAME.key, which is encrypted if there is a password, and frees the key. */
static inline void save_key(const char *name, EVP_PKEY *key, const char *password) {
    BIO *file = open_file(name, ".key", "w");
    assert_true(PEM_write_bio_PrivateKey(file, key, password ? EVP_aes_128_cbc() : NULL, NULL, 0,
                                         NULL, (void *)password));
    BIO_free(file);
    EVP_PKEY_free(key);
}

/* Writes a file with the contents of two others. */
static inline void concatenate(const char *name, const char *first, const char *second) {
    BIO *out = open_file(name, "", "w");
    for (int i = 0; i < 2; i++) {
        char text[8192];
        BIO *in = open_file(i ? second : first, "", "r");
        int size = BIO_read(in, text, sizeof text);
        assert_int_equal(BIO_write(out, text, size), size);
        BIO_free(in);
    }
    BIO_free(out);
}

static inline identity_t load_identity(const char *name) {
    BIO *file = open_file(name, ".pem", "r");
    X509 *certificate = PEM_read_bio_X509(file, NULL, NULL, NULL);
    BIO_free(file);
    return (identity_t){.certificate = certificate, .key = load_key(name)};
}

static inline void issue_with(const char *name, certificate_options_t options) {
    identity_t issuer = options.issuer ? load_identity(options.issuer) : (identity_t){0};
    identity_t made = identity_new((identity_options_t){.subject = name,
                                                        .names = options.names,
                                                        .issuer = options.issuer ? &issuer : NULL,
                                                        .authority = options.authority,
                                                        .expired = options.expired});
    if (options.for_clients) add_extension(made.certificate, "extendedKeyUsage", "clientAuth");
    if (options.early) assert_true(X509_gmtime_adj(X509_getm_notBefore(made.certificate), 3600));
    assert_true(X509_sign(made.certificate, options.issuer ? issuer.key : made.key, NULL));
    BIO *file = open_file(name, ".pem", "w");
    assert_true(PEM_write_bio_X509(file, made.certificate));
    BIO_free(file);
    X509_free(made.certificate);
    save_key(name, made.key, NULL);
    identity_free(&issuer);

    char pem[100], secret[100];
    (void)snprintf(pem, sizeof pem, "%s.pem", name);
    (void)snprintf(secret, sizeof secret, "%s.key", name);
    concatenate(name, pem, secret);
}

/* Writes NAME.pem, NAME.key, and NAME with both. NAME is also the subject's common name. */
#define issue(name, ...) issue_with(name, (certificate_options_t){__VA_ARGS__})

#endif
