/* SPDX-License-Identifier: MIT */
/* The TLS example under cancellation, over a narrow stream in memory whose drops may be late. */
#include "test.h"
#include "tls.h"
#include <openssl/async.h>
#include <string.h>

static uint32_t seed = 1;

static size_t roll(size_t sides) {
    seed = seed * 1664525U + 1013904223U;
    return (seed >> 8) % sides;
}

typedef struct end {
    async_stream_t wire;
    struct end *peer;
    char arrived[700];
    size_t length;
    bool cut;
    tls_t tls;
    async_read_t read;
    async_write_t write;
    uint8_t in[3000], out[3000];
    size_t read_count, write_count;
} end_t;

static end_t ends[2];
static async_context_t cx;

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static async_poll_t wire_read(async_read_t *read, async_context_t *context) {
    end_t *end = (end_t *)read->stream;
    (void)context;
    if (end->cut) return async_future_finish(&read->future, 0);
    if (!end->length || roll(3) == 0) return ASYNC_PENDING;
    read->out = least(1 + roll(end->length), read->size);
    memcpy(read->buffer, end->arrived, read->out);
    end->length -= read->out;
    memmove(end->arrived, end->arrived + read->out, end->length);
    return async_future_finish(&read->future, 0);
}

static async_poll_t wire_write(async_write_t *write, async_context_t *context) {
    end_t *peer = ((end_t *)write->stream)->peer;
    (void)context;
    if (peer->length == sizeof peer->arrived || roll(3) == 0) return ASYNC_PENDING;
    write->out = least(write->first.size, sizeof peer->arrived - peer->length);
    memcpy(peer->arrived + peer->length, write->first.data, write->out);
    peer->length += write->out;
    return async_future_finish(&write->future, 0);
}

static async_poll_t wire_drop_read(async_read_t *read, async_context_t *context) {
    return roll(2) ? ASYNC_READY : wire_read(read, context);
}

static async_poll_t wire_drop_write(async_write_t *write, async_context_t *context) {
    return roll(2) ? ASYNC_READY : wire_write(write, context);
}

static void drop(async_future_t *future) {
    for (int i = 0; async_future_drop(future, &cx) == ASYNC_PENDING; i++) assert_true(i < 1000);
}

static int finish(async_future_t *future) {
    for (int i = 0; async_future_poll(future, &cx) == ASYNC_PENDING; i++) assert_true(i < 1000);
    return future->error;
}

/* Anonymous ciphers need no certificate. The handshakes are dropped and begun again throughout. */
static int join_ends(void **state) {
    static const async_stream_ops_t ops = {.read = wire_read,
                                           .write = wire_write,
                                           .drop_read = wire_drop_read,
                                           .drop_write = wire_drop_write};
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    (void)state;
    assert_true(SSL_CTX_set_max_proto_version(context, TLS1_2_VERSION));
    assert_true(SSL_CTX_set_cipher_list(context, "AECDH-AES128-SHA:@SECLEVEL=0"));
    cx = async_context_noop();
    for (int i = 0; i < 2; i++) {
        SSL *ssl = SSL_new(context);
        (i ? SSL_set_accept_state : SSL_set_connect_state)(ssl);
        ends[i] = (end_t){.wire = {&ops}, .peer = &ends[!i]};
        assert_int_equal(tls_open(&ends[i].tls, ssl, &ends[i].wire), 0);
    }
    SSL_CTX_free(context);
    tls_handshake_t shakes[2] = {0};
    for (int i = 0; !async_succeeded(&shakes[0]) || !async_succeeded(&shakes[1]); i++) {
        assert_true(i < 1000);
        shakes[i % 2] = tls_handshake(&ends[i % 2].tls);
        if (async_future_poll(&shakes[i % 2].future, &cx) == ASYNC_PENDING)
            drop(&shakes[i % 2].future);
    }
    return 0;
}

static int close_ends(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) tls_close(&ends[i].tls);
    return 0;
}

static uint8_t byte_at(size_t position) { return (uint8_t)(position % 251); }

/* Polls, and then perhaps drops. Returns whether the future has ended. */
static bool advance(async_future_t *future) {
    if (async_future_poll(future, &cx) == ASYNC_PENDING && roll(2)) drop(future);
    if (!async_future_is_done(future)) return false;
    assert_true(future->error == 0 || future->error == ASYNC_ECANCELED);
    return true;
}

static void step_read(end_t *end) {
    if (!end->read.future.ops)
        end->read = async_read(&end->tls.stream, end->in, 1 + roll(sizeof end->in));
    if (!advance(&end->read.future)) return;
    for (size_t i = 0; !end->read.error && i < end->read.out; i++)
        assert_int_equal(end->in[i], byte_at(end->read_count++));
    end->read = (async_read_t){0};
}

static void step_write(end_t *end) {
    if (!end->write.future.ops) {
        size_t size = 1 + roll(sizeof end->out);
        for (size_t i = 0; i < size; i++) end->out[i] = byte_at(end->write_count + i);
        end->write = async_write(&end->tls.stream, end->out, size);
    }
    if (!advance(&end->write.future)) return;
    if (!end->write.error) end->write_count += end->write.out;
    end->write = (async_write_t){0};
}

TEST(numbered_bytes_survive_random_drops_in_both_directions) {
    for (int i = 0; i < 20000; i++) (roll(2) ? step_read : step_write)(&ends[roll(2)]);
    for (end_t *end = ends; end < ends + 2; end++) {
        drop(&end->write.future);
        if (async_succeeded(&end->write)) end->write_count += end->write.out;
        for (int i = 0; i < 500; i++) {
            async_flush_t flush = async_flush(&end->tls.stream);
            if (!advance(&flush.future)) drop(&flush.future);
            step_read(end->peer);
        }
        drop(&end->peer->read.future);
        assert_true(end->write_count > 100000);
        assert_int_equal(end->peer->read_count, end->write_count);
    }
}

TEST(a_second_reader_or_writer_is_busy) {
    end_t *end = ends;
    end->read = async_read(&end->tls.stream, end->in, 1);
    end->write = async_write(&end->tls.stream, end->out, sizeof end->out);
    async_read_t read = end->read;
    async_write_t write = end->write;
    assert_pending(end->read, &cx);
    assert_pending(end->write, &cx);
    assert_int_equal(finish(&read.future), ASYNC_EBUSY);
    assert_int_equal(finish(&write.future), ASYNC_EBUSY);
    drop(&end->read.future);
    drop(&end->write.future);
}

TEST(only_close_notify_is_a_clean_end) {
    async_shutdown_t shutdown = async_shutdown(&ends[0].tls.stream);
    async_write_t write = async_write(&ends[0].tls.stream, "x", 1);
    async_read_t read = async_read(&ends[1].tls.stream, ends[1].in, 1);
    assert_int_equal(finish(&shutdown.future), 0);
    assert_int_equal(finish(&write.future), ASYNC_EPIPE);
    assert_int_equal(finish(&read.future), 0);
    assert_int_equal(read.out, 0);

    write = async_write(&ends[1].tls.stream, "x", 1); /* it was only a half-close */
    read = async_read(&ends[0].tls.stream, ends[0].in, 1);
    assert_int_equal(finish(&write.future), 0);
    assert_int_equal(finish(&read.future), 0);
    assert_int_equal(read.out, 1);

    ends[0].cut = true;
    read = async_read(&ends[0].tls.stream, ends[0].in, 1);
    assert_int_equal(finish(&read.future), ASYNC_EEOF);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(numbered_bytes_survive_random_drops_in_both_directions,
                                        join_ends, close_ends),
        cmocka_unit_test_setup_teardown(a_second_reader_or_writer_is_busy, join_ends, close_ends),
        cmocka_unit_test_setup_teardown(only_close_notify_is_a_clean_end, join_ends, close_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
