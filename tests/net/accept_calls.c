/* SPDX-License-Identifier: MIT */
/* A failed accept costs Linux many polls. So a listener polls to find the end of a short burst of
 * clients, and lets one accept fail at the end of a long one. */
#include "fixture.h"
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SHORT = 3, LONG = 12 };

static int failures;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
#ifdef __GLIBC__
int accept4(int fd, __SOCKADDR_ARG address, socklen_t *size, int flags) {
#else
int accept4(int fd, struct sockaddr *address, socklen_t *size, int flags) {
#endif
    int accepted = (int)syscall(SYS_accept4, fd, address, size, flags);
    failures += accepted < 0;
    return accepted;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Accepts `count` waiting clients and tries for another. Returns how many calls that try failed. */
static int failures_after_burst(size_t count) {
    static async_tcp_connect_t clients[LONG];
    for (size_t i = 0; i < count; i++) {
        clients[i] = async_tcp_connect(listener_address, NULL);
        assert_int_equal(finish(clients[i]), 0);
    }
    for (size_t i = 0; i < count; i++) {
        async_tcp_accept_t next = async_tcp_accept(&listener);
        assert_int_equal(finish(next), 0);
        close_tcp(&next.out);
    }
    failures = 0;
    async_tcp_accept_t extra = async_tcp_accept(&listener);
    assert_int_equal(async_future_poll(&extra.future, hand), ASYNC_PENDING);
    int failed = failures;
    assert_int_equal(finish_dropping(&extra.future), ASYNC_ECANCELED);
    for (size_t i = 0; i < count; i++) close_tcp(&clients[i].out);
    return failed;
}

TEST(a_listener_polls_only_while_bursts_are_short) {
    assert_int_equal(failures_after_burst(SHORT), 0);
    assert_int_equal(failures_after_burst(SHORT), 0);
    assert_int_equal(failures_after_burst(LONG), 1);
    assert_int_equal(failures_after_burst(SHORT), 1);
    assert_int_equal(failures_after_burst(SHORT), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {NET_TEST(a_listener_polls_only_while_bursts_are_short)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
