/* SPDX-License-Identifier: MIT */
/* Who is let in, who is refused, and what each side is told. All of it runs on TLS 1.2 and 1.3. */
#include "folder.h"
#include "wire.h"
#include <libasync/tls.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

/* Shakes hands, and then swaps a byte with the other. */
typedef struct {
    ASYNC_CORO_VOID;
    async_tls_t tls;
    async_tls_handshake_t handshake;
    async_any_t op;
    char heard;
} peer_t;

ASYNC_FN(peer_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->handshake);
    AWAIT_TRY(self->op, async_write_all(&self->tls.stream, "!", 1));
    AWAIT_TRY(self->op, async_flush(&self->tls.stream));
    AWAIT_TRY(self->op, async_read_exact(&self->tls.stream, &self->heard, 1));
    ASYNC_END;
}

static int version;
static spy_t spy;
static wire_t wires[2];
static bool wired;
static peer_t client, server;
static async_tls_config_t client_config, server_config, others[2];

static void open_config(async_tls_config_t *config, async_tls_options_t options) {
    async_tls_config_close(config);
    assert_int_equal(async_tls_config_init(config, &options), 0);
    /* Not on the client, so that one with no config is held to the version too. */
    if (config != &client_config)
        assert_true(SSL_CTX_set_max_proto_version(async_tls_config_ssl_ctx(config), version));
}

#define configure(config, ...) open_config(&(config), (async_tls_options_t){__VA_ARGS__})
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static void hang_up(void) {
    if (!wired) return;
    wired = false;
    assert_at_once(async_close(&client.tls), 0);
    assert_at_once(async_close(&server.tls), 0);
    for (int i = 0; i < 2; i++) assert_at_once(async_close(&wires[i]), 0);
    wires_finish(wires);
    assert_int_equal(spy.clones, 0);
}

/* Makes a fresh pair, which has not been polled. */
static void prepare(const char *name, const async_tls_config_t *config) {
    hang_up();
    spy_init(&spy);
    wires_init(wires, (wire_options_t){.capacity = WIRE_WIDE, .holds_back = true});
    wired = true;
    client = ASYNC_NEW(peer_t,
                       .handshake = async_tls_connect(&client.tls, &wires[0].stream, name, config));
    server = ASYNC_NEW(peer_t, .handshake =
                                   async_tls_accept(&server.tls, &wires[1].stream, &server_config));
}

/* A refusal has a reason, and ends the connection for good. */
static void assert_outcome(peer_t *peer, int error) {
    assert_int_equal(peer->error, error);
    assert_int_equal(peer->heard, error ? 0 : '!');
    assert_int_equal(*async_tls_reason(&peer->tls) != '\0', error != 0);
    assert_int_equal(ERR_peek_error(), 0);
    if (!error) return;
    assert_at_once(async_read(&peer->tls.stream, &peer->heard, 1), error);
    assert_at_once(async_write(&peer->tls.stream, "?", 1), error);
}

/* Neither side closes, so each knows only what the other's alert tells it. */
static void run(int client_error, int server_error) {
    peer_t *peers[] = {&client, &server};
    while (!async_future_is_done(&client.future) || !async_future_is_done(&server.future)) {
        bool progress = false;
        spy.wakes = 0;
        for (int i = 0; i < 2; i++)
            if (!async_future_is_done(&peers[i]->future))
                progress |= async_future_poll(&peers[i]->future, &spy.cx) == ASYNC_READY;
        assert_true(progress || spy.wakes);
    }
    assert_outcome(&client, client_error);
    assert_outcome(&server, server_error);
    if (!client_error) assert_int_equal(SSL_version(async_tls_ssl(&client.tls)), version);
}

static void meet(const char *name, int client_error, int server_error) {
    prepare(name, &client_config);
    run(client_error, server_error);
}

/* The alert for this says only "bad certificate". */
static void assert_wrong_name(const char *name) { meet(name, ASYNC_ECERTNAME, ASYNC_ETLS); }

static void assert_text(const char *text, const char *expected) {
    assert_string_equal(text ? text : "(none)", expected ? expected : "(none)");
}

static void assert_presented(peer_t *to, const char *expected) {
    X509 *certificate = SSL_get0_peer_certificate(async_tls_ssl(&to->tls));
    char subject[100];
    assert_text(certificate ? X509_NAME_oneline(X509_get_subject_name(certificate), subject,
                                                sizeof subject) +
                                  strlen("/CN=")
                            : NULL,
                expected);
}

TEST(a_host_name_is_checked_and_sent) {
    const char *names[] = {"a.test", "a.test:443", "a.test.", "a.test.:443"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        meet(names[i], 0, 0);
        assert_text(async_tls_server_name(&server.tls), "a.test");
        assert_presented(&client, "a");
        assert_presented(&server, NULL);
    }
    meet("A.Test", 0, 0);
}

TEST(a_wrong_name_is_refused) {
    const char *names[] = {"b.test", "x.a.test", "a.tes", "test", "a"};
    for (size_t i = 0; i < COUNT_OF(names); i++) assert_wrong_name(names[i]);
    hang_up();
    assert_non_null(strstr(async_tls_reason(&client.tls), "mismatch"));
}

TEST(a_wildcard_stands_for_one_whole_label) {
    configure(server_config, .certificate_file = "wild");
    meet("x.wild.test", 0, 0);
    assert_wrong_name("wild.test");
    assert_wrong_name("x.y.wild.test");
    assert_wrong_name("www.part.test");
}

/* To OpenSSL, a leading dot means any name beneath. */
TEST(no_name_or_a_malformed_one_is_refused_before_anything_is_sent) {
    char long_name[300] = "";
    memset(long_name, 'x', sizeof long_name - 1);
    const char *names[] = {NULL, "", ":443", ".", ".test", "a.test:x", "[::1", long_name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        prepare(names[i], &client_config);
        assert_ready(client, &spy.cx, ASYNC_EINVAL);
        assert_int_equal(wires[1].in.length, 0);
    }
}

TEST(a_numeric_host_is_matched_as_an_address_and_not_sent) {
    const char *names[] = {"127.0.0.1", "127.0.0.1:443", "::1", "[::1]", "[0:0::1]:443"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        configure(server_config, .certificate_file = "numeric");
        meet(names[i], 0, 0);
        assert_null(async_tls_server_name(&server.tls));
        configure(server_config, .certificate_file = "127.0.0.1");
        assert_wrong_name(names[i]);
    }
    configure(server_config, .certificate_file = "numeric");
    assert_wrong_name("127.0.0.2");
}

TEST(a_certificate_out_of_its_time_is_refused) {
    configure(server_config, .certificate_file = "expired");
    meet("a.test", ASYNC_ECERTEXPIRED, ASYNC_ECERTEXPIRED);
    configure(server_config, .certificate_file = "early");
    meet("a.test", ASYNC_ECERTEXPIRED, ASYNC_ETLS);
}

TEST(an_unknown_issuer_is_refused) {
    const char *files[] = {"foreign", "self-signed", "grandchild"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        configure(server_config, .certificate_file = files[i]);
        meet("a.test", ASYNC_ECERTISSUER, ASYNC_ECERTISSUER);
    }
}

TEST(a_chain_is_sent_and_any_of_the_roots_will_do) {
    configure(client_config, .roots_file = "both-roots");
    configure(server_config, .certificate_file = "chain");
    meet("a.test", 0, 0);
    configure(server_config, .certificate_file = "foreign");
    meet("a.test", 0, 0);
}

TEST(a_certificate_for_clients_does_not_make_a_server) {
    configure(server_config, .certificate_file = "user");
    meet("a.test", ASYNC_ETLS, ASYNC_ETLS);
}

TEST(the_systems_roots_are_the_default_and_a_file_replaces_them) {
    configure(client_config, .roots_file = NULL);
    const async_tls_config_t *defaults[] = {NULL, &client_config};
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        configure(server_config, .certificate_file = "a");
        prepare("a.test", defaults[i]);
        run(ASYNC_ECERTISSUER, ASYNC_ECERTISSUER);
        configure(server_config, .certificate_file = "foreign");
        prepare("a.test", defaults[i]);
        run(0, 0);
        prepare("b.test", defaults[i]);
        run(ASYNC_ECERTNAME, ASYNC_ETLS);
    }
    configure(client_config, .roots_file = "ca.pem");
    meet("a.test", ASYNC_ECERTISSUER, ASYNC_ECERTISSUER);
}

TEST(the_unsafe_option_accepts_anything_and_still_sends_the_name) {
    const char *files[] = {"a", "expired", "self-signed"};
    configure(client_config, .unsafe_accept_any_certificate = true);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        configure(server_config, .certificate_file = files[i]);
        meet("b.test", 0, 0);
        assert_text(async_tls_server_name(&server.tls), "b.test");
        meet(NULL, 0, 0);
        assert_null(async_tls_server_name(&server.tls));
    }
}

TEST(a_client_certificate_is_checked_when_it_is_required) {
    configure(server_config, .certificate_file = "a", .roots_file = "ca.pem",
              .require_client_certificate = true);
    meet("a.test", ASYNC_ECERTREQUIRED, ASYNC_ECERTREQUIRED);
    assert_int_equal(client.handshake.error, version == TLS1_3_VERSION ? 0 : ASYNC_ECERTREQUIRED);
    assert_int_equal(server.handshake.error, ASYNC_ECERTREQUIRED);

    configure(client_config, .certificate_file = "expired", .roots_file = "ca.pem");
    meet("a.test", ASYNC_ECERTEXPIRED, ASYNC_ECERTEXPIRED);
    configure(client_config, .certificate_file = "foreign", .roots_file = "ca.pem");
    meet("a.test", ASYNC_ECERTISSUER, ASYNC_ECERTISSUER);
    configure(client_config, .certificate_file = "user", .roots_file = "ca.pem");
    meet("a.test", 0, 0);
    assert_presented(&server, "user");
}

TEST(a_server_picks_its_certificate_by_name) {
    const async_tls_config_t *alternatives[] = {&others[0], &others[1], NULL};
    configure(others[0], .certificate_file = "b");
    configure(others[1], .certificate_file = "wild");
    configure(server_config, .certificate_file = "a", .alternatives = alternatives);
    const char *cases[][2] = {
        {"a.test", "a"},      {"both.test", "a"},      {"B.test", "b"},
        {"b.wild.test", "b"}, {"x.wild.test", "wild"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        meet(cases[i][0], 0, 0);
        assert_presented(&client, cases[i][1]);
        assert_text(async_tls_server_name(&server.tls), cases[i][0]);
    }
    configure(client_config, .unsafe_accept_any_certificate = true);
    for (int i = 0; i < 2; i++) {
        meet(i ? "unknown.test" : NULL, 0, 0);
        assert_presented(&client, "a");
    }
}

TEST(an_alternative_has_its_own_roots_protocols_and_demands) {
    const async_tls_config_t *alternatives[] = {&others[0], &others[1], NULL};
    configure(others[0], .certificate_file = "b", .alpn = LIST("two"), .roots_file = "stranger.pem",
              .require_client_certificate = true);
    configure(others[1], .certificate_file = "wild");
    for (int demands = 0; demands < 2; demands++) {
        configure(server_config, .certificate_file = "a", .alpn = LIST("one"),
                  .roots_file = "ca.pem", .require_client_certificate = demands,
                  .alternatives = alternatives);
        configure(client_config, .roots_file = "ca.pem", .alpn = LIST("one", "two"));
        meet("b.test", ASYNC_ECERTREQUIRED, ASYNC_ECERTREQUIRED);
        meet("x.wild.test", 0, 0);
        assert_null(async_tls_alpn(&client.tls));

        configure(client_config, .certificate_file = "user", .roots_file = "ca.pem");
        meet("a.test", 0, 0);
        meet("b.test", ASYNC_ECERTISSUER, ASYNC_ECERTISSUER);
        configure(client_config, .certificate_file = "foreign", .roots_file = "ca.pem",
                  .alpn = LIST("one", "two"));
        meet("b.test", 0, 0);
        assert_text(async_tls_alpn(&client.tls), "two");
    }
}

/* With tickets turned on, whoever one name has let in must not resume past another's check. */
TEST(a_session_does_not_carry_over_to_an_alternative) {
    const async_tls_config_t *alternatives[] = {&others[0], NULL};
    configure(others[0], .certificate_file = "b", .roots_file = "ca.pem",
              .require_client_certificate = true);
    configure(server_config, .certificate_file = "a", .alternatives = alternatives);
    SSL_CTX_clear_options(async_tls_config_ssl_ctx(&client_config), SSL_OP_NO_TICKET);
    SSL_CTX_clear_options(async_tls_config_ssl_ctx(&server_config), SSL_OP_NO_TICKET);
    assert_true(SSL_CTX_set_num_tickets(async_tls_config_ssl_ctx(&server_config), 1));
    meet("a.test", 0, 0);
    SSL_SESSION *session = SSL_SESSION_dup(SSL_get_session(async_tls_ssl(&client.tls)));
    assert_true(SSL_SESSION_is_resumable(session));
    prepare("b.test", &client_config);

    SSL *ssl = SSL_new(async_tls_config_ssl_ctx(&client_config));
    SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_verify(ssl, SSL_VERIFY_NONE, NULL);
    assert_true(SSL_set_session(ssl, session) && SSL_set_tlsext_host_name(ssl, "b.test"));
    char *hello = NULL;
    assert_int_equal(SSL_get_error(ssl, SSL_connect(ssl)), SSL_ERROR_WANT_READ);
    size_t size = (size_t)BIO_get_mem_data(SSL_get_wbio(ssl), &hello);
    assert_at_once(async_write_all(&wires[0].stream, hello, size), 0);
    assert_at_once(async_shutdown(&wires[0].stream), 0);

    /* TLS 1.2 goes on under the session's own name, until it meets the end of the stream. */
    assert_int_equal(async_future_poll(&server.future, &spy.cx), ASYNC_READY);
    assert_true(SSL_session_reused(async_tls_ssl(&server.tls)));
    assert_int_equal(server.error, version == TLS1_3_VERSION ? ASYNC_ETLS : ASYNC_EEOF);
    if (version == TLS1_2_VERSION)
        assert_text(SSL_get_servername(async_tls_ssl(&server.tls), TLSEXT_NAMETYPE_host_name),
                    "a.test");
    SSL_free(ssl);
    SSL_SESSION_free(session);
}

static void assert_agreed(const char *const *offered, const char *const *served, const char *one) {
    configure(client_config, .roots_file = "ca.pem", .alpn = offered);
    configure(server_config, .certificate_file = "a", .alpn = served);
    meet("a.test", 0, 0);
    assert_text(async_tls_alpn(&client.tls), one);
    assert_text(async_tls_alpn(&server.tls), one);
}

TEST(the_servers_order_decides_the_protocol) {
    char longest[256] = "";
    memset(longest, 'x', sizeof longest - 1);
    assert_agreed(LIST("http/1.1", "h2"), LIST("h3", "h2", "http/1.1"), "h2");
    assert_agreed(LIST(longest), LIST(longest), longest);
    assert_agreed(LIST("h2"), NULL, NULL);
    assert_agreed(NULL, LIST("h2"), NULL);
    assert_agreed((const char *[]){NULL}, LIST("h2"), NULL);
}

TEST(lists_that_share_no_protocol_are_refused) {
    configure(client_config, .roots_file = "ca.pem", .alpn = LIST("h2c"));
    configure(server_config, .certificate_file = "a", .alpn = LIST("h2"));
    meet("a.test", ASYNC_ETLS, ASYNC_ETLS);
    assert_non_null(strstr(async_tls_reason(&client.tls), "protocol"));
    assert_non_null(strstr(async_tls_reason(&server.tls), "protocol"));
}

TEST(an_old_version_is_refused_but_is_still_tls) {
    SSL_CTX *old = async_tls_config_ssl_ctx(&client_config);
    SSL_CTX_set_security_level(old, 0);
    SSL_CTX_set_security_level(async_tls_config_ssl_ctx(&server_config), 0);
    assert_true(SSL_CTX_set_min_proto_version(old, TLS1_VERSION) &&
                SSL_CTX_set_max_proto_version(old, TLS1_1_VERSION));
    meet("a.test", ASYNC_ETLS, ASYNC_ETLS);
}

/* Gives one side `text` and an end, in place of its peer. */
static void assert_told(peer_t *peer, const char *text, int error) {
    prepare("a.test", &client_config);
    async_stream_t *other = &wires[peer == &client].stream;
    assert_at_once(async_write_all(other, text, strlen(text)), 0);
    assert_at_once(async_shutdown(other), 0);
    assert_ready(*peer, &spy.cx, error);
    if (error == ASYNC_ENOTTLS) assert_outcome(peer, error);
}

TEST(a_peer_that_speaks_something_else_or_leaves_is_named_as_such) {
    const char *texts[] = {"GET / HTTP/1.1\r\n\r\n", "CONNECT a.test:443 HTTP/1.1\r\n\r\n",
                           "HTTP/1.1 400 Bad Request\r\n\r\n", "SSH-2.0-test\r\n", "220 ready\r\n"};
    for (int side = 0; side < 2; side++) {
        peer_t *peer = side ? &server : &client;
        for (size_t i = 0; i < COUNT_OF(texts); i++) assert_told(peer, texts[i], ASYNC_ENOTTLS);
        assert_told(peer, "", ASYNC_EEOF);
        assert_told(peer, "\x16\x03\x03\x01\x01\x01", ASYNC_EEOF);
    }
}

TEST(a_closed_config_or_a_server_without_one_is_refused) {
    async_tls_config_close(&client_config);
    prepare("a.test", &client_config);
    assert_ready(client, &spy.cx, ASYNC_EINVAL);
    assert_at_once(async_tls_accept(&server.tls, &wires[1].stream, NULL), ASYNC_EINVAL);
}

TEST(a_connection_survives_a_second_handshake_and_the_close_of_its_config) {
    meet("a.test", 0, 0);
    assert_at_once(async_tls_connect(&client.tls, &wires[0].stream, "a.test", &client_config),
                   ASYNC_EBUSY);
    async_tls_config_close(&client_config);
    async_tls_config_close(&server_config);
    assert_at_once(async_write_all(&client.tls.stream, "?", 1), 0);
    assert_at_once(async_flush(&client.tls.stream), 0);
    assert_at_once(async_read_exact(&server.tls.stream, &server.heard, 1), 0);
    assert_int_equal(server.heard, '?');
}

static int issue_all(void **state) {
    if (enter_folder(state)) return -1;
    issue("ca", .authority = true);
    issue("stranger", .authority = true);
    issue("middle", .issuer = "ca", .authority = true);
    issue("a", .issuer = "ca", .names = "DNS:a.test,DNS:both.test");
    issue("b", .issuer = "ca", .names = "DNS:b.test,DNS:both.test,DNS:b.wild.test");
    issue("wild", .issuer = "ca", .names = "DNS:*.wild.test,DNS:w*.part.test");
    issue("numeric", .issuer = "ca", .names = "IP:127.0.0.1,IP:::1");
    issue("127.0.0.1", .issuer = "ca", .names = "DNS:127.0.0.1,DNS:::1");
    issue("user", .issuer = "ca", .names = "DNS:a.test", .for_clients = true);
    issue("expired", .issuer = "ca", .names = "DNS:a.test", .expired = true);
    issue("early", .issuer = "ca", .names = "DNS:a.test", .early = true);
    issue("foreign", .issuer = "stranger", .names = "DNS:a.test");
    issue("self-signed", .names = "DNS:a.test");
    issue("grandchild", .issuer = "middle", .names = "DNS:a.test");
    concatenate("chain", "grandchild", "middle.pem");
    concatenate("both-roots", "ca.pem", "stranger.pem");
    /* The system trusts the stranger, and nobody else. */
    return setenv("SSL_CERT_FILE", "stranger.pem", 1) || setenv("SSL_CERT_DIR", ".", 1);
}

static int set_up(void **state) {
    (void)state;
    configure(client_config, .roots_file = "ca.pem");
    configure(server_config, .certificate_file = "a");
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    hang_up();
    async_tls_config_close(&client_config);
    async_tls_config_close(&server_config);
    for (size_t i = 0; i < COUNT_OF(others); i++) async_tls_config_close(&others[i]);
    return 0;
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_host_name_is_checked_and_sent),
        CASE(a_wrong_name_is_refused),
        CASE(a_wildcard_stands_for_one_whole_label),
        CASE(no_name_or_a_malformed_one_is_refused_before_anything_is_sent),
        CASE(a_numeric_host_is_matched_as_an_address_and_not_sent),
        CASE(a_certificate_out_of_its_time_is_refused),
        CASE(an_unknown_issuer_is_refused),
        CASE(a_chain_is_sent_and_any_of_the_roots_will_do),
        CASE(a_certificate_for_clients_does_not_make_a_server),
        CASE(the_systems_roots_are_the_default_and_a_file_replaces_them),
        CASE(the_unsafe_option_accepts_anything_and_still_sends_the_name),
        CASE(a_client_certificate_is_checked_when_it_is_required),
        CASE(a_server_picks_its_certificate_by_name),
        CASE(an_alternative_has_its_own_roots_protocols_and_demands),
        CASE(a_session_does_not_carry_over_to_an_alternative),
        CASE(the_servers_order_decides_the_protocol),
        CASE(lists_that_share_no_protocol_are_refused),
        CASE(an_old_version_is_refused_but_is_still_tls),
        CASE(a_peer_that_speaks_something_else_or_leaves_is_named_as_such),
        CASE(a_closed_config_or_a_server_without_one_is_refused),
        CASE(a_connection_survives_a_second_handshake_and_the_close_of_its_config),
    };
    version = TLS1_2_VERSION;
    int failures = cmocka_run_group_tests_name("TLS 1.2", tests, issue_all, remove_folder);
    version = TLS1_3_VERSION;
    return failures + cmocka_run_group_tests_name("TLS 1.3", tests, issue_all, remove_folder);
}
