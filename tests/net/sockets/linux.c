/* SPDX-License-Identifier: MIT */
/* Adopting each kind of socket as each other, and a socket that is joined to itself. */
#include "fixture.h"
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool picks_the_servers_port;

/* Stands in for the system's, because its choice of a client's port is otherwise left to chance. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int socket(int family, int type, int protocol) {
    int fd = (int)syscall(SYS_socket, family, type, protocol);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(listener_address.port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (picks_the_servers_port)
        assert_int_equal(bind(fd, (struct sockaddr *)&address, sizeof address), 0);
    return fd;
}

static void closed(async_close_t close) { assert_int_equal(finish(close), 0); }

TEST(a_socket_joined_to_itself_is_refused_and_leaves_the_port_free) {
    closed(async_tcp_listener_close(&listener));
    async_tcp_connect_t connecting = async_tcp_connect(listener_address, NULL);
    picks_the_servers_port = true;
    finish(connecting);
    picks_the_servers_port = false;
    assert_int_equal(connecting.error, ASYNC_ECONNREFUSED);
    assert_int_equal(async_tcp_descriptor(&connecting.out), -1);
    assert_int_equal(async_tcp_listen(&listener, hand->reactor, listener_address, NULL), 0);
}

enum { TCP, TCP_LISTENER, UDP, UNIX, UNIX_LISTENER, ADOPTABLE, UNIX_DATAGRAMS = ADOPTABLE };

static int make(int kind) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(kind < UNIX ? AF_INET : AF_UNIX,
                    kind == UDP || kind == UNIX_DATAGRAMS ? SOCK_DGRAM : SOCK_STREAM, 0);
    if (kind < UNIX)
        assert_int_equal(bind(fd, (struct sockaddr *)&address, sizeof address), 0);
    else /* the system picks an abstract name */
        assert_int_equal(bind(fd, &(struct sockaddr){.sa_family = AF_UNIX}, sizeof(sa_family_t)),
                         0);
    if (kind == TCP_LISTENER || kind == UNIX_LISTENER) assert_int_equal(listen(fd, 1), 0);
    return fd;
}

static int adopt_and_close(int kind, int fd) {
    async_tcp_listener_t tcp_listener = {0};
    async_udp_t udp = {0};
    async_unix_t local = {0};
    async_unix_listener_t unix_listener = {0};
    int error = kind == TCP            ? async_tcp_adopt(&client, fd)
                : kind == TCP_LISTENER ? async_tcp_listener_adopt(&tcp_listener, fd)
                : kind == UDP          ? async_udp_adopt(&udp, fd)
                : kind == UNIX         ? async_unix_adopt(&local, fd)
                                       : async_unix_listener_adopt(&unix_listener, fd);
    close_tcp(&client);
    closed(async_tcp_listener_close(&tcp_listener));
    closed(async_udp_close(&udp));
    closed(async_unix_close(&local));
    closed(async_unix_listener_close(&unix_listener));
    return error;
}

TEST(each_adopt_takes_its_own_kind_and_leaves_the_others_as_they_were) {
    for (int made = 0; made <= UNIX_DATAGRAMS; made++) {
        for (int wanted = 0; wanted < ADOPTABLE; wanted++) {
            int fd = make(made);
            assert_int_equal(adopt_and_close(wanted, fd), made == wanted ? 0 : ASYNC_EINVAL);
            if (made == wanted) continue;
            assert_false(fcntl(fd, F_GETFL) & O_NONBLOCK);
            assert_int_equal(close(fd), 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_socket_joined_to_itself_is_refused_and_leaves_the_port_free),
        NET_TEST(each_adopt_takes_its_own_kind_and_leaves_the_others_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
