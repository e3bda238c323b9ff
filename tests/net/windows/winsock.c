/* SPDX-License-Identifier: MIT */
/* Where Winsock differs from POSIX. */
#include "fixture.h"
#include <winsock2.h>

static async_address_t any_port(void) { return async_address_loopback(ASYNC_IPV4, 0); }

static void close_listener(async_tcp_listener_t *closing) {
    async_close_t close = async_tcp_listener_close(closing);
    assert_int_equal(finish(close), 0);
}

TEST(a_connect_is_refused_while_other_sockets_wait) {
    async_tcp_listener_t gone;
    async_address_t closed;
    assert_int_equal(async_tcp_listen(&gone, &runtime.reactor, any_port(), NULL), 0);
    assert_int_equal(async_tcp_listener_address(&gone, &closed), 0);
    connect_pair(&client, &server);
    close_listener(&gone);

    char byte;
    async_read_t read = async_read(&server.stream, &byte, 1);
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    assert_pending(read, hand);
    assert_pending(accept, hand);
    async_tcp_connect_t connect = async_tcp_connect(closed, NULL);
    assert_int_equal(finish(connect), ASYNC_ECONNREFUSED);

    assert_pending(read, hand);
    assert_int_equal(finish_dropping(&accept.future), ASYNC_ECANCELED);
    send_text(&client, "x");
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 1);
}

/* WSAPoll reports it as POLLHUP alone. */
TEST(the_peers_close_ends_a_waiting_read) {
    char byte;
    connect_pair(&client, &server);
    async_read_t read = async_read(&server.stream, &byte, 1);
    assert_pending(read, hand);
    close_tcp(&client);
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 0);
}

/* WSAPoll fails on an empty set. */
TEST(a_reactor_with_no_waiting_socket_can_sleep) {
    assert_int_equal(async_park_wait(&net_timers->park, ASYNC_MS(1)), 0);
}

TEST(reuse_address_takes_no_port_from_a_live_listener) {
    async_socket_options_t reuse = {.reuse_address = true};
    async_tcp_listener_t first, second;
    async_address_t address;
    assert_int_equal(async_tcp_listen(&first, &runtime.reactor, any_port(), &reuse), 0);
    assert_int_equal(async_tcp_listener_address(&first, &address), 0);
    assert_int_equal(async_tcp_listen(&second, &runtime.reactor, address, &reuse),
                     ASYNC_EADDRINUSE);
    close_listener(&first);
}

static DWORD handle_flags(const async_tcp_t *tcp) {
    DWORD flags;
    assert_true(GetHandleInformation((HANDLE)async_tcp_descriptor(tcp), &flags));
    return flags;
}

TEST(child_processes_inherit_no_socket) {
    connect_pair(&client, &server);
    assert_false(handle_flags(&client) & HANDLE_FLAG_INHERIT);
    assert_false(handle_flags(&server) & HANDLE_FLAG_INHERIT);
}

TEST(sockets_outlive_the_last_reactor) {
    connect_pair(&client, &server);
    close_listener(&listener);
    assert_int_equal(async_runtime_close(&runtime, ASYNC_FOREVER), 0);
    assert_int_equal(net_setup(state), 0);
    send_text(&client, "still here");
    expect_text(&server, "still here");
}

TEST(a_watch_follows_a_socket) {
    async_watch_t watch;
    connect_pair(&client, &server);
    assert_int_equal(async_watch_init(&watch, async_tcp_descriptor(&server)), 0);
    async_watch_wait_t readable = async_watch_readable(&watch);
    assert_pending(readable, hand);
    send_text(&client, "x");
    assert_int_equal(finish(readable), 0);
    async_close_t close = async_watch_close(&watch);
    assert_int_equal(finish(close), 0);
    expect_text(&server, "x");
}

TEST(an_urgent_byte_wakes_no_reader) {
    char byte;
    connect_pair(&client, &server);
    async_read_t read = async_read(&server.stream, &byte, 1);
    assert_pending(read, hand);
    assert_int_equal(send((SOCKET)async_tcp_descriptor(&client), "!", 1, MSG_OOB), 1);
    WSAPOLLFD urgent = {.fd = (SOCKET)async_tcp_descriptor(&server), .events = POLLRDBAND};
    assert_int_equal(WSAPoll(&urgent, 1, 30000), 1);

    int wakes = spy.wakes;
    assert_int_equal(async_park_wait(&net_timers->park, 0), 0);
    assert_int_equal(spy.wakes, wakes);
    send_text(&client, "x");
    assert_int_equal(finish(read), 0);
    assert_int_equal(byte, 'x');
}

TEST(what_windows_lacks_is_not_supported) {
    async_pipe_t reader, writer;
    async_unix_t a, b;
    async_unix_listener_t local;
    async_tcp_listener_t shared;
    assert_int_equal(async_pipe_pair(&reader, &writer), ASYNC_ENOTSUP);
    assert_int_equal(async_pipe_adopt(&reader, 0), ASYNC_ENOTSUP);
    assert_int_equal(async_unix_pair(&a, &b), ASYNC_ENOTSUP);
    assert_int_equal(async_unix_listen(&local, &runtime.reactor, "path", NULL), ASYNC_ENOTSUP);
    async_unix_connect_t connect = async_unix_connect("path");
    assert_int_equal(finish(connect), ASYNC_ENOTSUP);
    connect_pair(&client, &server);
    assert_int_equal(async_unix_adopt(&a, async_tcp_descriptor(&client)), ASYNC_ENOTSUP);
    assert_int_equal(async_tcp_listen(&shared, &runtime.reactor, any_port(),
                                      &(async_socket_options_t){.reuse_port = true}),
                     ASYNC_ENOTSUP);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_connect_is_refused_while_other_sockets_wait),
        NET_TEST(the_peers_close_ends_a_waiting_read),
        NET_TEST(a_reactor_with_no_waiting_socket_can_sleep),
        NET_TEST(reuse_address_takes_no_port_from_a_live_listener),
        NET_TEST(child_processes_inherit_no_socket),
        NET_TEST(sockets_outlive_the_last_reactor),
        NET_TEST(a_watch_follows_a_socket),
        NET_TEST(an_urgent_byte_wakes_no_reader),
        NET_TEST(what_windows_lacks_is_not_supported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
