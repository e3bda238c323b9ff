/* SPDX-License-Identifier: MIT */
/* How often a runtime whose tasks stay runnable asks the system about idle sockets. */
#include "../../libasync-net/src/pace.h"
#include "fixture.h"
#include <stdlib.h>

/* The rule, on a clock of the test's. */

static async_reactor_t quiet_reactor(void) {
    async_reactor_t reactor = {.paced_ = true};
    for (int i = 0; i < 255; i++) {
        assert_false(pace_is_quiet(&reactor));
        assert_int_equal(pace_note_wait(&reactor, ASYNC__WAIT_EMPTY), 0);
    }
    assert_true(pace_is_quiet(&reactor));
    return reactor;
}

TEST(an_event_or_an_error_ends_the_quiet) {
    static const int results[] = {0, ASYNC_EINVAL};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        async_reactor_t reactor = quiet_reactor();
        assert_int_equal(pace_note_wait(&reactor, ASYNC__WAIT_EMPTY), 0);
        assert_true(pace_is_quiet(&reactor));
        assert_int_equal(pace_note_wait(&reactor, results[i]), results[i]);
        assert_false(pace_is_quiet(&reactor));
    }
}

TEST(a_look_is_made_after_20_microseconds_or_64_looks) {
    async_reactor_t reactor = quiet_reactor();
    int64_t now_ns = ((int64_t)1 << 32) - 1; /* where a 32-bit word wraps */
    pace_note_look(&reactor, now_ns);
    assert_true(pace_leaves_out(&reactor, now_ns + ASYNC_US(20) - 1));
    assert_false(pace_leaves_out(&reactor, now_ns + ASYNC_US(20)));
    pace_note_look(&reactor, now_ns);
    for (int look = 1; look <= 64; look++)
        assert_int_equal(pace_leaves_out(&reactor, now_ns), look < 64);
}

/* The runtime, whose back end's waits are counted. */

enum { ROUNDS_PER_LOOK = 16, QUIET_ROUNDS = 300 * ROUNDS_PER_LOOK };

static const async__backend_t *real_backend;
static int waits;

static int counted_wait(async_reactor_t *reactor, int64_t timeout_ns) {
    waits++;
    return real_backend->wait(reactor, timeout_ns);
}

typedef struct {
    ASYNC_CORO_VOID;
    int rounds;
} spin_t;

ASYNC_FN(spin_t) {
    ASYNC_BEGIN;
    for (; self->rounds > 0; self->rounds--) ASYNC_YIELD;
    ASYNC_END;
}

static int waits_in(int rounds) {
    spin_t spin = ASYNC_NEW(spin_t, .rounds = rounds);
    waits = 0;
    assert_int_equal(net_block_on(&spin.future), 0);
    return waits;
}

/* Opens the runtime anew, and leaves `read` waiting on `server` for long enough to count as idle.
 */
static void fall_quiet(async_read_t *read, bool paced) {
    async_runtime_options_t options = {
        .reactor = {.backend = async_reactor_backend(&runtime.reactor),
                    .one_thread = !!getenv("ASYNC_TEST_ONE_THREAD"),
                    .pace_idle_sockets = paced}};
    assert_int_equal(async_runtime_close(&runtime, 0), 0);
    assert_int_equal(async_runtime_init(&runtime, &options), 0);

    static async__backend_t counting;
    static char byte;
    real_backend = runtime.reactor.backend_;
    counting = *real_backend;
    counting.wait = counted_wait;
    runtime.reactor.backend_ = &counting;
    connect_pair(&client, &server);
    *read = async_read(&server.stream, &byte, 1);
    assert_pending(*read, hand);
    assert_in_range(waits_in(QUIET_ROUNDS), 255, 301);
}

TEST(an_idle_socket_is_still_looked_at_and_an_event_restores_every_look) {
    async_read_t read;
    fall_quiet(&read, true);
    assert_true(waits_in(10 * 64 * ROUNDS_PER_LOOK) >= 10);

    int wakes = spy.wakes;
    int64_t deadline_ns = async_host_now() + ASYNC_SECONDS(60);
    send_text(&client, "x");
    while (spy.wakes == wakes && async_host_now() < deadline_ns) waits_in(ROUNDS_PER_LOOK);
    assert_true(spy.wakes > wakes);
    assert_true(waits_in(100 * ROUNDS_PER_LOOK) >= 100);
    assert_int_equal(finish(read), 0);
}

/* A machine so slow that each look comes 20 microseconds after the last rightly leaves none out. */
TEST(an_idle_socket_costs_a_wait_only_now_and_then) {
    not_on("io_uring", "its waits submit requests, and with none they make no system call");
    async_read_t read;
    fall_quiet(&read, true);
    int64_t start_ns = async_host_now();
    int made = waits_in(2000 * ROUNDS_PER_LOOK);
    int64_t elapsed_ns = async_host_now() - start_ns;
    assert_in_range(made, 2000 / 64, elapsed_ns / ASYNC_US(20) + 2000 / 64 + 2);
    assert_int_equal(finish_dropping(&read.future), ASYNC_ECANCELED);
}

TEST(no_wait_is_left_out_where_it_would_submit_a_send) {
    only_on("io_uring", "the others send at once");
    async_read_t read;
    fall_quiet(&read, true);
    assert_true(waits_in(1000 * ROUNDS_PER_LOOK) >= 1000);
    assert_int_equal(finish_dropping(&read.future), ASYNC_ECANCELED);
}

TEST(without_the_option_every_look_asks_the_system) {
    async_read_t read;
    fall_quiet(&read, false);
    assert_true(waits_in(1000 * ROUNDS_PER_LOOK) >= 1000);
    assert_int_equal(finish_dropping(&read.future), ASYNC_ECANCELED);
}

TEST(a_step_leaves_out_no_wait) {
    async_read_t read;
    fall_quiet(&read, true);
    for (int i = 0; i < 100; i++) {
        int64_t timeout_ns;
        waits = 0;
        assert_int_equal(async_runtime_step(&runtime, &timeout_ns), 0);
        assert_true(waits >= 2);
    }
    assert_int_equal(finish_dropping(&read.future), ASYNC_ECANCELED);
}

/* Spins until a reader has long been idle, sends it a byte, and spins until it has finished. */
typedef struct {
    ASYNC_CORO_VOID;
    char byte;
    int64_t deadline_ns;
    async_task_t task;
    async_read_t read;
    spin_t spin;
    async_write_all_t write;
    async_task_join_t join;
    async_close_t close;
} late_sender_t;

ASYNC_FN(late_sender_t) {
    ASYNC_BEGIN;
    self->read = async_read(&server.stream, &self->byte, 1);
    ASYNC_TRY(async_spawn(cx->executor, &self->task, &self->read.future));
    AWAIT_TRY(self->spin, ASYNC_NEW(spin_t, .rounds = 300 * 64));
    AWAIT_TRY(self->write, async_write_all(&client.stream, "x", 1));
    self->deadline_ns = async_host_now() + ASYNC_SECONDS(60);
    while (!async_task_is_finished(&self->task) && async_host_now() < self->deadline_ns)
        ASYNC_YIELD;
    ASYNC_FINALLY {
        async_task_abort(&self->task);
        AWAIT(self->join, async_task_join(&self->task));
        AWAIT(self->close, async_tcp_close(&server));
        AWAIT(self->close, async_tcp_close(&client));
    }
    ASYNC_END;
}

TEST(a_pool_that_is_never_idle_hears_a_socket_that_was) {
    static async_pool_worker_t worker;
    async_runtime_options_t options = {.reactor.backend = async_reactor_backend(&runtime.reactor),
                                       .workers = &worker,
                                       .worker_count = 1};
    late_sender_t sender = ASYNC_NEW(late_sender_t);
    connect_pair(&client, &server);
    assert_int_equal(async_runtime_main(&sender.future, &options), 0);
    assert_true(async_succeeded(&sender.read));
    assert_int_equal(sender.byte, 'x');
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_or_an_error_ends_the_quiet),
        cmocka_unit_test(a_look_is_made_after_20_microseconds_or_64_looks),
        NET_TEST(an_idle_socket_is_still_looked_at_and_an_event_restores_every_look),
        NET_TEST(an_idle_socket_costs_a_wait_only_now_and_then),
        NET_TEST(no_wait_is_left_out_where_it_would_submit_a_send),
        NET_TEST(without_the_option_every_look_asks_the_system),
        NET_TEST(a_step_leaves_out_no_wait),
        NET_TEST(a_pool_that_is_never_idle_hears_a_socket_that_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
