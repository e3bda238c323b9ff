/* SPDX-License-Identifier: MIT */
/* A client and a server over wires, for tests that poll them by hand. */
#ifndef TESTS_TLS_BY_HAND_H
#define TESTS_TLS_BY_HAND_H

#include "connection.h"
#include "wire.h"

static wire_t wires[2];
static async_tls_t client, server;
static spy_t spy, reader_spy, writer_spy;
static char got[WIRE_WIDE], large[40000];

/* Runs both to their ends, polling each only after a wake. */
static inline void run_both(async_future_t *a, async_future_t *b) {
    async_future_t *futures[] = {a, b};
    spy_t spies[2];
    for (int i = 0; i < 2; i++) spy_init(&spies[i]), spies[i].wakes = 1;
    while (!async_future_is_done(a) || !async_future_is_done(b)) {
        assert_true(spies[0].wakes || spies[1].wakes);
        for (int i = 0; i < 2; i++) {
            if (!spies[i].wakes) continue;
            spies[i].wakes = 0;
            if (!async_future_is_done(futures[i]))
                (void)async_future_poll(futures[i], &spies[i].cx);
        }
    }
    assert_int_equal(spies[0].clones + spies[1].clones, 0);
}

#define assert_both(a, b)                   \
    do {                                    \
        run_both(&(a).future, &(b).future); \
        assert_int_equal((a).error, 0);     \
        assert_int_equal((b).error, 0);     \
    } while (0)

static inline void connect_over(wire_options_t options) {
    spy_init(&spy), spy_init(&reader_spy), spy_init(&writer_spy);
    wires_init(wires, options);
    client = server = (async_tls_t){0};
    async_tls_handshake_t connect = handshake(&client, &wires[CLIENT].stream, CLIENT);
    async_tls_handshake_t accept = handshake(&server, &wires[SERVER].stream, SERVER);
    assert_both(connect, accept);
}

static inline void connect_wide(void) { connect_over((wire_options_t){.capacity = WIRE_WIDE}); }
static inline void connect_narrow(void) { connect_over((wire_options_t){.capacity = 100}); }

static inline void abandon(async_tls_t *tls) {
    async_close_t close = async_close(tls);
    assert_int_equal(async_future_drop(&close.future, &spy.cx), ASYNC_READY);
}

static inline void disconnect(void) {
    abandon(&client);
    abandon(&server);
    wires_finish(wires);
    assert_int_equal(spy.clones + reader_spy.clones + writer_spy.clones, 0);
}

static inline void say(async_tls_t *tls, const char *text) {
    assert_at_once(async_write_all(&tls->stream, text, strlen(text)), 0);
    assert_at_once(async_flush(&tls->stream), 0);
}

static inline void assert_hears(async_tls_t *tls, const char *text) {
    async_read_t read = async_read(&tls->stream, got, sizeof got);
    assert_ready(read, &spy.cx, 0);
    assert_int_equal(read.out, strlen(text));
    assert_memory_equal(got, text, read.out);
}

/* Leaves a write of `large` waiting for room, and returns how much was taken before it. */
static inline size_t fill(async_tls_t *tls, async_write_t *write) {
    for (size_t taken = 0;; taken += write->out) {
        assert_true(taken < sizeof large);
        *write = async_write(&tls->stream, large + taken, sizeof large - taken);
        if (async_future_poll(&write->future, &writer_spy.cx) == ASYNC_PENDING) return taken;
        assert_int_equal(write->error, 0);
    }
}

static inline size_t fill_and_drop(async_tls_t *tls) {
    async_write_t write;
    size_t taken = fill(tls, &write);
    assert_int_equal(async_future_drop(&write.future, &writer_spy.cx), ASYNC_READY);
    assert_true(write.error == 0 || write.error == ASYNC_ECANCELED);
    return taken + (write.error ? 0 : write.out);
}

#endif
