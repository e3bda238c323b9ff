/* SPDX-License-Identifier: MIT */
/* async_close() on every kind of thing. */
#include "fixture.h"
#include <signal.h>

#define assert_closes(thing)                      \
    for (int twice = 0; twice < 2; twice++) {     \
        async_close_t close = async_close(thing); \
        assert_int_equal(finish(close), 0);       \
    }

TEST(what_is_zeroed_closes) {
    static async_unix_listener_t local;
    static async_pipe_t pipe;
    static async_signal_t signal;
    assert_closes(&local);
    assert_closes(&pipe);
    assert_closes(&signal);
}

/* The fixture fails a test that leaves a socket or a descriptor. */
TEST(each_kind_gives_up_its_descriptor) {
    async_udp_t udp;
    async_watch_t watch;
    connect_pair(&client, &server);
    assert_int_equal(
        async_udp_bind(&udp, &runtime.reactor, async_address_loopback(ASYNC_IPV4, 0), NULL), 0);
    assert_int_equal(async_watch_init(&watch, async_udp_descriptor(&udp)), 0);
    async_reader_t reader = async_reader(&client.stream, NULL, 0);
    assert_closes(&reader);
    assert_closes(&server);
    assert_closes(&watch);
    assert_closes(&udp);
    assert_int_equal(async_udp_descriptor(&udp), -1);
    assert_int_equal(async_tcp_descriptor(&client), -1);
    assert_int_equal(async_tcp_descriptor(&server), -1);
}

TEST(a_subscription_fails_its_wait_and_restores_the_disposition) {
    async_signal_t subscription;
    assert_int_equal(async_signal_init(&subscription, SIGTERM), 0);
    async_signal_wait_t wait = async_signal_wait(&subscription);
    assert_pending(wait, hand);
    async_close_t close = async_close(&subscription);
    assert_pending(close, hand);
    assert_int_equal(finish(wait), ASYNC_ECLOSED);
    assert_int_equal(finish(close), 0);
    assert_true(signal(SIGTERM, SIG_DFL) == SIG_DFL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(what_is_zeroed_closes),
        NET_TEST(each_kind_gives_up_its_descriptor),
        NET_TEST(a_subscription_fails_its_wait_and_restores_the_disposition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
