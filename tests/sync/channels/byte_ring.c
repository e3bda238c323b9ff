/* SPDX-License-Identifier: MIT */
#include "fixture.h"

static uint8_t storage[8];
static async_byte_ring_t ring;
static char buffer[32];
static int starts;

static void count_start(async_byte_ring_t *started) {
    assert_ptr_equal(started, &ring);
    starts++;
}

static void put_text(const char *text) {
    while (*text) assert_int_equal(async_byte_ring_put(&ring, (uint8_t)*text++), 0);
}

static void take_text(const char *text) {
    for (uint8_t byte; *text; text++) {
        assert_int_equal(async_byte_ring_take(&ring, &byte), 0);
        assert_int_equal(byte, *text);
    }
}

static void ring_new(async_byte_ring_start_t *start, const char *text) {
    assert_int_equal(async_byte_ring_init(&ring, storage, sizeof storage, start), 0);
    put_text(text);
    starts = 0;
}

static async_read_t read_some(void) { return async_read(&ring.stream, buffer, sizeof buffer); }

SPY_TEST(a_static_ring_wakes_its_reader_once) {
    static async_byte_ring_t input = ASYNC_BYTE_RING_INIT(storage);
    async_read_t read = async_read(&input.stream, buffer, sizeof buffer);
    assert_pending(read, &a->cx);
    assert_pending(read, &b->cx);
    for (uint8_t i = 0; i < 9; i++)
        assert_int_equal(async_byte_ring_put(&input, i), i < 8 ? 0 : ASYNC_EFULL);
    assert_wakes(0, 1, 0);
    assert_ready(read, &b->cx, 0);
    assert_int_equal(read.out, 8);
    assert_memory_equal(buffer, "\0\1\2\3\4\5\6\7", 8);
    assert_int_equal(async_byte_ring_overruns(&input), 1);
}

SPY_TEST(a_reader_finds_lines_across_the_wrap) {
    ring_new(NULL, "one\ntw");
    async_reader_t reader = async_reader(&ring.stream, buffer, sizeof buffer);
    async_read_until_t line = async_read_until(&reader, "\n");
    assert_ready(line, &a->cx, 0);
    line = async_read_until(&reader, "\n");
    assert_pending(line, &a->cx);
    put_text("enty\n");
    assert_ready(line, &a->cx, 0);
    assert_int_equal(line.out.size, 7);
    assert_memory_equal(line.out.data, "twenty\n", 7);
}

SPY_TEST(a_write_starts_the_handler_and_resumes_at_half) {
    ring_new(count_start, "");
    async_write_all_t write = async_write_all(&ring.stream, "0123456789", 10);
    assert_pending(write, &a->cx);
    assert_int_equal(starts, 1);
    take_text("012");
    assert_wakes(0, 0, 0);
    take_text("3");
    assert_wakes(1, 0, 0);
    assert_ready(write, &a->cx, 0);
    put_text("!");
    assert_int_equal(starts, 3);
    take_text("456789!");
    assert_int_equal(async_byte_ring_overruns(&ring), 0);
}

SPY_TEST(a_flush_waits_for_the_last_take) {
    ring_new(count_start, "abc");
    async_flush_t flush = async_flush(&ring.stream);
    assert_pending(flush, &a->cx);
    take_text("ab");
    assert_wakes(0, 0, 0);
    take_text("c");
    assert_wakes(1, 0, 0);
    assert_ready(flush, &a->cx, 0);
}

SPY_TEST(a_second_reader_or_writer_is_refused) {
    ring_new(NULL, "");
    async_read_t first = read_some();
    async_read_t second = read_some();
    assert_pending(first, &a->cx);
    assert_ready(second, &b->cx, ASYNC_EBUSY);
    put_text("12345678");
    async_write_t write = async_write(&ring.stream, "9", 1);
    async_flush_t flush = async_flush(&ring.stream);
    assert_pending(write, &b->cx);
    assert_ready(flush, &c->cx, ASYNC_EBUSY);
    assert_ready(first, &a->cx, 0);
    assert_wakes(1, 1, 0);
    assert_ready(write, &b->cx, 0);
}

SPY_TEST(a_shutdown_flushes_and_ends_the_stream) {
    uint8_t byte;
    ring_new(NULL, "a");
    async_shutdown_t shutdown = async_shutdown(&ring.stream);
    assert_pending(shutdown, &a->cx);
    take_text("a");
    async_read_t read = read_some();
    assert_pending(read, &b->cx);
    assert_ready(shutdown, &a->cx, 0);
    assert_wakes(1, 1, 0);
    assert_ready(read, &b->cx, 0);
    assert_int_equal(read.out, 0);
    async_write_t write = async_write(&ring.stream, "b", 1);
    assert_ready(write, &a->cx, ASYNC_EPIPE);
    assert_int_equal(async_byte_ring_put(&ring, 0), ASYNC_EPIPE);
    assert_int_equal(async_byte_ring_take(&ring, &byte), ASYNC_ECLOSED);
}

SPY_TEST(a_close_fails_both_users_and_waits_for_them) {
    ring_new(NULL, "");
    async_read_t read = read_some();
    async_flush_t flush = async_flush(&ring.stream);
    async_close_t close = async_close(&ring);
    async_close_t again = async_close(&ring);
    assert_pending(read, &a->cx);
    put_text("x");
    assert_pending(flush, &b->cx);
    assert_pending(close, &c->cx);
    assert_ready(again, &c->cx, ASYNC_EBUSY);
    assert_ready(read, &a->cx, ASYNC_ECLOSED);
    assert_wakes(1, 1, 0);
    assert_ready(flush, &b->cx, ASYNC_ECLOSED);
    assert_wakes(1, 1, 1);
    assert_ready(close, &c->cx, 0);
    again = async_close(&ring);
    assert_ready(again, &c->cx, 0);
    assert_int_equal(async_byte_ring_put(&ring, 0), ASYNC_ECLOSED);
    assert_int_equal(async_byte_ring_overruns(&ring), 0);
}

SPY_TEST(a_close_waits_for_a_read_that_ran_out_of_budget) {
    ring_new(NULL, "x");
    async_read_t read = read_some();
    async_close_t close = async_close(&ring);
    a->cx.budget = 0;
    assert_pending(read, &a->cx);
    assert_pending(close, &b->cx);
    assert_dropped(read, &a->cx, ASYNC_ECANCELED);
    assert_int_equal(b->wakes, 1);
    assert_ready(close, &b->cx, 0);
}

SPY_TEST(the_close_of_an_output_sends_the_rest_unless_dropped) {
    uint8_t byte;
    ring_new(count_start, "ab");
    async_close_t close = async_close(&ring);
    assert_pending(close, &a->cx);
    take_text("ab");
    assert_wakes(1, 0, 0);
    assert_ready(close, &a->cx, 0);

    ring_new(count_start, "ab");
    close = async_close(&ring);
    assert_pending(close, &a->cx);
    assert_dropped(close, &a->cx, 0);
    assert_int_equal(async_byte_ring_take(&ring, &byte), ASYNC_ECLOSED);
}

static void never_sleep(int64_t timeout_ns) { (void)timeout_ns; }

SPY_TEST(an_outbox_sends_through_it_and_closes_it) {
    static const async_board_t board = {.sleep = never_sleep};
    static async_board_park_t park;
    static async_local_t local;
    static async_outbox_t outbox;
    ring_new(count_start, "");
    async_board_park_init(&park, &board);
    async_local_init(&local, &park.park);
    assert_int_equal(
        async_outbox_init(&outbox, &local.executor, &ring.stream, buffer, sizeof buffer), 0);
    async_write_all_t write = async_write_all(&outbox.stream, "0123456789", 10);
    assert_ready(write, &a->cx, 0);
    async_close_t close = async_close(&outbox);
    for (const char *const *part = (const char *[]){"01234567", "89", NULL}; *part; part++) {
        assert_int_equal(async_local_round(&local), 0);
        assert_pending(close, &a->cx);
        take_text(*part);
    }
    assert_int_equal(async_local_round(&local), 0);
    assert_ready(close, &a->cx, 0);
    assert_int_equal(async_byte_ring_put(&ring, 0), ASYNC_ECLOSED);
    assert_int_equal(async_local_close(&local, 0), 0);
}

SPY_TEST(a_ring_without_storage_is_closed) {
    assert_int_equal(async_byte_ring_init(&ring, NULL, 1, NULL), ASYNC_EINVAL);
    assert_int_equal(async_byte_ring_init(&ring, storage, 0, NULL), ASYNC_EINVAL);
    async_read_t read = read_some();
    assert_ready(read, &a->cx, ASYNC_ECLOSED);
    assert_int_equal(async_byte_ring_put(&ring, 0), ASYNC_ECLOSED);
}

/* The model: bytes are numbered as they go in, so two counts say what the ring holds. */
typedef struct {
    uint64_t seed;
    size_t size, in, out;
    uint32_t overruns;
    async_read_t read;
    async_write_t write;
    async_flush_t flush;
    uint8_t to_write[40];
    spy_t *reader, *writer;
} model_t;

static bool is_waiting(const async_future_t *future) {
    return future->ops && !async_future_is_done(future);
}

static size_t least(size_t x, size_t y) { return x < y ? x : y; }

static void model_read(model_t *m) {
    if (!is_waiting(&m->read.future))
        m->read = async_read(&ring.stream, buffer, 1 + test_random(&m->seed) % sizeof buffer);
    m->reader->wakes = 0;
    if (m->in == m->out) {
        assert_pending(m->read, &m->reader->cx);
        return;
    }
    assert_ready(m->read, &m->reader->cx, 0);
    assert_int_equal(m->read.out, least(m->read.size, m->in - m->out));
    for (size_t i = 0; i < m->read.out; i++)
        assert_int_equal((uint8_t)buffer[i], (uint8_t)m->out++);
}

static void model_write(model_t *m) {
    size_t room = m->size - (m->in - m->out);
    if (!is_waiting(&m->write.future))
        m->write =
            async_write(&ring.stream, m->to_write, 1 + test_random(&m->seed) % sizeof m->to_write);
    for (size_t i = 0; i < sizeof m->to_write; i++) m->to_write[i] = (uint8_t)(m->in + i);
    if (is_waiting(&m->flush.future)) {
        assert_ready(m->write, &m->writer->cx, ASYNC_EBUSY);
        return;
    }
    m->writer->wakes = starts = 0;
    if (room == 0) {
        assert_pending(m->write, &m->writer->cx);
        return;
    }
    assert_ready(m->write, &m->writer->cx, 0);
    assert_int_equal(m->write.out, least(m->write.first.size, room));
    assert_true(starts > 0);
    m->in += m->write.out;
}

static void model_flush(model_t *m) {
    if (is_waiting(&m->write.future)) return;
    if (!is_waiting(&m->flush.future)) m->flush = async_flush(&ring.stream);
    m->writer->wakes = 0;
    assert_int_equal(async_future_poll(&m->flush.future, &m->writer->cx),
                     m->in == m->out ? ASYNC_READY : ASYNC_PENDING);
}

static void model_put(model_t *m) {
    bool full = m->in - m->out == m->size;
    assert_int_equal(async_byte_ring_put(&ring, (uint8_t)m->in), full ? ASYNC_EFULL : 0);
    m->overruns += full;
    m->in += !full;
}

static void model_take(model_t *m) {
    uint8_t byte;
    assert_int_equal(async_byte_ring_take(&ring, &byte), m->in == m->out ? ASYNC_EEMPTY : 0);
    if (m->in != m->out) assert_int_equal(byte, (uint8_t)m->out++);
}

static void model_drop(model_t *m) {
    async_future_t *futures[] = {&m->read.future, &m->write.future, &m->flush.future};
    assert_int_equal(async_future_drop(futures[test_random(&m->seed) % 3], &m->reader->cx),
                     ASYNC_READY);
}

SPY_TEST(random_scripts_follow_the_model) {
    static void (*const steps[])(model_t *) = {model_read, model_write, model_flush, model_put,
                                               model_take, model_take,  model_drop};
    static uint8_t room[33];
    for (size_t size = 1; size <= sizeof room; size++) {
        model_t m = {.seed = size, .size = size, .reader = a, .writer = b};
        assert_int_equal(async_byte_ring_init(&ring, room + sizeof room - size, size, count_start),
                         0);
        for (int i = 0; i < 2000; i++) {
            steps[test_random(&m.seed) % COUNT_OF(steps)](&m);
            size_t length = m.in - m.out;
            if (is_waiting(&m.read.future) && length > 0) assert_int_equal(a->wakes, 1);
            if (is_waiting(&m.write.future) && length <= size / 2) assert_int_equal(b->wakes, 1);
            if (is_waiting(&m.flush.future) && length == 0) assert_int_equal(b->wakes, 1);
        }
        assert_int_equal(async_byte_ring_overruns(&ring), m.overruns);
        while (is_waiting(&m.read.future) || is_waiting(&m.write.future) ||
               is_waiting(&m.flush.future))
            model_drop(&m);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_static_ring_wakes_its_reader_once),
        cmocka_unit_test(a_reader_finds_lines_across_the_wrap),
        cmocka_unit_test(a_write_starts_the_handler_and_resumes_at_half),
        cmocka_unit_test(a_flush_waits_for_the_last_take),
        cmocka_unit_test(a_second_reader_or_writer_is_refused),
        cmocka_unit_test(a_shutdown_flushes_and_ends_the_stream),
        cmocka_unit_test(a_close_fails_both_users_and_waits_for_them),
        cmocka_unit_test(a_close_waits_for_a_read_that_ran_out_of_budget),
        cmocka_unit_test(the_close_of_an_output_sends_the_rest_unless_dropped),
        cmocka_unit_test(an_outbox_sends_through_it_and_closes_it),
        cmocka_unit_test(a_ring_without_storage_is_closed),
        cmocka_unit_test(random_scripts_follow_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
