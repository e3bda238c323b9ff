/* SPDX-License-Identifier: MIT */
/* Full-duplex transfers on the pool, for ThreadSanitizer: over tiny wires, and over real TCP. */
#include "duplex.h"

static async_runtime_t runtime;

static int open_runtime(const char *backend) {
    static async_pool_worker_t workers[4];
    async_runtime_options_t options = {
        .reactor = {.backend = backend}, .workers = workers, .worker_count = COUNT_OF(workers)};
    return async_runtime_init(&runtime, &options);
}

static void transfer(async_stream_t *client, async_stream_t *server, const plan_t *plan,
                     uint64_t seed, tally_t *tally) {
    static end_t ends[2];
    static async_task_t tasks[2];
    for (int i = 0; i < 2; i++) {
        ends[i] = ASYNC_NEW(end_t, .inner = i == CLIENT ? client : server, .side = i, .plan = plan,
                            .seed = seed);
        tasks[i] = (async_task_t){0};
        assert_int_equal(async_spawn(&runtime.executor, &tasks[i], &ends[i].future), 0);
    }
    assert_int_equal(async_runtime_run(&runtime), 0);
    for (int i = 0; i < 2; i++) assert_transferred(&ends[i], tally);
}

TEST(over_tiny_wires) {
    static const plan_t plan = {.total = 20000, .largest = 500, .longest_ns = 50000};
    static wire_t wires[2];
    tally_t tally = {0};
    assert_int_equal(open_runtime(NULL), 0);
    for (unsigned seed = 0; seed < 12; seed++) {
        wires_init(wires, (wire_options_t){.capacity = (size_t)(seed % 3) * 37,
                                           .holds_back = seed % 2,
                                           .late_drops = seed >= 6});
        transfer(&wires[0].stream, &wires[1].stream, &plan, seed, &tally);
        wires_finish(wires);
    }
    assert_int_equal(async_runtime_close(&runtime, ASYNC_FOREVER), 0);
    print_tally(&tally);
    assert_true(tally.key_updates > 0);
}

static void transfer_over_tcp(uint64_t seed, tally_t *tally) {
    static const plan_t plan = {.total = 1000000, .largest = MOST_AT_ONCE, .longest_ns = 50000};
    static const async_socket_options_t options = {.no_delay = true};
    async_tcp_listener_t listener = {0};
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    assert_int_equal(async_tcp_listen(&listener, &runtime.reactor, address, &options), 0);
    assert_int_equal(async_tcp_listener_address(&listener, &address), 0);
    async_tcp_connect_t connect = async_tcp_connect(address, &options);
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    async_close_t close = async_close(&listener);
    assert_int_equal(async_runtime_block_on(&runtime, &connect.future), 0);
    assert_int_equal(async_runtime_block_on(&runtime, &accept.future), 0);
    assert_int_equal(async_runtime_block_on(&runtime, &close.future), 0);
    transfer(&connect.out.stream, &accept.out.stream, &plan, seed, tally);
}

TEST(over_tcp_on_each_back_end) {
    static const char *const backends[] = {"epoll", "io_uring", "kqueue", "poll"};
    tally_t tally = {0};
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        int error = open_runtime(backends[i]);
        print_message("%s: %s\n", backends[i], error ? async_strerror(error) : "runs");
        if (error) continue;
        for (unsigned seed = 0; seed < 2; seed++) transfer_over_tcp(seed, &tally);
        assert_int_equal(async_runtime_close(&runtime, ASYNC_FOREVER), 0);
    }
    print_tally(&tally);
    assert_true(tally.key_updates > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(over_tiny_wires),
        cmocka_unit_test(over_tcp_on_each_back_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
