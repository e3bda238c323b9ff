/* SPDX-License-Identifier: MIT */
/* A runtime for each test, on the back end that ASYNC_TEST_BACKEND names, and a context for polling
 * by hand on its reactor. The teardown shows that no socket, timer or waker is left. With
 * ASYNC_TEST_ONE_THREAD set, the reactor has the option `one_thread`. */
#ifndef TESTS_NET_FIXTURE_H
#define TESTS_NET_FIXTURE_H

#include "test.h"
#include <libasync/net.h>

/* On the back end `sim` a simulation takes the runtime's place, and only these hold for both. */
extern async_runtime_t runtime;
extern async_executor_t *net_executor;
extern async_timers_t *net_timers;
int net_run(void);
int net_block_on(async_future_t *future);

extern spy_t spy;
extern async_context_t *const hand;

/* Listening on a loopback port throughout the test. */
extern async_tcp_listener_t listener;
extern async_address_t listener_address;

/* For the test to connect. The teardown closes them. */
extern async_tcp_t client, server;

int net_setup(void **state);
int net_teardown(void **state);

#define NET_TEST(name) cmocka_unit_test_setup_teardown(name, net_setup, net_teardown)

/* Skip the test, saying why, on every other back end or on this one. */
void only_on(const char *backend, const char *reason);
void not_on(const char *backend, const char *reason);

/* Runs the drivers until the spy has been woken more than `wakes` times. */
void await_wake(int wakes);

/* Poll or drop until Ready, again only after a wake. They return the future's `error`. */
int finish_future(async_future_t *future);
int finish_dropping(async_future_t *future);

#define finish(slot) finish_future(&(slot).future)

/* Makes a connection through `listener`. Neither end is bound to the reactor yet. */
void connect_pair(async_tcp_t *connected, async_tcp_t *accepted);

void close_tcp(async_tcp_t *tcp);
void send_text(async_tcp_t *tcp, const char *text);
void expect_text(async_tcp_t *tcp, const char *text);
void expect_end(async_tcp_t *tcp);

/* The byte at `offset` of a stream in which a gap or a repeat shows. */
static inline uint8_t numbered_byte(size_t offset) {
    return (uint8_t)(offset + (offset >> 8) + (offset >> 16));
}

#endif
