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

/* A test that fails leaves it open. */
static int close_runtime(void **state) {
    (void)state;
    return async_runtime_close(&runtime, ASYNC_SECONDS(30));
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

/* A close, a reader and a writer of one connection, each in its own task. */
static void close_in_mid_transfer(unsigned round) {
    static wire_t wires[2];
    static async_tls_t ends[2];
    static char sent[50000], got[sizeof sent + 1];
    char unused = 0;
    wires_init(wires, (wire_options_t){.capacity = 100 + round * 50U, .late_drops = round % 2});
    async_tls_handshake_t connect = handshake(&ends[CLIENT], &wires[CLIENT].stream, CLIENT);
    async_tls_handshake_t accept = handshake(&ends[SERVER], &wires[SERVER].stream, SERVER);
    async_join_t both = async_join(async_futures2(&connect.future, &accept.future), ASYNC_JOIN_ALL);
    assert_int_equal(async_runtime_block_on(&runtime, &both.future), 0);

    async_read_t read = async_read(&ends[CLIENT].stream, &unused, 1);
    async_write_all_t write = async_write_all(&ends[CLIENT].stream, sent, sizeof sent);
    receive_t receive =
        ASYNC_NEW(receive_t, .stream = &ends[SERVER].stream, .into = got, .size = sizeof got);
    async_close_t close = async_close(&ends[CLIENT]);
    async_future_t *futures[] = {&read.future, &write.future, &receive.future, &close.future};
    async_task_t tasks[COUNT_OF(futures)] = {0};
    for (size_t i = 0; i < COUNT_OF(futures); i++)
        assert_int_equal(async_spawn(&runtime.executor, &tasks[i], futures[i]), 0);
    assert_int_equal(async_runtime_run(&runtime), 0);

    assert_int_equal(read.error, ASYNC_ECLOSED);
    assert_int_equal(write.error, write.out == sizeof sent ? 0 : ASYNC_ECLOSED);
    assert_int_equal(close.error, 0);
    assert_int_equal(receive.error, 0);
    assert_int_equal(receive.out, write.out);
    close = async_close(&ends[SERVER]);
    assert_int_equal(async_runtime_block_on(&runtime, &close.future), 0);
    wires_finish(wires);
}

TEST(a_close_on_another_thread_sends_what_was_reported) {
    assert_int_equal(open_runtime(NULL), 0);
    for (unsigned round = 0; round < 60; round++) close_in_mid_transfer(round);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(over_tiny_wires, close_runtime),
        cmocka_unit_test_teardown(over_tcp_on_each_back_end, close_runtime),
        cmocka_unit_test_teardown(a_close_on_another_thread_sends_what_was_reported, close_runtime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
