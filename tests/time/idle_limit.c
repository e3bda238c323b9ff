/* SPDX-License-Identifier: MIT */
#include "fixture.h"

enum { IDLE = 1600, TICK = IDLE / 16 };

/* A stream that moves as many bytes as the test has allowed, one at a time. */
static struct {
    async_stream_t stream;
    size_t allowed;
    int64_t computes_ns; /* after each byte */
    bool ended, late;    /* `late`: a dropped write succeeds */
} wire;

static async_poll_t move_byte(size_t *out) {
    if (!wire.allowed) return wire.ended ? ASYNC_READY : ASYNC_PENDING;
    wire.allowed--;
    *out = 1;
    async_virtual_clock_advance(&virtual_clock, wire.computes_ns);
    return ASYNC_READY;
}

static async_poll_t wire_read(async_read_t *read, async_context_t *cx) {
    (void)cx;
    return move_byte(&read->out);
}

static async_poll_t wire_write(async_write_t *write, async_context_t *cx) {
    (void)cx;
    return move_byte(&write->out);
}

static async_poll_t wire_drop_write(async_write_t *write, async_context_t *cx) {
    (void)cx;
    write->out = wire.late;
    return async_future_finish(&write->future, wire.late ? 0 : ASYNC_ECANCELED);
}

static char bytes[4000];
static async_read_exact_t reading;

static async_context_t *start_wire(void) {
    static const async_stream_ops_t ops = {
        .read = wire_read, .write = wire_write, .drop_write = wire_drop_write};
    wire.stream.ops = &ops;
    wire.allowed = 0;
    wire.computes_ns = 0;
    wire.ended = wire.late = false;
    reading = async_read_exact(&wire.stream, bytes, sizeof bytes);
    return start();
}

#define move_a_byte(slot, cx) \
    (wire.allowed = 1, assert_int_equal(async_future_poll(&(slot).future, cx), ASYNC_PENDING))

/* Polls at each deadline up to `end_ns`, and returns whether the future has ended. */
static bool run_until(async_future_t *future, async_context_t *cx, int64_t end_ns) {
    for (int64_t next_ns; (next_ns = async_timers_next_deadline(&timers)) <= end_ns;) {
        int64_t now_ns = async_timers_now(&timers);
        pass(next_ns > now_ns ? next_ns - now_ns : 0);
        if (async_future_poll(future, cx) == ASYNC_READY) return true;
    }
    pass(end_ns - async_timers_now(&timers));
    return false;
}

/* It must time out between `idle_ns` after `last_ns` and `slack_ns` later. */
static void expect_end(async_idle_limit_t *limit, async_context_t *cx, int64_t last_ns,
                       int64_t idle_ns, int64_t slack_ns) {
    assert_true(run_until(&limit->future, cx, last_ns + idle_ns + slack_ns));
    assert_true(async_timers_now(&timers) >= last_ns + idle_ns);
    assert_int_equal(limit->error, ASYNC_ETIMEDOUT);
    assert_nothing_left();
}

TEST(silence_is_counted_from_the_first_poll) {
    async_context_t *cx = start_wire();
    async_idle_limit_t limit = async_idle_limit(IDLE, &reading.future);
    pass(5000);
    assert_pending(limit, cx);
    assert_null(cx->locals_);
    expect_end(&limit, cx, 5000, IDLE, 0);
    assert_int_equal(reading.error, ASYNC_ECANCELED);
}

TEST(random_traffic_ends_neither_early_nor_over_a_tick_late) {
    static const int64_t limits[] = {1, 2, 15, 16, 17, 1000, IDLE};
    uint32_t seed = 1;
    for (unsigned run = 0; run < 280; run++) {
        int64_t idle_ns = limits[run % COUNT_OF(limits)];
        async_context_t *cx = start_wire();
#if ASYNC_HOSTED
        if (run % 4 == 2) async_timers_share(&timers);
        if (run % 4 == 3) async_timers_batch_clock_reads(&timers);
#endif
        async_write_all_t writing = async_write_all(&wire.stream, bytes, sizeof bytes);
        async_idle_limit_t limit =
            async_idle_limit(idle_ns, run % 3 ? &reading.future : &writing.future);
        assert_pending(limit, cx);
        int64_t last_ns = 0;
        for (unsigned i = 0; i < run % 41; i++) {
            seed = seed * 1664525 + 1013904223;
            last_ns += (int64_t)((seed >> 8) % (uint32_t)idle_ns) >> (seed >> 29);
            assert_false(run_until(&limit.future, cx, last_ns));
            move_a_byte(limit, cx);
        }
        expect_end(&limit, cx, last_ns, idle_ns, (idle_ns + 15) / 16);
    }
}

TEST(a_long_computation_does_not_use_the_limit_up) {
    for (int earlier = 0; earlier < 4; earlier++) { /* one for each state */
        async_context_t *cx = start_wire();
        async_idle_limit_t limit = async_idle_limit(IDLE, &reading.future);
        for (int i = 0; i < earlier; i++) move_a_byte(limit, cx);
        wire.computes_ns = INT64_C(10) * IDLE;
        move_a_byte(limit, cx);
        expect_end(&limit, cx, INT64_C(10) * IDLE, IDLE, TICK);
    }
}

TEST(a_byte_wins_a_tie) {
    async_context_t *cx = start_wire();
    async_idle_limit_t limit = async_idle_limit(IDLE, &reading.future);
    assert_pending(limit, cx);
    pass(IDLE);
    move_a_byte(limit, cx);
    expect_end(&limit, cx, IDLE, IDLE, 0);
}

TEST(bytes_count_for_each_nested_limit) {
    for (int outer_is_shorter = 0; outer_is_shorter < 2; outer_is_shorter++) {
        async_context_t *cx = start_wire();
        async_idle_limit_t inner =
            async_idle_limit(outer_is_shorter ? INT64_C(1000) * IDLE : IDLE, &reading.future);
        async_bind_t between = async_bind(&wire, &wire, &inner.future);
        async_idle_limit_t outer =
            async_idle_limit(outer_is_shorter ? IDLE : INT64_C(1000) * IDLE, &between.future);
        for (int64_t now_ns = 0; now_ns <= INT64_C(5) * IDLE; now_ns += TICK / 4) {
            assert_false(run_until(&outer.future, cx, now_ns));
            move_a_byte(outer, cx);
        }
        expect_end(&outer, cx, INT64_C(5) * IDLE, IDLE, TICK);
        assert_int_equal(inner.error, outer_is_shorter ? ASYNC_ECANCELED : ASYNC_ETIMEDOUT);
    }
}

TEST(a_siblings_bytes_and_the_end_of_a_stream_do_not_count) {
    async_context_t *cx = start_wire();
    async_sleep_t child = async_sleep(ASYNC_FOREVER);
    async_idle_limit_t limit = async_idle_limit(IDLE, &child.future);
    assert_pending(limit, cx);
    pass(IDLE - 1);
    move_a_byte(reading, cx);
    expect_end(&limit, cx, 0, IDLE, 0);

    cx = start_wire();
    child = async_sleep(ASYNC_FOREVER);
    async_read_t read = async_read(&wire.stream, bytes, 1);
    async_future_t *both[] = {&read.future, &child.future};
    async_join_t join = async_join(async_futures_pointers(both, 2), ASYNC_JOIN_ALL);
    limit = async_idle_limit(IDLE, &join.future);
    assert_pending(limit, cx);
    pass(IDLE - 1);
    wire.ended = true;
    assert_pending(limit, cx);
    assert_true(async_succeeded(&read));
    expect_end(&limit, cx, 0, IDLE, 0);
}

TEST(a_touch_counts_with_no_poll) {
    async_context_t *cx = start_wire();
    async_idle_limit_t limit = async_idle_limit(IDLE, &reading.future);
    assert_pending(limit, cx);
    pass(1);
    async_idle_limit_touch(&limit);
    expect_end(&limit, cx, 1, IDLE, IDLE);
    async_idle_limit_touch(&limit);
    assert_int_equal(limit.error, ASYNC_ETIMEDOUT);
}

TEST(the_latest_waker_is_woken_while_busy) {
    async_context_t *cx = start_wire();
    spy_t other;
    spy_init(&other);
    other.cx.timers = &timers;
    async_idle_limit_t limit = async_idle_limit(IDLE, &reading.future);
    for (int i = 0; i < 4; i++) move_a_byte(limit, cx);
    move_a_byte(limit, &other.cx);
    pass(TICK);
    assert_int_equal(spy.wakes, 0);
    assert_int_equal(other.wakes, 1);
    wire.allowed = sizeof bytes;
    assert_ready(limit, cx, 0);
    assert_int_equal(other.clones, 0);
    assert_nothing_left();
}

TEST(forever_arms_no_timer_and_zero_allows_no_wait) {
    async_context_t *cx = start_wire();
    async_idle_limit_t limit = async_idle_limit(ASYNC_FOREVER, &reading.future);
    for (int i = 0; i < 4; i++) {
        move_a_byte(limit, cx);
        assert_int_equal(async_timers_count(&timers), 0);
        pass(ASYNC_FOREVER / 8);
    }
    wire.allowed = sizeof bytes;
    assert_ready(limit, cx, 0);
    assert_nothing_left();
    for (int64_t idle_ns = -1; idle_ns <= 0; idle_ns++) {
        cx = start_wire();
        wire.allowed = 1;
        limit = async_idle_limit(idle_ns, &reading.future);
        assert_ready(limit, cx, ASYNC_ETIMEDOUT);
    }
}

TEST(only_a_child_that_waits_needs_a_queue) {
    start_wire();
    async_context_t cx = async_context_noop();
    async_ready_t ready = async_ready(ASYNC_EPIPE);
    async_idle_limit_t limit = async_idle_limit(IDLE, &ready.future);
    assert_ready(limit, &cx, ASYNC_EPIPE);
    limit = async_idle_limit(IDLE, &reading.future);
    assert_ready(limit, &cx, ASYNC_ENOTIMERS);
}

TEST(a_late_success_is_reported_and_counts_further_up) {
    async_context_t *cx = start_wire();
    wire.late = true;
    async_write_t write = async_write(&wire.stream, "x", 1);
    async_idle_limit_t inner = async_idle_limit(IDLE / 2, &write.future);
    async_future_t *both[] = {&inner.future, &reading.future};
    async_join_t join = async_join(async_futures_pointers(both, 2), ASYNC_JOIN_ALL);
    async_idle_limit_t outer = async_idle_limit(IDLE, &join.future);
    assert_pending(outer, cx);
    expect_end(&outer, cx, IDLE / 2, IDLE, TICK);
    assert_int_equal(inner.error, 0);
    assert_int_equal(write.out, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(silence_is_counted_from_the_first_poll),
        cmocka_unit_test(random_traffic_ends_neither_early_nor_over_a_tick_late),
        cmocka_unit_test(a_long_computation_does_not_use_the_limit_up),
        cmocka_unit_test(a_byte_wins_a_tie),
        cmocka_unit_test(bytes_count_for_each_nested_limit),
        cmocka_unit_test(a_siblings_bytes_and_the_end_of_a_stream_do_not_count),
        cmocka_unit_test(a_touch_counts_with_no_poll),
        cmocka_unit_test(the_latest_waker_is_woken_while_busy),
        cmocka_unit_test(forever_arms_no_timer_and_zero_allows_no_wait),
        cmocka_unit_test(only_a_child_that_waits_needs_a_queue),
        cmocka_unit_test(a_late_success_is_reported_and_counts_further_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
