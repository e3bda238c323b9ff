/* SPDX-License-Identifier: MIT */
/* Many datagrams at a time. The same checks run on each kernel of kernels.h. */
#include "kernels.h"
#include <libasync/internal/backend.h>
#include <string.h>

/* No test has more than MOST on their way, which every network holds without loss. */
enum { MOST = 64, LARGEST = 65507 };

typedef struct {
    async_udp_t udp;
    async_address_t address;
    async_udp_buffer_t buffers[4];
} host_t;

static host_t ours, theirs, third;
static host_t *const hosts[] = {&ours, &theirs, &third};
static uint8_t bytes[2 * LARGEST];
static async_datagram_t sent[300], got[MOST];

static void bind_host(host_t *host, async_address_t address) {
    assert_int_equal(async_udp_bind(&host->udp, hand->reactor, address, NULL), 0);
    assert_int_equal(async_udp_local_address(&host->udp, &host->address), 0);
}

static void close_host(host_t *host) {
    async_close_t close = async_udp_close(&host->udp);
    assert_int_equal(finish(close), 0);
}

/* A socket asks for joined datagrams at its first receive. */
static void use_buffers(host_t *host, size_t count) {
    assert_int_equal(async_udp_use_buffers(&host->udp, host->buffers, count), 0);
    async_udp_receive_many_t receive = async_udp_receive_many(&host->udp, got, MOST);
    assert_pending(receive, hand);
    assert_int_equal(finish_dropping(&receive.future), ASYNC_ECANCELED);
    assert_int_equal(receive.out, 0);
}

static int setup(void **state) {
    net_setup(state);
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = numbered_byte(i);
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        memset(hosts[i]->buffers, 0xA5, sizeof hosts[i]->buffers);
        bind_host(hosts[i], async_address_loopback(ASYNC_IPV4, 0));
    }
    use_buffers(&theirs, COUNT_OF(theirs.buffers));
#if KERNELS > 1
    memset(&calls, 0, sizeof calls);
#endif
    return 0;
}

static int teardown(void **state) {
    for (size_t i = 0; i < COUNT_OF(hosts); i++) close_host(hosts[i]);
    return net_teardown(state);
}

static void make_run(size_t count, size_t size, async_address_t to) {
    for (size_t i = 0; i < count; i++)
        sent[i] = (async_datagram_t){.data = bytes + i * size, .size = size, .address = to};
}

static void expect_send(host_t *host, const async_datagram_t *datagrams, size_t count, int error,
                        size_t out) {
    async_udp_send_many_t send = async_udp_send_many(&host->udp, datagrams, count);
    assert_int_equal(finish(send), error);
    assert_int_equal(send.out, out);
}

static void send_all(size_t count) { expect_send(&ours, sent, count, 0, count); }

static size_t receive_some(host_t *host, size_t room) {
    async_udp_receive_many_t receive = async_udp_receive_many(&host->udp, got, room);
    assert_int_equal(finish(receive), 0);
    assert_true(receive.out >= 1 && receive.out <= room);
    return receive.out;
}

static void expect_many(host_t *host, const host_t *from, const async_datagram_t *expected,
                        size_t count, size_t room) {
    while (count > 0) {
        size_t some = receive_some(host, room < count ? room : count);
        for (size_t i = 0; i < some; i++, expected++, count--) {
            assert_int_equal(got[i].size, expected->size);
            assert_true(!got[i].size || memcmp(got[i].data, expected->data, got[i].size) == 0);
            assert_true(async_address_equal(got[i].address, from->address));
            assert_false(got[i].truncated);
        }
    }
}

static void expect_one(host_t *host, const async_datagram_t *expected, size_t room) {
    static uint8_t copy[LARGEST];
    async_udp_receive_t receive = async_udp_receive(&host->udp, room ? copy : NULL, room);
    assert_int_equal(finish(receive), 0);
    assert_int_equal(receive.out, expected->size < room ? expected->size : room);
    assert_int_equal(receive.truncated, expected->size > room);
    assert_true(!receive.out || memcmp(copy, expected->data, receive.out) == 0);
    assert_true(async_address_equal(receive.from, ours.address));
}

/* Whatever had been sent would come before this. */
static void expect_no_more(host_t *host) {
    async_udp_send_t send = async_udp_send_to(&ours.udp, "the end", 7, host->address);
    assert_int_equal(finish(send), 0);
    expect_one(host, &(async_datagram_t){.data = "the end", .size = 7}, 8);
}

TEST(what_is_received_can_be_sent_straight_back) {
    use_buffers(&ours, 1);
    make_run(40, 1000, theirs.address);
    sent[20].size = 0;
    sent[39].size = 7;
    send_all(40);
    for (size_t echoed = 0, count; echoed < 40; echoed += count) {
        count = receive_some(&theirs, MOST);
        expect_send(&theirs, got, count, 0, count);
    }
    expect_many(&ours, &theirs, sent, 40, MOST);
}

TEST(a_short_array_and_single_receives_lose_nothing_of_a_run) {
    make_run(MOST, 1000, theirs.address);
    send_all(MOST);
    expect_many(&theirs, &ours, sent, 3, 2);
    expect_one(&theirs, &sent[3], 1000);
    expect_one(&theirs, &sent[4], 999);
    expect_one(&theirs, &sent[5], 0);
    async_udp_receive_many_t receive = async_udp_receive_many(&theirs.udp, got, MOST);
    uint32_t budget = hand->budget;
    hand->budget = 0;
    assert_pending(receive, hand);
    hand->budget = budget;
    assert_int_equal(finish_dropping(&receive.future), ASYNC_ECANCELED);
    expect_many(&theirs, &ours, sent + 6, MOST - 6, 1);

    send_all(3);
    for (size_t i = 0; i < 3; i++) expect_one(&theirs, &sent[i], LARGEST);
    expect_no_more(&theirs);
}

TEST(a_receive_that_is_woken_and_dropped_consumes_nothing) {
    async_udp_receive_many_t receive = async_udp_receive_many(&theirs.udp, got, MOST);
    assert_pending(receive, hand);
    int wakes = spy.wakes;
    make_run(10, 100, theirs.address);
    send_all(10);
    await_wake(wakes);
    assert_int_equal(finish_dropping(&receive.future), ASYNC_ECANCELED);
    expect_many(&theirs, &ours, sent, 10, MOST);
}

static size_t below(uint64_t *seed, size_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % bound;
}

/* `third` has no buffers, so it shows what a peer that knows nothing of runs would see. */
TEST(any_mix_of_sizes_and_addresses_arrives_as_it_was_sent) {
    static const size_t sizes[] = {0, 1, 2, 99, 100, 501, 1200};
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        size_t count = below(&seed, MOST), size = 100, offset = 0;
        const host_t *to = &theirs;
        for (size_t i = 0; i < count; i++, offset += size + below(&seed, 4) / 3) {
            if (below(&seed, 4) == 0) size = sizes[below(&seed, COUNT_OF(sizes))];
            if (below(&seed, 8) == 0) to = to == &theirs ? &third : &theirs;
            sent[i] = (async_datagram_t){
                .data = size ? bytes + offset : NULL, .size = size, .address = to->address};
        }
        send_all(count);
        for (size_t i = 0, length; i < count; i += length) {
            size_t wanted = below(&seed, 12);
            length = 1;
            if (sent[i].address.port == third.address.port) {
                expect_one(&third, &sent[i], LARGEST);
            } else if (wanted == 0) {
                expect_one(&theirs, &sent[i], below(&seed, 200));
            } else {
                while (length < wanted && i + length < count &&
                       sent[i + length].address.port == theirs.address.port)
                    length++;
                expect_many(&theirs, &ours, &sent[i], length, MOST);
            }
        }
    }
    expect_no_more(&theirs);
    expect_no_more(&third);
}

TEST(each_datagram_names_its_own_sender) {
    make_run(4, 10, theirs.address);
    send_all(2);
    expect_send(&third, sent + 2, 2, 0, 2);
    size_t from_third = 0;
    for (size_t left = 4, count; left > 0; left -= count) {
        count = receive_some(&theirs, left);
        for (size_t i = 0; i < count; i++) {
            bool thirds = *(const uint8_t *)got[i].data >= 20;
            assert_true(async_address_equal(got[i].address, (thirds ? &third : &ours)->address));
            from_third += thirds;
        }
    }
    assert_int_equal(from_third, 2);
}

TEST(a_failed_datagram_stops_the_send_and_the_rest_can_follow) {
    async_datagram_t bad[] = {{.data = bytes, .size = LARGEST + 100, .address = theirs.address},
                              {.data = bytes, .size = 10, .address = {.family = 5}},
                              {.data = bytes, .size = 10}};
    const int errors[] = {ASYNC_EMSGSIZE, ASYNC_EINVAL, ASYNC_ENOTCONN};
    for (size_t kind = 0; kind < COUNT_OF(bad); kind++)
        for (size_t at = 0; at < 5; at += 2) {
            make_run(9, 10, theirs.address);
            sent[at] = sent[at + 1] = bad[kind];
            expect_send(&ours, sent, 9, errors[kind], at);
            expect_many(&theirs, &ours, sent, at, MOST);
            expect_no_more(&theirs);
            expect_send(&ours, sent + at + 2, 7 - at, 0, 7 - at);
            expect_many(&theirs, &ours, sent + at + 2, 7 - at, MOST);
        }
}

TEST(a_connected_socket_needs_no_addresses) {
    assert_int_equal(async_udp_connect(&ours.udp, theirs.address), 0);
    make_run(12, 30, (async_address_t){0});
    sent[5].address = theirs.address;
    send_all(12);
    expect_many(&theirs, &ours, sent, 12, MOST);
}

TEST(a_long_send_spends_the_budget_and_a_drop_tells_how_far_it_got) {
    make_run(COUNT_OF(sent), 10, third.address);
    async_udp_send_many_t send = async_udp_send_many(&ours.udp, sent, COUNT_OF(sent));
    async_udp_send_t other = async_udp_send_to(&ours.udp, "", 0, third.address);
    uint32_t budget = hand->budget;
    hand->budget = 1;
    assert_pending(send, hand);
    assert_int_equal(hand->budget, 0);
    hand->budget = budget;
    assert_false(async_future_is_done(&send.future));
    assert_int_equal(finish(other), ASYNC_EBUSY);
    assert_int_equal(finish_dropping(&send.future), ASYNC_ECANCELED);
    assert_true(send.out > 0 && send.out < COUNT_OF(sent));
    for (size_t i = 0; i < send.out; i++) expect_one(&third, &sent[i], 10);
    expect_no_more(&third);
}

TEST(misuse_is_refused) {
    async_udp_receive_many_t unbuffered = async_udp_receive_many(&ours.udp, got, 1);
    async_udp_receive_many_t no_room = async_udp_receive_many(&theirs.udp, got, 0);
    async_udp_receive_many_t first = async_udp_receive_many(&theirs.udp, got, 1), second = first,
                             late = first;
    async_udp_receive_t single = async_udp_receive(&ours.udp, NULL, 0);
    assert_int_equal(finish(unbuffered), ASYNC_EINVAL);
    assert_int_equal(finish(no_room), ASYNC_EINVAL);
    assert_int_equal(async_udp_use_buffers(&ours.udp, ours.buffers, 0), ASYNC_EINVAL);
    assert_int_equal(async_udp_use_buffers(&theirs.udp, ours.buffers, 1), ASYNC_EBUSY);
    assert_pending(single, hand);
    assert_int_equal(async_udp_use_buffers(&ours.udp, ours.buffers, 1), ASYNC_EBUSY);
    assert_int_equal(finish_dropping(&single.future), ASYNC_ECANCELED);
    expect_send(&ours, NULL, 0, 0, 0);

    assert_pending(first, hand);
    assert_int_equal(finish(second), ASYNC_EBUSY);
    async_close_t close = async_udp_close(&theirs.udp);
    assert_pending(close, hand);
    assert_int_equal(finish(first), ASYNC_ECLOSED);
    assert_int_equal(finish(close), 0);
    assert_int_equal(finish(late), ASYNC_ECLOSED);
    expect_send(&theirs, sent, 1, ASYNC_ECLOSED, 0);
    assert_int_equal(async_udp_use_buffers(&theirs.udp, ours.buffers, 1), ASYNC_ECLOSED);
}

#if KERNELS > 1
TEST(the_largest_datagrams_and_runs_arrive_whole) {
    const size_t shapes[][2] = {{1, LARGEST}, {2, LARGEST / 2}, {2, LARGEST / 2 + 1}, {60, 1200}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        make_run(shapes[i][0], shapes[i][1], theirs.address);
        send_all(shapes[i][0]);
        expect_many(&theirs, &ours, sent, shapes[i][0], MOST);
    }
    not_on("sim", "its sockets hold 64 datagrams");
    make_run(150, 8, theirs.address);
    send_all(150);
    expect_many(&theirs, &ours, sent, 150, MOST);
}

TEST(a_refusal_does_not_cost_the_datagrams_that_have_arrived) {
    not_on("sim", "it sends no refusals");
    make_run(10, 100, theirs.address);
    send_all(10);
    expect_many(&theirs, &ours, sent, 1, 1);
    assert_int_equal(async_udp_connect(&theirs.udp, ours.address), 0);
    close_host(&ours);
    expect_send(&theirs, &(async_datagram_t){0}, 1, 0, 1);
    for (size_t count = 1, refusals = 0; count < 10 || refusals < 1;) {
        async_udp_receive_many_t receive = async_udp_receive_many(&theirs.udp, got, MOST);
        if (finish(receive)) assert_int_equal(receive.error, ASYNC_ECONNREFUSED);
        refusals += receive.error != 0;
        for (size_t i = 0; i < receive.out; i++)
            assert_memory_equal(got[i].data, sent[count++].data, 100);
    }
}

TEST(an_error_among_single_receives_comes_after_the_datagrams_before_it) {
    not_on("sim", "it sends no refusals");
    if (kernel != NO_BATCHES) return; /* in a batch, the kernel keeps the error */
    make_run(4, 100, theirs.address);
    send_all(4);
    calls.failing_receive = 3;
    size_t count = 0;
    for (int error = 0; !error;) {
        async_udp_receive_many_t receive = async_udp_receive_many(&theirs.udp, got, MOST);
        error = finish(receive);
        count += receive.out;
        assert_true(error ? error == ASYNC_ECONNREFUSED && receive.out == 0 : count <= 2);
    }
    expect_many(&theirs, &ours, sent + count, 4 - count, MOST);
}

TEST(an_ipv6_socket_echoes_to_either_family) {
    close_host(&theirs);
    close_host(&third);
    if (async_udp_bind(&third.udp, hand->reactor, async_address_loopback(ASYNC_IPV6, 0), NULL)) {
        print_message("this machine has no IPv6\n");
        skip();
    }
    /* 127.0.0.1 in IPv6's spelling, which keeps the socket off the other interfaces. */
    async_address_t mapped = {.family = ASYNC_IPV6, .bytes = {[10] = 255, 255, 127, 0, 0, 1}};
    host_t *const senders[] = {&ours, &third};
    for (size_t i = 0; i < COUNT_OF(senders); i++) {
        bind_host(&theirs, i == 0 ? mapped : async_address_loopback(ASYNC_IPV6, 0));
        theirs.address =
            async_address_loopback(i == 0 ? ASYNC_IPV4 : ASYNC_IPV6, theirs.address.port);
        use_buffers(&theirs, 2);
        use_buffers(senders[i], 2);
        make_run(10, 1200, theirs.address);
        expect_send(senders[i], sent, 10, 0, 10);
        for (size_t echoed = 0, count; echoed < 10; echoed += count) {
            count = receive_some(&theirs, MOST);
            expect_send(&theirs, got, count, 0, count);
        }
        expect_many(senders[i], &theirs, sent, 10, MOST);
        close_host(&theirs);
    }
}

TEST(a_send_goes_on_from_where_the_buffer_filled) {
    not_on("sim", "its sends never wait");
    if (kernel == NO_BATCHES) return; /* kernels.h holds back only batches */
    make_run(20, 100, theirs.address);
    sent[4].size = sent[9].size = sent[14].size = 1;
    calls.limited = true;
    calls.room = 2;
    async_udp_send_many_t send = async_udp_send_many(&ours.udp, sent, 20);
    assert_pending(send, hand);
    assert_true(send.out >= 2 && send.out <= 10);
    expect_many(&theirs, &ours, sent, send.out, MOST);
    size_t first = send.out;
    calls.limited = false;
    async__socket_signal(&ours.udp.socket_, ASYNC__EVENT_WRITE);
    assert_int_equal(finish(send), 0);
    expect_many(&theirs, &ours, sent + first, 20 - first, MOST);
    expect_no_more(&theirs);
}

static int joins_datagrams(const host_t *host) {
    int on = 0;
    socklen_t size = sizeof on;
    int fd = (int)async_udp_descriptor(&host->udp);
    return syscall(SYS_getsockopt, fd, IPPROTO_UDP, UDP_GRO, &on, &size) ? -1 : on;
}

static void only_with_offload(void) {
    not_on("sim", "it makes no system calls");
    if (joins_datagrams(&third) == 0) return;
    print_message("this kernel has no UDP_GRO\n");
    skip();
}

TEST(each_kernel_is_asked_for_the_most_that_it_can_do) {
    static const struct {
        int sends, runs_sent, runs_refused, messages_received;
    } expected[] = {[AS_IT_IS] = {3, 3, 0, 3},
                    [NO_OFFLOAD] = {3, 0, 0, 24},
                    [REFUSING_DEVICE] = {4, 0, 1, 24},
                    [NARROW_ROUTE] = {4, 1, 1, 17},
                    [NO_BATCHES] = {0, 0, 0, 0}};
    only_with_offload();
    for (int round = 0; round < 3; round++) {
        make_run(8, round < 2 ? NARROW_MTU + 1 : NARROW_MTU, theirs.address);
        send_all(8);
        expect_many(&theirs, &ours, sent, 8, MOST);
    }
    assert_int_equal(calls.sends, expected[kernel].sends);
    assert_int_equal(calls.runs_sent, expected[kernel].runs_sent);
    assert_int_equal(calls.runs_refused, expected[kernel].runs_refused);
    assert_int_equal(calls.messages_received, expected[kernel].messages_received);
}

static void set_option(const host_t *host, int level, int name) {
    int fd = (int)async_udp_descriptor(&host->udp);
    assert_int_equal(setsockopt(fd, level, name, &(int){1}, sizeof(int)), 0);
}

/* Linux itself refuses a run from a socket that sends no checksums. */
TEST(options_set_on_the_descriptor_change_no_datagram) {
    only_with_offload();
    set_option(&theirs, SOL_SOCKET, SO_TIMESTAMPNS);
    set_option(&theirs, IPPROTO_IP, IP_PKTINFO);
    make_run(8, 100, theirs.address);
    for (int round = 0; round < 2; round++) {
        send_all(8);
        expect_many(&theirs, &ours, sent, 8, MOST);
        set_option(&ours, SOL_SOCKET, SO_NO_CHECK);
    }
    expect_no_more(&theirs);
}

TEST(an_adopted_socket_joins_nothing_for_its_other_holders) {
    only_with_offload();
    int fd = dup((int)async_udp_descriptor(&third.udp));
    close_host(&third);
    assert_int_equal(async_udp_adopt(&third.udp, fd), 0);
    use_buffers(&third, 2);
    assert_int_equal(joins_datagrams(&third), 0);
    make_run(8, 100, third.address);
    send_all(8);
    expect_many(&third, &ours, sent, 8, MOST);
}
#endif

#define HOSTS_TEST(name) cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void) {
    static const char *const names[] = {"as it is", "no offload", "a refusing device",
                                        "a narrow route", "no batches"};
    const struct CMUnitTest tests[] = {
        HOSTS_TEST(what_is_received_can_be_sent_straight_back),
        HOSTS_TEST(a_short_array_and_single_receives_lose_nothing_of_a_run),
        HOSTS_TEST(a_receive_that_is_woken_and_dropped_consumes_nothing),
        HOSTS_TEST(any_mix_of_sizes_and_addresses_arrives_as_it_was_sent),
        HOSTS_TEST(each_datagram_names_its_own_sender),
        HOSTS_TEST(a_failed_datagram_stops_the_send_and_the_rest_can_follow),
        HOSTS_TEST(a_connected_socket_needs_no_addresses),
        HOSTS_TEST(a_long_send_spends_the_budget_and_a_drop_tells_how_far_it_got),
        HOSTS_TEST(misuse_is_refused),
#if KERNELS > 1
        HOSTS_TEST(the_largest_datagrams_and_runs_arrive_whole),
        HOSTS_TEST(a_refusal_does_not_cost_the_datagrams_that_have_arrived),
        HOSTS_TEST(an_error_among_single_receives_comes_after_the_datagrams_before_it),
        HOSTS_TEST(an_ipv6_socket_echoes_to_either_family),
        HOSTS_TEST(a_send_goes_on_from_where_the_buffer_filled),
        HOSTS_TEST(each_kernel_is_asked_for_the_most_that_it_can_do),
        HOSTS_TEST(options_set_on_the_descriptor_change_no_datagram),
        HOSTS_TEST(an_adopted_socket_joins_nothing_for_its_other_holders),
#endif
    };
    int failures = 0;
    for (int i = 0; i < KERNELS; i++) {
        kernel = (kernel_t)i;
        failures += cmocka_run_group_tests_name(names[i], tests, NULL, NULL);
    }
    return failures != 0;
}
