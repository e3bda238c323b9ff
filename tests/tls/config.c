/* SPDX-License-Identifier: MIT */
/* What a config accepts, and what it says about the rest. */
#include "folder.h"
#include <errno.h>
#include <libasync/tls.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <string.h>

static async_tls_config_t config;

static int set_up(void **state) {
    if (enter_folder(state)) return -1;
    issue("ca", .authority = true);
    issue("server", .issuer = "ca", .names = "DNS:a.test");
    save_key("elliptic", EVP_EC_gen("P-256"), NULL);
    save_key("locked", load_key("server"), "password");
    BIO_free(open_file("empty", "", "w"));
    BIO *file = open_file("damaged", "", "w");
    BIO_puts(file, "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    BIO_free(file);
    concatenate("damaged-chain", "server.pem", "damaged");
    return 0;
}

static void check(async_tls_options_t options, int error, const char *mention) {
    assert_int_equal(async_tls_config_init(&config, &options), error);
    const char *reason = async_tls_config_reason(&config);
    if (!strstr(reason, mention)) fail_msg("'%s' does not mention '%s'", reason, mention);
    assert_int_equal(*reason != '\0', error != 0);
    assert_int_equal(async_tls_config_ssl_ctx(&config) == NULL, error != 0);
    assert_int_equal(ERR_peek_error(), 0);
    async_tls_config_close(&config);
}

#define assert_accepted(...) check((async_tls_options_t){__VA_ARGS__}, 0, "")
#define assert_refused(error, mention, ...) \
    check((async_tls_options_t){__VA_ARGS__}, error, mention)

TEST(no_options_are_needed_and_a_close_may_be_repeated) {
    async_tls_config_t zeroed = {0};
    async_tls_config_close(&zeroed);
    assert_null(async_tls_config_ssl_ctx(&zeroed));

    memset(&config, 0xa5, sizeof config);
    assert_int_equal(async_tls_config_init(&config, NULL), 0);
    assert_string_equal(async_tls_config_reason(&config), "");
    assert_true(SSL_CTX_get_min_proto_version(async_tls_config_ssl_ctx(&config)) >= TLS1_2_VERSION);
    for (int i = 0; i < 2; i++) {
        async_tls_config_close(&config);
        assert_null(async_tls_config_ssl_ctx(&config));
    }
}

TEST(the_key_is_in_its_own_file_or_with_the_certificate) {
    assert_accepted(.certificate_file = "server.pem", .key_file = "server.key");
    assert_accepted(.certificate_file = "server");
    concatenate("key-first", "server.key", "server.pem");
    assert_accepted(.certificate_file = "key-first");
}

TEST(a_missing_file_is_named) {
    assert_refused(ASYNC_ENOENT, "absent", .certificate_file = "absent", .key_file = "server.key");
    assert_refused(ASYNC_ENOENT, "absent", .certificate_file = "server.pem", .key_file = "absent");
    assert_refused(ASYNC_ENOENT, "absent", .roots_file = "absent");
}

TEST(a_path_longer_than_the_reason_is_cut) {
    char path[1000] = "";
    for (size_t i = 0; i < sizeof path - 1; i++) path[i] = i % 2 ? '/' : 'x';
    assert_refused(ASYNC_ENOENT, "x/x/x", .roots_file = path);
}

TEST(a_file_with_the_wrong_contents_is_named) {
    const char *files[] = {"empty", "damaged", "damaged-chain", "ca.key"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *file = files[i];
        assert_refused(ASYNC_ETLS, file, .certificate_file = file, .key_file = "server.key");
        assert_refused(ASYNC_ETLS, file, .certificate_file = "server.pem", .key_file = file);
        assert_refused(ASYNC_ETLS, file, .roots_file = file);
    }
    assert_refused(ASYNC_ETLS, "server.pem", .certificate_file = "server.pem");
}

/* OpenSSL keeps a key for each algorithm, and so takes this one without a complaint. */
TEST(a_key_of_another_kind_is_refused) {
    assert_refused(ASYNC_ETLS, "elliptic.key", .certificate_file = "server.pem",
                   .key_file = "elliptic.key");
}

TEST(an_encrypted_key_is_refused) {
    assert_refused(ASYNC_ETLS, "locked.key", .certificate_file = "server.pem",
                   .key_file = "locked.key");
}

TEST(options_that_make_no_sense_are_refused) {
    assert_refused(ASYNC_EINVAL, "key_file", .key_file = "server.key");
    assert_refused(ASYNC_EINVAL, "roots_file", .certificate_file = "server",
                   .require_client_certificate = true);
}

TEST(protocols_may_come_to_256_bytes) {
    char name[257] = "";
    const char *one[] = {name, NULL}, *two[] = {"h2", name, NULL};
    assert_refused(ASYNC_EINVAL, "", .alpn = one);
    memset(name, 'x', 252);
    assert_accepted(.alpn = two);
    memset(name, 'x', 253);
    assert_refused(ASYNC_EINVAL, "", .alpn = two);
    memset(name, 'x', 255);
    assert_accepted(.alpn = one);
    memset(name, 'x', 256);
    assert_refused(ASYNC_EINVAL, "", .alpn = one);
}

TEST(an_error_left_by_other_code_changes_nothing) {
    ERR_raise(ERR_LIB_SYS, EACCES);
    assert_accepted(.certificate_file = "server", .roots_file = "ca.pem");
    ERR_raise(ERR_LIB_SYS, EACCES);
    assert_refused(ASYNC_ETLS, "empty", .roots_file = "empty");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_options_are_needed_and_a_close_may_be_repeated),
        cmocka_unit_test(the_key_is_in_its_own_file_or_with_the_certificate),
        cmocka_unit_test(a_missing_file_is_named),
        cmocka_unit_test(a_path_longer_than_the_reason_is_cut),
        cmocka_unit_test(a_file_with_the_wrong_contents_is_named),
        cmocka_unit_test(a_key_of_another_kind_is_refused),
        cmocka_unit_test(an_encrypted_key_is_refused),
        cmocka_unit_test(options_that_make_no_sense_are_refused),
        cmocka_unit_test(protocols_may_come_to_256_bytes),
        cmocka_unit_test(an_error_left_by_other_code_changes_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, remove_folder);
}
