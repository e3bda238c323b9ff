/* SPDX-License-Identifier: MIT */
/* Dialling and listening on Linux's own sockets, with socket() and getaddrinfo() replaced. */
#include "fake_names.h"
#include "fixture.h"
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool without_ipv6;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int socket(int family, int type, int protocol) {
    if (!without_ipv6 || family != AF_INET6)
        return (int)syscall(SYS_socket, family, type, protocol);
    errno = EAFNOSUPPORT;
    return -1;
}

static async_tcp_dial_t dial;

static void prepare_dial(const char *host, uint16_t port, const async_socket_options_t *options) {
    static char text[64];
    (void)snprintf(text, sizeof text, " %s:%u\n", host, port);
    dial = async_tcp_dial(text, options);
}

static async_address_t listen_everywhere(async_tcp_listener_t *everywhere) {
    async_address_t address;
    async_tcp_listen_on_t listen = async_tcp_listen_on(everywhere, ":0", NULL);
    assert_int_equal(finish(listen), 0);
    assert_int_equal(async_tcp_listener_address(everywhere, &address), 0);
    prepare_dial("127.0.0.1", address.port, NULL);
    assert_int_equal(finish(dial), 0);
    close_tcp(&dial.out);
    async_close_t close = async_close(everywhere);
    assert_int_equal(finish(close), 0);
    return address;
}

TEST(no_host_takes_ipv4_with_or_without_ipv6) {
    async_tcp_listener_t everywhere;
    int probe = socket(AF_INET6, SOCK_STREAM, 0);
    if (probe >= 0) close(probe);
    assert_int_equal(listen_everywhere(&everywhere).family, probe >= 0 ? ASYNC_IPV6 : ASYNC_IPV4);
    without_ipv6 = true;
    assert_int_equal(listen_everywhere(&everywhere).family, ASYNC_IPV4);
    async_tcp_listen_on_t listen =
        async_tcp_listen_on(&everywhere, ":0", &(async_socket_options_t){.ipv6_only = true});
    assert_int_equal(finish(listen), ASYNC_ENOTSUP);
    without_ipv6 = false;
}

TEST(the_winner_has_the_options) {
    int no_delay = 0;
    prepare_dial("127.0.0.1", listener_address.port, &(async_socket_options_t){.no_delay = true});
    assert_int_equal(finish(dial), 0);
    client = async_tcp_take(&dial.out);
    assert_int_equal(getsockopt((int)async_tcp_descriptor(&client), IPPROTO_TCP, TCP_NODELAY,
                                &no_delay, &(socklen_t){sizeof no_delay}),
                     0);
    assert_true(no_delay);
}

TEST(a_name_needs_a_resolver) {
    prepare_dial("one.test", listener_address.port, NULL);
    assert_int_equal(finish(dial), ASYNC_ENOTSUP);
}

/* With workers, an attempt that ends may have to wait for another thread to leave the reactor. */
TEST(a_refusal_is_passed_over_on_a_pool) {
    static async_pool_worker_t workers[2];
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(listener_address.port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK + 1)}};
    int refuser = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(refuser, (struct sockaddr *)&address, sizeof address), 0);
    async_runtime_options_t options = {.reactor.backend = getenv("ASYNC_TEST_BACKEND"),
                                       .workers = workers,
                                       .worker_count = COUNT_OF(workers)};
    for (int round = 0; round < 20; round++) {
        async_address_t peer;
        prepare_dial("two.test", listener_address.port, NULL);
        assert_int_equal(async_runtime_main(&dial.future, &options), 0);
        assert_int_equal(async_tcp_peer_address(&dial.out, &peer), 0);
        assert_true(async_address_equal(peer, listener_address));
        close_tcp(&dial.out);
    }
    close(refuser);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(no_host_takes_ipv4_with_or_without_ipv6),
        NET_TEST(the_winner_has_the_options),
        NET_TEST(a_name_needs_a_resolver),
        NET_TEST(a_refusal_is_passed_over_on_a_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
