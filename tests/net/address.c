/* SPDX-License-Identifier: MIT */
#include "test.h"
#include <libasync/address.h>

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
    static const char *const texts[] = {" [::1]:80", "[::1]:80\r\n", "[0:0:0:0:0:0:0:1]:080"};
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_survives_a_round_trip),
        cmocka_unit_test(fields_hold_what_was_written),
        cmocka_unit_test(other_spellings_give_the_same_address),
        cmocka_unit_test(bad_text_is_refused_and_changes_nothing),
        cmocka_unit_test(equality_sees_family_host_and_port),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
