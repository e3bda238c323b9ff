/* SPDX-License-Identifier: MIT */
/* A server and the system: memory, descriptors, resets, signals and Unix sockets. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server.h"

static client_t slots[2];
static async_tcp_t first, second;

enum { LARGEST_PAGE = 1 << 16 };

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_any_t op;
    char byte;
    _Alignas(LARGEST_PAGE) char buffer[LARGEST_PAGE];
} roomy_t;

ASYNC_FN(roomy_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_TRY(self->op, async_read_exact(&self->conn.stream, &self->byte, 1));
        AWAIT_TRY(self->op, async_write_all(&self->conn.stream, &self->byte, 1));
    }
    ASYNC_END;
}

/* Twenty clients come, two at a time. Any other access than to the heads of two slots faults. */
TEST(it_touches_no_unused_slot_and_no_buffer) {
    enum { COUNT = 100 };
    size_t size = COUNT * sizeof(roomy_t) + LARGEST_PAGE;
    char *mapping = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(mapping != MAP_FAILED);
    roomy_t *roomy = (void *)(mapping + (0 - (uintptr_t)mapping) % LARGEST_PAGE);
    for (int i = 0; i < 2; i++)
        assert_int_equal(mprotect(&roomy[i], offsetof(roomy_t, buffer), PROT_READ | PROT_WRITE), 0);
    start(async_tcp_serve(&listener, roomy_t, roomy, COUNT, .idle_ns = PATIENCE_NS,
                          .buffers_at = offsetof(roomy_t, buffer)));
    dial(&first);
    for (int i = 0; i < 20; i++) {
        converse(&first, 'a');
        dial(&second);
        converse(&second, 'b');
        assert_int_equal(run(async_shutdown(&second.stream)), 0);
        hear_end(&second);
        hang_up(&second);
    }
    abort_server();
    hang_up(&first);
    assert_int_equal(munmap(mapping, size), 0);
}

TEST(it_keeps_serving_when_descriptors_run_out) {
    struct rlimit usual;
    start(async_tcp_serve(&listener, client_t, slots, 2, RECORDED));
    dial(&first);
    converse(&first, 'a');
    async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
    assert_int_equal(finish(connect), 0); /* by hand, so the server has yet to accept */
    second = async_tcp_take(&connect.out);
    int lowest_free = dup(STDOUT_FILENO);
    assert_int_equal(close(lowest_free), 0);
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free, usual.rlim_max}), 0);

    say(&second, 'b');
    size_t polls = async_runtime_counters(&runtime).polls;
    int64_t began_ns = now_ns();
    assert_int_equal(run(async_sleep(ASYNC_MS(120))), 0);
    assert_in_range(async_runtime_counters(&runtime).polls - polls, 1,
                    10 + (now_ns() - began_ns) / ASYNC_MS(50));
    converse(&first, 'c');
    assert_int_equal(seen.count, 1);
    assert_int_equal(seen.errors[0], ASYNC_EMFILE);
    assert_null(seen.clients[0]);
    hang_up(&first);
    hear(&second, 'b');

    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    abort_server();
    hang_up(&second);
}

TEST(a_reset_goes_to_the_hook) {
    start(async_tcp_serve(&listener, client_t, slots, 1, .until = &stop.future, RECORDED));
    dial(&first);
    converse(&first, 'a');
    struct linger reset = {.l_onoff = 1};
    assert_int_equal(
        setsockopt((int)async_tcp_descriptor(&first), SOL_SOCKET, SO_LINGER, &reset, sizeof reset),
        0);
    hang_up(&first);
    dial(&client);
    converse(&client, WORK);
    begin_stop();
    assert_int_equal(server_result(), 0);
    assert_int_equal(seen.count, 2);
    assert_int_equal(seen.errors[0], ASYNC_ECONNRESET);
    assert_int_equal(seen.errors[1], ASYNC_ECANCELED);
}

/* A half-close would show on a copy of the descriptor, which keeps the socket open. */
TEST(a_client_that_has_ended_is_only_closed) {
    start(async_tcp_serve(&listener, client_t, slots, 1));
    dial(&first);
    converse(&first, 'a');
    int copy = dup((int)async_tcp_descriptor(&slots[0].conn));
    assert_int_equal(run(async_shutdown(&first.stream)), 0);
    dial(&client);
    converse(&client, 'b');
    assert_int_equal(send(copy, "c", 1, MSG_NOSIGNAL), 1);
    hear(&first, 'c');
    assert_int_equal(close(copy), 0);
    abort_server();
    hang_up(&first);
}

/* The upload can go no further once the server has discarded its 64 MiB and the buffers are full.
 */
TEST(it_discards_only_so_much) {
    start(async_tcp_serve(&listener, client_t, slots, 1, .linger_ns = ASYNC_FOREVER));
    dial(&client);
    say(&client, QUIT);
    hear_end(&client);
    for (int mib = 0; mib < 64; mib++)
        assert_int_equal(run(async_write_all(&client.stream, big, sizeof big)), 0);
    int error = 0;
    for (int mib = 0; mib < 256 && !error; mib++) {
        async_write_all_t write = async_write_all(&client.stream, big, sizeof big);
        error = run(async_timeout(ASYNC_MS(50), &write.future));
    }
    assert_int_equal(error, ASYNC_ETIMEDOUT);
    abort_server();
}

TEST(a_second_signal_leaves_the_drain_alone) {
    async_signal_set_t signals;
    assert_int_equal(async_signal_set_init(&signals, SIGTERM, SIGHUP), 0);
    async_signal_set_wait_t signalled = async_signal_set_wait(&signals);
    start(async_tcp_serve(&listener, client_t, slots, 2, .until = &signalled.future,
                          .grace_ns = ASYNC_FOREVER));
    dial(&first);
    dial(&client);
    converse(&client, WORK);
    assert_int_equal(raise(SIGTERM), 0);
    hear_end(&first);
    hang_up(&first);
    assert_int_equal(raise(SIGHUP), 0);
    assert_int_equal(raise(SIGTERM), 0);
    say(&client, 'a');
    hear(&client, 'y');
    hang_up(&client);
    assert_int_equal(server_result(), 0);
    assert_int_equal(signalled.out, SIGTERM);
    assert_int_equal(run(async_close(&signals)), 0);
}

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED_UNIX;
    async_any_t op;
} greeter_t;

ASYNC_FN(greeter_t) {
    ASYNC_BEGIN;
    assert_true(async_unix_descriptor(&self->conn) >= 0);
    AWAIT_TRY(self->op, async_write_all(&self->conn.stream, self->shared, 5));
    ASYNC_END;
}

TEST(it_serves_a_unix_listener) {
    static greeter_t greeter;
    static char greeting[] = "hello";
    char folder[] = "/tmp/libasync-serve-XXXXXX", path[64], reply[8];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/socket", folder);
    async_unix_listener_t local;
    assert_int_equal(async_unix_listen(&local, hand->reactor, path, NULL), 0);
    start(async_unix_serve(&local, greeter_t, &greeter, 1, .until = &stop.future,
                           .shared = greeting));
    for (int i = 0; i < 3; i++) {
        async_unix_connect_t connect = async_unix_connect(path);
        assert_int_equal(run_future(&connect.future), 0);
        assert_int_equal(run(async_write_all(&connect.out.stream, "unread", 6)), 0);
        async_read_exact_t read = async_read_exact(&connect.out.stream, reply, sizeof reply);
        assert_int_equal(run_future(&read.future), ASYNC_EEOF);
        assert_int_equal(read.out, 5);
        assert_memory_equal(reply, greeting, 5);
        assert_int_equal(run(async_close(&connect.out)), 0);
    }
    begin_stop();
    assert_int_equal(server_result(), 0);
    assert_int_equal(async_unix_listener_descriptor(&local), -1);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(it_touches_no_unused_slot_and_no_buffer),
        NET_TEST(it_keeps_serving_when_descriptors_run_out),
        NET_TEST(a_reset_goes_to_the_hook),
        NET_TEST(a_client_that_has_ended_is_only_closed),
        NET_TEST(it_discards_only_so_much),
        NET_TEST(a_second_signal_leaves_the_drain_alone),
        NET_TEST(it_serves_a_unix_listener),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
