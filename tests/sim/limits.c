/* SPDX-License-Identifier: MIT */
/* A simulation at the ends of its tables, and driven through its parks. */
#include "fixture.h"

static async_udp_t udp;

static async_address_t begin_with_udp(size_t blocks) {
    async_sim_options_t options = default_options();
    async_address_t address = async_address_loopback(ASYNC_IPV4, 1);
    options.block_count = blocks;
    options.faults.latency_ns = ASYNC_MS(1);
    async_sim_init(&simulation, &options);
    assert_int_equal(async_udp_bind(&udp, &simulation.host.reactor, address, NULL), 0);
    return address;
}

TEST(one_watch_too_many_is_a_failure) {
    size_t word = 0;
    async_sim_options_t options = default_options();
    async_sim_init(&simulation, &options);
    for (int i = 0; i < ASYNC_SIM_WATCHES; i++) ASYNC_SIM_WATCH(&simulation, &word);
    assert_string_equal(transcript.text, "");
    ASYNC_SIM_WATCH(&simulation, &word);
    assert_int_equal(async_sim_finish(&simulation), ASYNC_EFULL);
}

TEST(a_datagram_that_needs_more_blocks_than_are_left_is_a_failure) {
    static const char large[3000];
    async_udp_send_t send = async_udp_send_to(&udp, large, sizeof large, begin_with_udp(2));
    assert_int_equal(await(send), ASYNC_ENOMEM);
}

/* The second round has blocks only if the first gave them back. */
TEST(closing_a_socket_frees_its_unread_datagrams) {
    async_address_t address = begin_with_udp(2);
    for (int round = 0; round < 2; round++) {
        async_udp_send_t send = async_udp_send_to(&udp, "x", 1, address);
        if (round) MUST(async_udp_bind(&udp, &simulation.host.reactor, address, NULL));
        MUST(await(send));
        MUST(async_park_wait(&simulation.host.reactor.park, ASYNC_MS(1)));
        close_and_wait(async_udp_close(&udp));
    }
    assert_int_equal(async_sim_finish(&simulation), 0);
    assert_int_equal(async_park_now(&simulation.timers.park), ASYNC_MS(2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_watch_too_many_is_a_failure),
        cmocka_unit_test(a_datagram_that_needs_more_blocks_than_are_left_is_a_failure),
        cmocka_unit_test(closing_a_socket_frees_its_unread_datagrams),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
