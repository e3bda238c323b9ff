/* SPDX-License-Identifier: MIT */
/* Dialling and listening by text, on the virtual clock. */
#include "fixture.h"

static async_sim_t *const sim = &simulation;
static async_sim_host_t client, servers[21];
static async_tcp_listener_t listeners[COUNT_OF(servers)];
static size_t server_count;
static async_tcp_dial_t dial;

static async_address_t machine(async_family_t family, size_t number) {
    async_address_t address = {.bytes = {10}, .port = 80, .family = (uint16_t)family};
    address.bytes[family == ASYNC_IPV4 ? 3 : 15] = (uint8_t)number;
    return address;
}

static void begin_with_ipv4_only(void) {
    async_sim_options_t options = default_options();
    async_sim_init(sim, &options);
    server_count = 0;
    memset(listeners, 0, sizeof listeners);
    MUST(async_sim_host_init(&client, sim, "client", machine(ASYNC_IPV4, 99)));
}

static void begin(void) {
    begin_with_ipv4_only();
    MUST(async_sim_host_add_address(&client, machine(ASYNC_IPV6, 99)));
}

static void end(void) {
    for (size_t i = 0; i < COUNT_OF(listeners); i++) close_and_wait(async_close(&listeners[i]));
    assert_int_equal(async_sim_finish(sim), 0);
}

typedef enum { ACCEPTS, REFUSES, SILENT } manner_t;

/* Adds an address to the name "db". It answers `answer_ms` after it is asked. */
static void add(async_family_t family, manner_t manner, int answer_ms) {
    size_t number = server_count++;
    async_sim_host_t *host = &servers[number];
    MUST(async_sim_host_init(host, sim, "db", machine(family, number)));
    async_sim_host_set_latency(host, ASYNC_MS(answer_ms) / 2);
    if (manner == SILENT) async_sim_host_partition(host, 1);
    if (manner == ACCEPTS)
        MUST(async_tcp_listen(&listeners[number], &host->reactor, machine(family, number), NULL));
}

static int on(async_sim_host_t *host, async_future_t *future) {
    async_timeout_t patience = async_timeout(ASYNC_SECONDS(10), future);
    async_run_on_t run = async_run_on(&host->executor, &patience.future);
    return await(run);
}

static int dial_from(async_sim_host_t *host, const char *text) {
    dial = async_tcp_dial(text, NULL);
    return on(host, &dial.future);
}

static void expect_time(int ms) {
    assert_in_range(async_timers_now(&sim->timers), ASYNC_MS(ms), ASYNC_MS(ms + 5));
}

static void expect_winner(async_family_t family, size_t number, int ms) {
    async_address_t peer;
    size_t sockets = sim->open_sockets_;
    assert_int_equal(dial_from(&client, "db:80"), 0);
    expect_time(ms);
    assert_int_equal(sim->open_sockets_, sockets + 1);
    MUST(async_tcp_peer_address(&dial.out, &peer));
    assert_true(async_address_equal(peer, machine(family, number)));
    close_and_wait(async_close(&dial.out));
    end();
}

static void expect_failure(int error, int ms) {
    assert_int_equal(dial_from(&client, "db:80"), error);
    expect_time(ms);
    assert_null(dial.out.stream.ops);
    end();
}

TEST(a_silent_first_address_costs_250_ms) {
    begin();
    add(ASYNC_IPV6, SILENT, 0);
    add(ASYNC_IPV4, ACCEPTS, 0);
    expect_winner(ASYNC_IPV4, 1, 250);
}

TEST(a_prompt_first_address_is_the_only_one_tried) {
    begin();
    add(ASYNC_IPV4, ACCEPTS, 240);
    add(ASYNC_IPV6, ACCEPTS, 0);
    expect_winner(ASYNC_IPV4, 0, 240);
}

TEST(a_slow_address_outlasts_a_silent_or_unreachable_one) {
    for (int unreachable = 0; unreachable < 2; unreachable++) {
        unreachable ? begin_with_ipv4_only() : begin();
        add(ASYNC_IPV4, ACCEPTS, 600);
        add(ASYNC_IPV6, SILENT, 0);
        expect_winner(ASYNC_IPV4, 0, 600);
    }
}

TEST(all_sixteen_can_be_in_flight_and_the_first_or_the_last_win) {
    for (size_t winner = 0; winner < 16; winner += 15) {
        begin();
        for (size_t i = 0; i < 16; i++)
            add(ASYNC_IPV4, i == winner ? ACCEPTS : SILENT, i ? 0 : 5000);
        expect_winner(ASYNC_IPV4, winner, winner ? 15 * 250 : 5000);
    }
}

TEST(twenty_silent_ipv6_addresses_do_not_hide_an_ipv4_one) {
    begin();
    for (int i = 0; i < 20; i++) add(ASYNC_IPV6, SILENT, 0);
    add(ASYNC_IPV4, ACCEPTS, 0);
    expect_winner(ASYNC_IPV4, 20, 250);
}

TEST(families_take_turns_and_keep_their_order) {
    static const int turns[] = {0, 2, 4, 5, 1, 3};
    for (size_t winner = 0; winner < COUNT_OF(turns); winner++) {
        begin();
        for (size_t i = 0; i < COUNT_OF(turns); i++)
            add(i < 4 ? ASYNC_IPV6 : ASYNC_IPV4, i == winner ? ACCEPTS : SILENT, 0);
        expect_winner(winner < 4 ? ASYNC_IPV6 : ASYNC_IPV4, winner, 250 * turns[winner]);
    }
}

TEST(a_failure_starts_the_next_at_once) {
    begin_with_ipv4_only();
    add(ASYNC_IPV6, ACCEPTS, 0);
    add(ASYNC_IPV4, REFUSES, 20);
    add(ASYNC_IPV4, ACCEPTS, 10);
    expect_winner(ASYNC_IPV4, 2, 30);
}

TEST(a_failure_beside_a_live_attempt_starts_the_next_and_a_new_delay) {
    begin();
    add(ASYNC_IPV4, SILENT, 0);
    add(ASYNC_IPV4, REFUSES, 100);
    add(ASYNC_IPV4, SILENT, 0);
    add(ASYNC_IPV4, ACCEPTS, 0);
    expect_winner(ASYNC_IPV4, 3, 250 + 100 + 250);
}

TEST(a_refusal_outranks_an_unreachable_address_in_any_order) {
    for (int refuser = 0; refuser < 2; refuser++) {
        begin_with_ipv4_only();
        for (int i = 0; i < 3; i++) add(i == refuser ? ASYNC_IPV4 : ASYNC_IPV6, REFUSES, 600);
        expect_failure(ASYNC_ECONNREFUSED, 600);
    }
    begin_with_ipv4_only();
    add(ASYNC_IPV6, ACCEPTS, 0);
    expect_failure(ASYNC_EUNREACHABLE, 0);
}

TEST(a_time_limit_closes_every_attempt) {
    begin();
    for (int i = 0; i < 5; i++) add(ASYNC_IPV4, SILENT, 0);
    expect_failure(ASYNC_ETIMEDOUT, 10000);
}

static int listen_at(async_sim_host_t *host, size_t number, const char *text,
                     const async_socket_options_t *options) {
    async_any_t op = {0};
    ASYNC_PUT(op, async_tcp_listen_on(&listeners[number], text, options));
    return on(host, &op.future);
}

static void expect_listening(size_t number, const char *text) {
    async_address_t address;
    MUST(async_tcp_listener_address(&listeners[number], &address));
    assert_string_equal(async_address_format(address).text, text);
}

static void expect_reached(const char *text) {
    assert_int_equal(dial_from(&client, text), 0);
    close_and_wait(async_close(&dial.out));
}

TEST(text_is_read_as_people_type_it) {
    static const char *const good[] = {"localhost:80", " LocalHost:80\r\n", "\t127.0.0.1:080 ",
                                       "[::1]:80\n",   "client:80",         "[a00::63]:80"};
    begin();
    assert_int_equal(listen_at(&client, 0, " :80\n", NULL), 0);
    for (size_t i = 0; i < COUNT_OF(good); i++) expect_reached(good[i]);
    assert_int_equal(dial_from(&client, "nowhere:80"), ASYNC_ENOTFOUND);
    assert_int_equal(dial_from(&client, "[fe80::1%3]:80"), ASYNC_EUNREACHABLE);
    end();
}

TEST(bad_text_is_named_as_such) {
    static const char *const bad[] = {
        NULL,       "",        " ",        ":",      "80",     "db",
        "db:",      "db:http", "db:65536", ":65536", "::1:80", "[::1]",
        "[::z]:80", "[db]:80", "d b:80",   ":80 x",  "db:-1",  "http://db:80",
        "[::1%]:80"};
    begin();
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_int_equal(dial_from(&client, bad[i]), ASYNC_EBADADDRESS);
        memset(&listeners[0], 0xA5, sizeof listeners[0]);
        assert_int_equal(listen_at(&client, 0, bad[i], NULL), ASYNC_EBADADDRESS);
        close_and_wait(async_close(&listeners[0]));
    }
    assert_int_equal(dial_from(&client, ":80"), ASYNC_EBADADDRESS);
    assert_non_null(strstr(async_strerror(ASYNC_EBADADDRESS), "HOST:PORT"));
    end();
}

TEST(a_name_is_listened_on_at_its_ipv4_address_if_that_is_ours) {
    begin();
    add(ASYNC_IPV6, REFUSES, 0);
    add(ASYNC_IPV6, REFUSES, 0);
    MUST(async_sim_host_add_address(&servers[0], machine(ASYNC_IPV4, 7)));
    assert_int_equal(listen_at(&servers[0], 0, "db:80", NULL), 0);
    expect_listening(0, "10.0.0.7:80");
    assert_int_equal(listen_at(&servers[0], 1, "db:80", NULL), ASYNC_EADDRINUSE);
    assert_int_equal(listen_at(&client, 1, "db:80", NULL), ASYNC_EADDRNOTAVAIL);
    assert_int_equal(listen_at(&servers[1], 1, "db:80", NULL), 0);
    expect_listening(1, "[a00::1]:80");
    end();
}

TEST(listening_takes_options) {
    begin();
    assert_int_equal(listen_at(&client, 0, ":80", &(async_socket_options_t){.backlog = -1}),
                     ASYNC_EINVAL);
    assert_int_equal(listen_at(&client, 0, ":80", &(async_socket_options_t){.ipv6_only = true}), 0);
    expect_reached("[::1]:80");
    assert_int_equal(dial_from(&client, "127.0.0.1:80"), ASYNC_ECONNREFUSED);
    end();
}

TEST(a_host_has_one_address_of_each_family) {
    begin();
    add(ASYNC_IPV4, REFUSES, 0);
    assert_int_equal(async_sim_host_add_address(&client, machine(ASYNC_IPV6, 5)), ASYNC_EINVAL);
    assert_int_equal(async_sim_host_add_address(&sim->host, machine(ASYNC_IPV6, 5)), ASYNC_EINVAL);
    assert_int_equal(async_sim_host_add_address(servers, machine(ASYNC_IPV4, 5)), ASYNC_EINVAL);
    assert_int_equal(async_sim_host_add_address(servers, (async_address_t){0}), ASYNC_EINVAL);
    assert_int_equal(async_sim_host_add_address(servers, machine(ASYNC_IPV6, 99)),
                     ASYNC_EADDRINUSE);
    end();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_silent_first_address_costs_250_ms),
        cmocka_unit_test(a_prompt_first_address_is_the_only_one_tried),
        cmocka_unit_test(a_slow_address_outlasts_a_silent_or_unreachable_one),
        cmocka_unit_test(all_sixteen_can_be_in_flight_and_the_first_or_the_last_win),
        cmocka_unit_test(twenty_silent_ipv6_addresses_do_not_hide_an_ipv4_one),
        cmocka_unit_test(families_take_turns_and_keep_their_order),
        cmocka_unit_test(a_failure_starts_the_next_at_once),
        cmocka_unit_test(a_failure_beside_a_live_attempt_starts_the_next_and_a_new_delay),
        cmocka_unit_test(a_refusal_outranks_an_unreachable_address_in_any_order),
        cmocka_unit_test(a_time_limit_closes_every_attempt),
        cmocka_unit_test(text_is_read_as_people_type_it),
        cmocka_unit_test(bad_text_is_named_as_such),
        cmocka_unit_test(a_name_is_listened_on_at_its_ipv4_address_if_that_is_ours),
        cmocka_unit_test(listening_takes_options),
        cmocka_unit_test(a_host_has_one_address_of_each_family),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
