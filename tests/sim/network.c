/* SPDX-License-Identifier: MIT */
/* Hosts and faults. The net suite shows that the rest behaves as real sockets do. */
#include "fixture.h"

static async_sim_t *const sim = &simulation;
static async_sim_host_t east, west;
static async_tcp_listener_t listener;
static async_tcp_t near, far;

static async_address_t machine(uint8_t number) {
    return (async_address_t){.bytes = {10, 0, 0, number}, .port = 9, .family = ASYNC_IPV4};
}

static void begin(async_sim_faults_t faults) {
    async_sim_options_t options = default_options();
    options.faults = faults;
    async_sim_init(sim, &options);
    MUST(async_sim_host_init(&east, sim, "east", machine(1)));
    MUST(async_sim_host_init(&west, sim, "west", machine(2)));
}

static int on(async_sim_host_t *host, async_future_t *future) {
    async_run_on_t run = async_run_on(&host->executor, future);
    return await(run);
}

static void connect_east_to_west(void) {
    MUST(async_tcp_listen(&listener, &west.reactor, async_address_any(ASYNC_IPV4, 9), NULL));
    async_tcp_connect_t connect = async_tcp_connect(machine(2), NULL);
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    assert_int_equal(on(&east, &connect.future), 0);
    assert_int_equal(await(accept), 0);
    near = async_tcp_take(&connect.out);
    far = async_tcp_take(&accept.out);
    close_and_wait(async_tcp_listener_close(&listener));
}

static void end_connected(void) {
    close_and_wait(async_tcp_close(&near));
    close_and_wait(async_tcp_close(&far));
    assert_int_equal(async_sim_finish(sim), 0);
}

TEST(a_look_up_finds_hosts_by_name) {
    async_address_t found;
    begin((async_sim_faults_t){0});
    async_resolve_t resolve = async_resolve(NULL, "West", 9, &found, 1);
    assert_int_equal(on(&east, &resolve.future), 0);
    assert_true(async_address_equal(found, machine(2)));
    resolve = async_resolve(NULL, "localhost", 9, &found, 1);
    assert_int_equal(on(&east, &resolve.future), 0);
    assert_true(async_address_equal(found, async_address_loopback(ASYNC_IPV4, 9)));
    resolve = async_resolve(NULL, "north", 9, &found, 1);
    assert_int_equal(on(&east, &resolve.future), ASYNC_ENOTFOUND);
    assert_int_equal(async_sim_finish(sim), 0);
}

TEST(hosts_have_their_own_addresses_and_loopbacks) {
    async_sim_host_t third;
    async_address_t peer;
    begin((async_sim_faults_t){.latency_ns = ASYNC_MS(10)});
    assert_int_equal(async_sim_host_init(&third, sim, "x", machine(1)), ASYNC_EADDRINUSE);
    assert_int_equal(async_sim_host_init(&third, sim, "x", async_address_loopback(ASYNC_IPV4, 0)),
                     ASYNC_EINVAL);
    assert_int_equal(async_tcp_listen(&listener, &west.reactor, machine(1), NULL),
                     ASYNC_EADDRNOTAVAIL);
    connect_east_to_west();
    assert_int_equal(async_timers_now(&sim->timers), ASYNC_MS(20));
    MUST(async_tcp_peer_address(&far, &peer));
    assert_memory_equal(peer.bytes, machine(1).bytes, 4);
    assert_int_equal(async_tcp_descriptor(&far), -1);

    MUST(async_tcp_listen(&listener, &west.reactor, async_address_any(ASYNC_IPV4, 9), NULL));
    async_tcp_connect_t connect = async_tcp_connect(async_address_loopback(ASYNC_IPV4, 9), NULL);
    assert_int_equal(on(&east, &connect.future), ASYNC_ECONNREFUSED);
    connect = async_tcp_connect(machine(3), NULL);
    assert_int_equal(on(&east, &connect.future), ASYNC_EUNREACHABLE);
    close_and_wait(async_tcp_listener_close(&listener));
    end_connected();
}

TEST(a_partition_holds_a_stream_back_and_keeps_its_order) {
    char text[7] = "";
    begin((async_sim_faults_t){.jitter_ns = ASYNC_MS(10)});
    connect_east_to_west();
    async_sim_host_partition(&west, 1);
    for (size_t i = 0; i < 6; i++) {
        async_write_t write = async_write(&near.stream, &"abcdef"[i], 1);
        async_read_t read = async_read(&far.stream, text, 1);
        async_timeout_t patience = async_timeout(ASYNC_MS(i < 3 ? 500 : 1), &read.future);
        assert_int_equal(await(write), 0);
        assert_int_equal(await(patience), ASYNC_ETIMEDOUT);
    }
    async_sim_host_partition(&east, 1);
    async_read_exact_t read = async_read_exact(&far.stream, text, 6);
    assert_int_equal(await(read), 0);
    assert_string_equal(text, "abcdef");
    end_connected();
}

TEST(short_transfers_and_resets_reach_both_ends) {
    char text[100] = "";
    begin((async_sim_faults_t){.short_write_chance = 1});
    connect_east_to_west();
    async_write_t write = async_write(&near.stream, text, sizeof text);
    assert_int_equal(await(write), 0);
    assert_in_range(write.out, 1, sizeof text - 1);

    sim->faults = (async_sim_faults_t){.short_read_chance = 1};
    write = async_write(&far.stream, text, sizeof text);
    async_read_t read = async_read(&near.stream, text, sizeof text);
    assert_int_equal(await(write) || await(read), 0);
    assert_in_range(read.out, 1, sizeof text - 1);

    sim->faults = (async_sim_faults_t){.reset_chance = 1};
    write = async_write(&near.stream, text, 1);
    async_read_exact_t all = async_read_exact(&far.stream, text, sizeof text);
    assert_int_equal(await(write), ASYNC_ECONNRESET);
    assert_int_equal(await(all), ASYNC_ECONNRESET);
    end_connected();
}

/* Sends 50 long datagrams from east to west. Returns how many arrive, and counts those overtaken.
 */
static int send_datagrams(unsigned side, int *overtaken) {
    static async_udp_t from, to;
    static uint8_t sent[3000], got[3000];
    int arrived = 0;
    MUST(async_udp_bind(&from, &east.reactor, machine(1), NULL));
    MUST(async_udp_bind(&to, &west.reactor, machine(2), NULL));
    async_sim_host_partition(&west, side);
    for (int i = 0; i < 50; i++) {
        memset(sent, i, sizeof sent);
        async_udp_send_t send = async_udp_send_to(&from, sent, sizeof sent, machine(2));
        MUST(await(send));
    }
    *overtaken = 0;
    for (int last = -1;; last = got[0], arrived++) {
        async_udp_receive_t receive = async_udp_receive(&to, got, sizeof got);
        async_timeout_t patience = async_timeout(ASYNC_SECONDS(1), &receive.future);
        if (await(patience)) break;
        assert_true(receive.out == sizeof got && got[0] == got[sizeof got - 1]);
        *overtaken += got[0] < last;
    }
    close_and_wait(async_udp_close(&from));
    close_and_wait(async_udp_close(&to));
    assert_int_equal(async_sim_finish(sim), 0);
    return arrived;
}

TEST(datagrams_are_lost_and_reordered_only_when_asked) {
    int overtaken;
    begin((async_sim_faults_t){.latency_ns = ASYNC_MS(1)});
    assert_int_equal(send_datagrams(0, &overtaken), 50);
    assert_int_equal(overtaken, 0);
    begin((async_sim_faults_t){.jitter_ns = ASYNC_MS(1), .loss_chance = 0.5});
    assert_in_range(send_datagrams(0, &overtaken), 10, 40);
    assert_true(overtaken > 0);
    begin((async_sim_faults_t){0});
    assert_int_equal(send_datagrams(1, &overtaken), 0);
}

TEST(too_few_blocks_fail_the_simulation) {
    async_sim_init(sim, &(async_sim_options_t){.writer = *transcribe()});
    assert_int_equal(
        async_tcp_listen(&listener, &sim->host.reactor, async_address_any(ASYNC_IPV4, 0), NULL),
        ASYNC_ENOMEM);
    assert_int_equal(async_sim_finish(sim), ASYNC_ENOMEM);
    assert_written("give it more blocks");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_look_up_finds_hosts_by_name),
        cmocka_unit_test(hosts_have_their_own_addresses_and_loopbacks),
        cmocka_unit_test(a_partition_holds_a_stream_back_and_keeps_its_order),
        cmocka_unit_test(short_transfers_and_resets_reach_both_ends),
        cmocka_unit_test(datagrams_are_lost_and_reordered_only_when_asked),
        cmocka_unit_test(too_few_blocks_fail_the_simulation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
