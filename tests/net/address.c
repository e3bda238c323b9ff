/* SPDX-License-Identifier: MIT */
#include "test.h"
#include <libasync/address.h>

#ifndef _WIN32
#include <net/if.h>
#include <stdio.h>
#endif

TEST(text_survives_a_round_trip) {
    static const char *const texts[] = {
        "127.0.0.1:80",          "0.0.0.0:0",
        "255.255.255.255:65535", "[::1]:443",
        "[2001:db8::1]:22",      "[fe80::1%3]:80",
        "[::ffff:192.0.2.1]:1",  "[1111:2222:3333:4444:5555:6666:7777:8888%4294967295]:65535"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        async_address_t address;
        assert_int_equal(async_address_parse(&address, texts[i]), 0);
        assert_string_equal(async_address_format(address).text, texts[i]);
    }
}

TEST(fields_hold_what_was_written) {
    async_address_t address;
    assert_int_equal(async_address_parse(&address, "192.0.2.7:8080"), 0);
    assert_int_equal(address.family, ASYNC_IPV4);
    assert_int_equal(address.port, 8080);
    assert_memory_equal(address.bytes, "\xC0\x00\x02\x07", 4);
}

TEST(other_spellings_give_the_same_address) {
    static const char *const texts[] = {" [::1]:80", "[::1]:80\r\n", "\f[::1]:80\v",
                                        "[0:0:0:0:0:0:0:1]:080"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        async_address_t address;
        assert_int_equal(async_address_parse(&address, texts[i]), 0);
        assert_true(async_address_equal(address, async_address_loopback(ASYNC_IPV6, 80)));
    }
}

TEST(bad_text_is_refused_and_changes_nothing) {
    static const char *const texts[] = {
        "",
        ":80",
        "1.2.3.4",
        "1.2.3.4:",
        "1.2.3:80",
        "1.2.3.256:1",
        "1.2.3.4:65536",
        "1.2.3.4:-1",
        "1.2.3.4:+1",
        "1.2.3.4:8 0",
        "1.2.3.4%1:80",
        "localhost:80",
        "::1:80",
        "[::1]",
        "[::1:80",
        "[1.2.3.4]:80",
        "[::1%]:80",
        "[::1%4294967296]:80",
        "[",
        NULL,
        "[::1%lo",
        "[::1%l o]:80",
        "[::1%nowhere]:65536",
        "1.2.3.4:99999999999999999999999",
        "[1111:2222:3333:4444:5555:6666:7777:8888:9999:0000:1111]:1"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        async_address_t address = async_address_any(ASYNC_IPV4, 9);
        assert_int_equal(async_address_parse(&address, texts[i]), ASYNC_EINVAL);
        assert_string_equal(async_address_format(address).text, "0.0.0.0:9");
    }
}

TEST(equality_sees_family_host_and_port) {
    async_address_t address = async_address_any(ASYNC_IPV4, 1);
    assert_false(async_address_equal(address, async_address_any(ASYNC_IPV6, 1)));
    assert_false(async_address_equal(address, async_address_any(ASYNC_IPV4, 2)));
    assert_false(async_address_equal(address, async_address_loopback(ASYNC_IPV4, 1)));
    assert_string_equal(async_address_format((async_address_t){0}).text, "(no address)");
}

TEST(a_mapped_address_equals_its_ipv4_form) {
    async_address_t plain = async_address_loopback(ASYNC_IPV4, 80), other;
    assert_int_equal(async_address_parse(&other, "[::ffff:127.0.0.1]:80"), 0);
    assert_true(async_address_equal(plain, other) && async_address_equal(other, plain));
    static const char *const unlike[] = {"[::ffff:127.0.0.1]:81", "[::ffff:127.0.0.2]:80",
                                         "[::127.0.0.1]:80", "[1::ffff:127.0.0.1]:80"};
    for (size_t i = 0; i < COUNT_OF(unlike); i++) {
        assert_int_equal(async_address_parse(&other, unlike[i]), 0);
        assert_false(async_address_equal(plain, other));
    }
}

TEST(a_zone_may_be_an_interfaces_name) {
    async_address_t address = async_address_any(ASYNC_IPV4, 9);
    assert_int_equal(async_address_parse(&address, "[fe80::1%1nowhere]:80"), ASYNC_ENOTFOUND);
    assert_int_equal(async_address_parse(&address, "[fe80::1%longer-than-any-name]:80"),
                     ASYNC_ENOTFOUND);
    assert_string_equal(async_address_format(address).text, "0.0.0.0:9");
#ifndef _WIN32
    char text[64];
    const char *name = if_nametoindex("lo") ? "lo" : "lo0";
    (void)snprintf(text, sizeof text, "[fe80::1%%%s]:80", name);
    assert_int_equal(async_address_parse(&address, text), 0);
    assert_int_equal(address.scope, if_nametoindex(name));
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_survives_a_round_trip),
        cmocka_unit_test(fields_hold_what_was_written),
        cmocka_unit_test(other_spellings_give_the_same_address),
        cmocka_unit_test(bad_text_is_refused_and_changes_nothing),
        cmocka_unit_test(equality_sees_family_host_and_port),
        cmocka_unit_test(a_mapped_address_equals_its_ipv4_form),
        cmocka_unit_test(a_zone_may_be_an_interfaces_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
