/* SPDX-License-Identifier: MIT */
/* Full-duplex transfers in the simulator: over its TCP, and over wires that make writers wait. */
#include "../sim/fixture.h"
#include "duplex.h"

static end_t ends[2];
static tally_t tally;

static int transfer(async_sim_t *sim, void *data) {
    static const plan_t small = {.total = 2000, .largest = 400, .longest_ns = ASYNC_MS(2)};
    static const plan_t large = {
        .total = 90000, .largest = MOST_AT_ONCE, .longest_ns = ASYNC_MS(2)};
    static wire_t wires[2];
    static async_tcp_t sockets[2];
    static async_task_t tasks[2];
    const async_sim_options_t *options = data;
    const plan_t *plan = async_sim_random(sim, 20) ? &small : &large;
    bool over_tcp = async_sim_random(sim, 3) == 0;
    wire_options_t kind = {.capacity = (size_t)async_sim_random(sim, 8) * plan->largest / 10};
    kind.holds_back = async_sim_random(sim, 2);
    kind.late_drops = async_sim_random(sim, 2);
    if (over_tcp)
        connect_pair(&sockets[0], &sockets[1]);
    else
        wires_init(wires, kind);

    for (int i = 0; i < 2; i++) {
        ends[i] = ASYNC_NEW(end_t, .inner = over_tcp ? &sockets[i].stream : &wires[i].stream,
                            .side = i, .plan = plan, .seed = options->seed);
        start(&tasks[i], &ends[i].future);
    }
    int error = async_sim_run(sim);
    if (!error) {
        for (int i = 0; i < 2; i++) assert_transferred(&ends[i], &tally);
        if (!over_tcp) wires_finish(wires);
    }
    return async_sim_finish(sim);
}

static void explore(unsigned seeds) {
    tally = (tally_t){0};
    for (unsigned half = 0; half < 2; half++) {
        async_sim_options_t options = default_options();
        options.seed = 1 + half * seeds / 2;
        options.plain_wakers = half;
        options.faults = (async_sim_faults_t){
            .jitter_ns = ASYNC_MS(1), .short_read_chance = 0.3, .short_write_chance = 0.3};
        int error = async_sim_explore(&simulation, &options, seeds / 2, transfer, &options);
        assert_string_equal(transcript.text, "");
        assert_int_equal(error, 0);
    }
    print_tally(&tally);
    assert_true(tally.read_timeouts > seeds && tally.write_timeouts > seeds);
}

TEST(no_byte_is_lost_or_repeated_over_1000_seeds) {
    explore(1000);
    assert_true(tally.key_updates > 1000);
}

TEST(nor_over_tls_1_2_which_has_no_key_updates) {
    SSL_CTX *client = async_tls_config_ssl_ctx(config_of(CLIENT));
    assert_true(SSL_CTX_set_max_proto_version(client, TLS1_2_VERSION));
    explore(100);
    assert_int_equal(tally.key_updates, 0);
    assert_true(SSL_CTX_set_max_proto_version(client, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_byte_is_lost_or_repeated_over_1000_seeds),
        cmocka_unit_test(nor_over_tls_1_2_which_has_no_key_updates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
