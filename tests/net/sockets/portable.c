/* SPDX-License-Identifier: MIT */
/* UDP, vectored writes and the poll back end's slots, through the public API alone. */
#include "fixture.h"
#include <string.h>

static async_udp_t ours, theirs;
static async_address_t our_address, their_address;
static char buffer[16];

static void bind_udp(async_udp_t *udp, async_address_t *address) {
    async_address_t any_port = async_address_loopback(ASYNC_IPV4, 0);
    assert_int_equal(async_udp_bind(udp, hand->reactor, any_port, NULL), 0);
    assert_int_equal(async_udp_local_address(udp, address), 0);
    assert_int_not_equal(address->port, 0);
}

static void close_udp(async_udp_t *udp) {
    async_close_t close = async_udp_close(udp);
    assert_int_equal(finish(close), 0);
}

static int udp_setup(void **state) {
    net_setup(state);
    bind_udp(&ours, &our_address);
    bind_udp(&theirs, &their_address);
    return 0;
}

static int udp_teardown(void **state) {
    close_udp(&ours);
    close_udp(&theirs);
    return net_teardown(state);
}

#define UDP_TEST(name) cmocka_unit_test_setup_teardown(name, udp_setup, udp_teardown)

static void send_datagram(async_udp_t *udp, const char *text, async_address_t to) {
    async_udp_send_t send = async_udp_send_to(udp, text, strlen(text), to);
    assert_int_equal(finish(send), 0);
}

static void expect_datagram(async_udp_t *udp, const char *text, async_address_t from) {
    async_udp_receive_t receive = async_udp_receive(udp, buffer, sizeof buffer);
    assert_int_equal(finish(receive), 0);
    assert_int_equal(receive.out, strlen(text));
    assert_memory_equal(buffer, text, receive.out);
    assert_false(receive.truncated);
    assert_true(async_address_equal(receive.from, from));
}

static async_address_t vacant_address(void) {
    async_udp_t udp;
    async_address_t address;
    bind_udp(&udp, &address);
    close_udp(&udp);
    return address;
}

TEST(datagrams_keep_their_bounds_and_name_their_sender) {
    static const char *const texts[] = {"one", "", "exactly 16 bytes"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) send_datagram(&ours, texts[i], their_address);
    for (size_t i = 0; i < COUNT_OF(texts); i++) expect_datagram(&theirs, texts[i], our_address);
}

TEST(a_long_datagram_is_truncated_and_its_rest_lost) {
    static const size_t sizes[] = {5, 1, 0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        send_datagram(&ours, "abcdef", their_address);
        send_datagram(&ours, "next", their_address);
        memset(buffer, '-', sizeof buffer);
        async_udp_receive_t receive = async_udp_receive(&theirs, buffer, sizes[i]);
        assert_int_equal(finish(receive), 0);
        assert_true(receive.truncated);
        assert_int_equal(receive.out, sizes[i]);
        assert_memory_equal(buffer, "abcdef", sizes[i]);
        assert_int_equal(buffer[sizes[i]], '-');
        assert_true(async_address_equal(receive.from, our_address));
        expect_datagram(&theirs, "next", our_address);
    }
}

TEST(a_datagram_that_is_too_big_is_not_sent) {
    static char big[70000];
    async_udp_send_t send = async_udp_send_to(&ours, big, sizeof big, their_address);
    assert_int_equal(finish(send), ASYNC_EMSGSIZE);
    send_datagram(&ours, "small", their_address);
    expect_datagram(&theirs, "small", our_address);
}

TEST(a_connected_socket_deals_only_with_its_peer) {
    async_udp_send_t send = async_udp_send(&ours, "x", 1);
    assert_int_equal(finish(send), ASYNC_ENOTCONN);
    assert_int_equal(async_udp_connect(&ours, (async_address_t){0}), ASYNC_EINVAL);
    assert_int_equal(async_udp_connect(&ours, their_address), 0);
    send = async_udp_send(&ours, "out", 3);
    assert_int_equal(finish(send), 0);
    expect_datagram(&theirs, "out", our_address);

    async_udp_t stranger;
    async_address_t stranger_address;
    bind_udp(&stranger, &stranger_address);
    send_datagram(&stranger, "noise", our_address);
    close_udp(&stranger);
    send_datagram(&theirs, "back", our_address);
    expect_datagram(&ours, "back", their_address);
}

TEST(a_send_to_a_closed_port_does_not_fail_a_receive) {
    send_datagram(&ours, "lost", vacant_address());
    send_datagram(&theirs, "alive", our_address);
    expect_datagram(&ours, "alive", their_address);
}

TEST(a_failed_bind_leaves_the_socket_closed) {
    async_udp_t udp;
    async_address_t address;
    assert_int_equal(async_udp_bind(&udp, NULL, our_address, NULL), ASYNC_ENOREACTOR);
    assert_int_equal(async_udp_bind(&udp, hand->reactor, (async_address_t){0}, NULL), ASYNC_EINVAL);
    assert_int_equal(async_udp_bind(&udp, hand->reactor, our_address, NULL), ASYNC_EADDRINUSE);
    assert_int_equal(async_udp_local_address(&udp, &address), ASYNC_ECLOSED);
    assert_int_equal(async_udp_connect(&udp, their_address), ASYNC_ECLOSED);
    async_udp_send_t send = async_udp_send_to(&udp, "x", 1, their_address);
    assert_ready(send, hand, ASYNC_ECLOSED);
    close_udp(&udp);
}

TEST(options_for_tcp_are_ignored) {
    async_socket_options_t options = {.no_delay = true, .keep_alive = true, .backlog = -1};
    close_udp(&ours);
    assert_int_equal(async_udp_bind(&ours, hand->reactor, our_address, &options), 0);
}

TEST(one_receive_waits_beside_a_send_until_the_close) {
    async_udp_receive_t first = async_udp_receive(&ours, buffer, 1), second = first;
    assert_pending(first, hand);
    assert_ready(second, hand, ASYNC_EBUSY);
    send_datagram(&ours, "x", their_address);
    async_close_t close = async_udp_close(&ours);
    assert_pending(close, hand);
    assert_int_equal(finish(first), ASYNC_ECLOSED);
    assert_int_equal(finish(close), 0);
}

TEST(a_dropped_receive_consumes_nothing) {
    enum { UNPOLLED, WAITING, WOKEN };
    for (int point = UNPOLLED; point <= WOKEN; point++) {
        async_udp_receive_t receive = async_udp_receive(&theirs, buffer, sizeof buffer);
        if (point >= WAITING) assert_pending(receive, hand);
        int wakes = spy.wakes;
        send_datagram(&ours, "kept", their_address);
        if (point == WOKEN) await_wake(wakes);
        assert_int_equal(finish_dropping(&receive.future), ASYNC_ECANCELED);
        expect_datagram(&theirs, "kept", our_address);
    }
}

TEST(a_dropped_send_sends_nothing) {
    async_udp_send_t send = async_udp_send_to(&ours, "unpolled", 8, their_address);
    assert_dropped(send, hand, ASYNC_ECANCELED);
    async_context_t spent = *hand;
    spent.budget = 0;
    send = async_udp_send_to(&ours, "pending", 7, their_address);
    assert_pending(send, &spent);
    assert_int_equal(finish_dropping(&send.future), ASYNC_ECANCELED);
    send_datagram(&ours, "first", their_address);
    expect_datagram(&theirs, "first", our_address);
}

TEST(a_dropped_close_closes) {
    async_close_t close = async_udp_close(&ours);
    assert_int_equal(finish_dropping(&close.future), 0);
    assert_int_equal(async_udp_local_address(&ours, &our_address), ASYNC_ECLOSED);
}

TEST(a_vectored_write_joins_its_slices_and_passes_over_empty_ones) {
    const async_slice_t slices[] = {{NULL, 0}, {"ab", 2}, {NULL, 0}, {"cde", 3}, {NULL, 0}};
    connect_pair(&client, &server);
    for (size_t count = 0; count <= 1; count++) {
        async_write_t nothing = async_write_vectored(&client.stream, slices, count);
        assert_ready(nothing, hand, 0);
        assert_int_equal(nothing.out, 0);
    }
    async_write_t write = async_write_vectored(&client.stream, slices + 3, 1);
    assert_dropped(write, hand, ASYNC_ECANCELED);
    write = async_write_vectored(&client.stream, slices, COUNT_OF(slices));
    assert_int_equal(finish(write), 0);
    assert_int_equal(write.out, 5);
    expect_text(&server, "abcde");
}

TEST(more_slices_than_the_system_takes_make_a_short_write) {
    static char text[2001];
    static async_slice_t slices[sizeof text - 1];
    for (size_t i = 0; i < COUNT_OF(slices); i++) {
        text[i] = (char)('a' + i % 23);
        slices[i] = (async_slice_t){&text[i], 1};
    }
    connect_pair(&client, &server);
    for (size_t done = 0; done < COUNT_OF(slices);) {
        async_write_t write =
            async_write_vectored(&client.stream, slices + done, COUNT_OF(slices) - done);
        assert_int_equal(finish(write), 0);
        assert_in_range(write.out, 1, COUNT_OF(slices) - done);
        done += write.out;
    }
    expect_text(&server, text);
}

static void reopen_with_slots(async_reactor_slot_t *slots, size_t count) {
    async_runtime_options_t options = {
        .reactor = {.backend = "poll", .poll_slots = slots, .poll_slot_count = count}};
    assert_int_equal(async_runtime_close(&runtime, ASYNC_FOREVER), 0);
    assert_int_equal(async_runtime_init(&runtime, &options), 0);
}

TEST(the_callers_slots_hold_one_socket_fewer_than_their_number) {
    static async_reactor_slot_t slots[3];
    only_on("poll", "no other has slots");
    async_reactor_t reactor;
    async_reactor_options_t none = {.backend = "poll", .poll_slots = slots};
    assert_int_equal(async_reactor_init(&reactor, &none), ASYNC_EINVAL);
    reopen_with_slots(slots, COUNT_OF(slots));

    async_udp_receive_t at_ours = async_udp_receive(&ours, buffer, 1);
    async_udp_receive_t at_theirs = async_udp_receive(&theirs, buffer, 1);
    assert_pending(at_ours, hand);
    assert_pending(at_theirs, hand);
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    assert_ready(accept, hand, ASYNC_EFULL);
    async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
    assert_int_equal(finish(connect), ASYNC_EFULL);
    assert_int_equal(async_reactor_socket_count(hand->reactor), 2);

    int wakes = spy.wakes;
    send_datagram(&ours, "x", their_address);
    await_wake(wakes);
    assert_int_equal(finish(at_theirs), 0);
    send_datagram(&theirs, "y", our_address);
    assert_int_equal(finish(at_ours), 0);

    /* Closing frees a slot, and the socket that was refused is unharmed. */
    close_udp(&ours);
    connect_pair(&client, &server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UDP_TEST(datagrams_keep_their_bounds_and_name_their_sender),
        UDP_TEST(a_long_datagram_is_truncated_and_its_rest_lost),
        UDP_TEST(a_datagram_that_is_too_big_is_not_sent),
        UDP_TEST(a_connected_socket_deals_only_with_its_peer),
        UDP_TEST(a_send_to_a_closed_port_does_not_fail_a_receive),
        UDP_TEST(a_failed_bind_leaves_the_socket_closed),
        UDP_TEST(options_for_tcp_are_ignored),
        UDP_TEST(one_receive_waits_beside_a_send_until_the_close),
        UDP_TEST(a_dropped_receive_consumes_nothing),
        UDP_TEST(a_dropped_send_sends_nothing),
        UDP_TEST(a_dropped_close_closes),
        NET_TEST(a_vectored_write_joins_its_slices_and_passes_over_empty_ones),
        NET_TEST(more_slices_than_the_system_takes_make_a_short_write),
        UDP_TEST(the_callers_slots_hold_one_socket_fewer_than_their_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
