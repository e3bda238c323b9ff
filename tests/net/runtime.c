/* SPDX-License-Identifier: MIT */
/* Coroutines on the runtime: tasks, timers and sockets together. */
#include "fixture.h"

/* Accepts one connection and echoes one message. */
typedef struct {
    ASYNC_CORO_VOID;
    async_tcp_accept_t accept;
    async_read_t read;
    async_write_all_t write;
    async_close_t close;
    char buffer[16];
} serve_t;

ASYNC_FN(serve_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->accept, async_tcp_accept(&listener));
    AWAIT_TRY(self->read, async_read(&self->accept.out.stream, self->buffer, sizeof self->buffer));
    AWAIT_TRY(self->write, async_write_all(&self->accept.out.stream, self->buffer, self->read.out));
    ASYNC_FINALLY { AWAIT(self->close, async_tcp_close(&self->accept.out)); }
    ASYNC_END;
}

/* Connects, sends `byte` unless it is 0, and returns the answer. */
typedef struct {
    ASYNC_CORO(char);
    char byte;
    int64_t patience_ns;
    async_tcp_connect_t connect;
    async_write_all_t write;
    async_timeout_t timeout;
    async_read_t read;
    async_close_t close;
} ask_t;

ASYNC_FN(ask_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->connect, async_tcp_connect(listener_address, NULL));
    AWAIT_TRY(self->write,
              async_write_all(&self->connect.out.stream, &self->byte, self->byte != 0));
    AWAIT_TRY_WITHIN(self->timeout, self->patience_ns, self->read,
                     async_read(&self->connect.out.stream, &self->byte, 1));
    ASYNC_RETURN(self->byte);
    ASYNC_FINALLY { AWAIT(self->close, async_tcp_close(&self->connect.out)); }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    async_sleep_t sleep;
    bool sleeps;
} spin_t;

ASYNC_FN(spin_t) {
    ASYNC_BEGIN;
    while (self->sleeps) AWAIT_TRY(self->sleep, async_sleep(0));
    for (;;) ASYNC_YIELD;
    ASYNC_END;
}

static async_task_t tasks[3];

TEST(a_server_and_a_client_share_one_thread) {
    serve_t serve = ASYNC_NEW(serve_t);
    ask_t ask = ASYNC_NEW(ask_t, .byte = 'q', .patience_ns = ASYNC_FOREVER);
    assert_int_equal(async_spawn(net_executor, &tasks[0], &serve.future), 0);
    assert_int_equal(async_spawn(net_executor, &tasks[1], &ask.future), 0);
    assert_int_equal(net_run(), 0);
    assert_true(async_succeeded(&serve) && async_succeeded(&ask));
    assert_int_equal(ask.out, 'q');
}

TEST(tasks_that_never_wait_do_not_starve_sockets) {
    static spin_t spins[2];
    static serve_t serve;
    spins[0] = ASYNC_NEW(spin_t);
    spins[1] = ASYNC_NEW(spin_t, .sleeps = true);
    serve = ASYNC_NEW(serve_t);
    ask_t ask = ASYNC_NEW(ask_t, .byte = 'q', .patience_ns = ASYNC_FOREVER);
    assert_int_equal(async_spawn(net_executor, &tasks[0], &spins[0].future), 0);
    assert_int_equal(async_spawn(net_executor, &tasks[1], &spins[1].future), 0);
    assert_int_equal(async_spawn(net_executor, &tasks[2], &serve.future), 0);
    assert_int_equal(net_block_on(&ask.future), 0);
    assert_int_equal(ask.out, 'q');
    for (size_t i = 0; i < COUNT_OF(tasks); i++) async_task_abort(&tasks[i]);
    assert_int_equal(net_run(), 0);
}

TEST(a_timer_ends_the_wait_for_a_silent_peer) {
    ask_t ask = ASYNC_NEW(ask_t, .patience_ns = ASYNC_MS(1));
    assert_int_equal(net_block_on(&ask.future), ASYNC_ETIMEDOUT);
}

/* One more round each time, until the exchange gets through untouched. */
TEST(closing_at_any_point_leaves_nothing_behind) {
    not_on("sim", "it has no rounds, and the cancel sweep does this job");
    for (int rounds = 0;; rounds++) {
        serve_t serve = ASYNC_NEW(serve_t);
        ask_t ask = ASYNC_NEW(ask_t, .byte = 'q', .patience_ns = ASYNC_SECONDS(60));
        assert_int_equal(async_spawn(net_executor, &tasks[0], &serve.future), 0);
        assert_int_equal(async_spawn(net_executor, &tasks[1], &ask.future), 0);
        for (int i = 0; i < rounds && !async_task_is_finished(&tasks[1]); i++)
            assert_int_equal(async_local_turn(&runtime.local_, ASYNC_MS(100)), 0);
        async_task_abort(&tasks[0]);
        async_task_abort(&tasks[1]);
        assert_int_equal(net_run(), 0);
        net_teardown(NULL);
        net_setup(NULL);
        if (async_succeeded(&ask)) break;
        assert_int_equal(ask.error, ASYNC_ECANCELED);
    }
}

TEST(a_socket_left_open_keeps_the_runtime_busy) {
    not_on("sim", "it has no runtime, and its own tests leave a socket open");
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    assert_pending(accept, hand);
    assert_int_equal(finish_dropping(&accept.future), ASYNC_ECANCELED);
    assert_int_equal(async_runtime_close(&runtime, ASYNC_FOREVER), ASYNC_EBUSY);
    spin_t spin = ASYNC_NEW(spin_t);
    assert_int_equal(async_spawn(net_executor, &tasks[0], &spin.future), ASYNC_ESHUTDOWN);
}

TEST(back_ends_are_chosen_by_name) {
    not_on("sim", "its reactors belong to its hosts");
    async_reactor_t reactor;
    const char *name = async_reactor_backend(hand->reactor);
    assert_int_equal(async_reactor_init(&reactor, &(async_reactor_options_t){.backend = "select"}),
                     ASYNC_ENOBACKEND);
    assert_int_equal(async_reactor_init(&reactor, &(async_reactor_options_t){.backend = name}), 0);
    assert_string_equal(async_reactor_backend(&reactor), name);
    assert_int_equal(async_reactor_close(&reactor), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_server_and_a_client_share_one_thread),
        NET_TEST(tasks_that_never_wait_do_not_starve_sockets),
        NET_TEST(a_timer_ends_the_wait_for_a_silent_peer),
        NET_TEST(closing_at_any_point_leaves_nothing_behind),
        NET_TEST(a_socket_left_open_keeps_the_runtime_busy),
        NET_TEST(back_ends_are_chosen_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
