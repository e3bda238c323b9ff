/* SPDX-License-Identifier: MIT */
/* Widening a counter that wraps, and converting its ticks. */
#include "panic.h"
#include "test.h"
#include <libasync/time.h>

static async_ticks_t ticks;
static uint64_t truth;
static uint32_t mask;

static void start_counter(unsigned bits, uint64_t count) {
    ticks = (async_ticks_t){0};
    mask = UINT32_MAX >> (32 - bits);
    truth = count;
}

/* The bits above the counter's width are noise. */
static uint32_t read_counter(void) { return (uint32_t)truth | ~mask; }

TEST(counters_of_every_width_are_followed_across_wraps) {
    uint64_t seed = 1;
    for (unsigned bits = 1; bits <= 32; bits++) {
        start_counter(bits, UINT32_MAX >> (32 - bits));
        for (int i = 0; i < 100; i++) {
            assert_int_equal(async_ticks_widen(&ticks, read_counter, bits), truth);
            truth += i % 10 == 0 ? mask : test_random(&seed) & mask;
        }
    }
}

static int interrupts_left;

/* An interrupt handler reads the clock just after this reading, which is then stale. */
static uint32_t read_and_be_interrupted(void) {
    uint32_t reading = read_counter();
    if (interrupts_left > 0) {
        interrupts_left--;
        truth += 3;
        assert_int_equal(async_ticks_widen(&ticks, read_counter, 32), truth);
    }
    return reading;
}

TEST(a_reading_overtaken_by_an_interrupt_is_not_taken_for_a_wrap) {
    start_counter(32, UINT32_MAX - 1);
    assert_int_equal(async_ticks_widen(&ticks, read_counter, 32), truth);
    interrupts_left = 2;
    assert_int_equal(async_ticks_widen(&ticks, read_and_be_interrupted, 32), UINT32_MAX + 5ULL);
    assert_int_equal(async_ticks_widen(&ticks, read_counter, 32), UINT32_MAX + 5ULL);
}

enum { CRYSTAL_HZ = 32768 };

static int64_t crystal_now(void) {
    return async_ticks_to_ns(async_ticks_widen(&ticks, read_counter, 32), CRYSTAL_HZ);
}

static void crystal_sleep(int64_t timeout_ns) {
    truth += async_ticks_from_ns(timeout_ns, CRYSTAL_HZ, UINT32_MAX / 2);
}

/* The tick on which a sleep that starts just below the wrap ends, counted from its start. */
static uint64_t ticks_slept(int64_t duration_ns) {
    static const async_board_t board = {.now = crystal_now, .sleep = crystal_sleep};
    static async_board_park_t park;
    static async_timers_t timers;
    static async_local_t local;
    start_counter(32, UINT32_MAX - 5);
    async_board_park_init(&park, &board);
    async_timers_init(&timers, &park.park);
    async_local_init(&local, &timers.park);
    async_sleep_t sleep = async_sleep(duration_ns);
    assert_int_equal(async_local_block_on(&local, &sleep.future), 0);
    return truth - (UINT32_MAX - 5);
}

TEST(sleeps_across_wraps_are_neither_early_nor_lost) {
    assert_in_range(ticks_slept(ASYNC_MS(1)), 33, 34);
    uint64_t week = 7ULL * 24 * 3600; /* more than four wraps */
    assert_in_range(ticks_slept(ASYNC_SECONDS(week)), week * CRYSTAL_HZ, week * CRYSTAL_HZ + 1);
}

TEST(ticks_round_down_to_nanoseconds_and_saturate) {
    assert_int_equal(async_ticks_to_ns(1, CRYSTAL_HZ), 30517);
    assert_int_equal(async_ticks_to_ns(3, 16000000), 187);
    assert_int_equal(async_ticks_to_ns(7, 1000), ASYNC_MS(7));
    assert_int_equal(async_ticks_to_ns(1ULL << 45, CRYSTAL_HZ), ASYNC_SECONDS(1 << 30));
    assert_int_equal(async_ticks_to_ns(UINT64_MAX, UINT32_MAX), ASYNC_SECONDS(UINT32_MAX + 2ULL));
    assert_int_equal(async_ticks_to_ns(UINT64_MAX, 1000), INT64_MAX);
    assert_int_equal(async_ticks_to_ns(UINT64_MAX, CRYSTAL_HZ), INT64_MAX);
    assert_int_equal(async_ticks_to_ns(9223372037ULL * CRYSTAL_HZ - 1, CRYSTAL_HZ), INT64_MAX);
}

TEST(nanoseconds_round_up_to_the_fewest_ticks_that_cover_them) {
    static const uint32_t rates[] = {1, 1000, CRYSTAL_HZ, 48000000, 1000000000, UINT32_MAX};
    uint64_t seed = 2;
    for (size_t i = 0; i < 600; i++) {
        uint32_t hz = rates[i % COUNT_OF(rates)];
        int64_t ns = 1 + test_random(&seed) % 1000000000;
        uint32_t count = async_ticks_from_ns(ns, hz, UINT32_MAX);
        assert_true(async_ticks_to_ns(count, hz) >= ns);
        assert_true(async_ticks_to_ns(count - 1, hz) < ns);
    }
}

TEST(an_alarm_is_kept_within_its_reach) {
    assert_int_equal(async_ticks_from_ns(INT64_MIN, 1000, 50), 0);
    assert_int_equal(async_ticks_from_ns(0, 1000, 50), 0);
    assert_int_equal(async_ticks_from_ns(ASYNC_MS(49), 1000, 50), 49);
    assert_int_equal(async_ticks_from_ns(ASYNC_MS(50) + 1, 1000, 50), 50);
    assert_int_equal(async_ticks_from_ns(ASYNC_FOREVER, 1, UINT32_MAX), UINT32_MAX);
    assert_int_equal(async_ticks_from_ns(ASYNC_FOREVER, UINT32_MAX, UINT32_MAX), UINT32_MAX);
}

TEST(impossible_counters_panic) {
    assert_panics("1 to 32 bits", async_ticks_widen(&ticks, read_counter, 0));
    assert_panics("1 to 32 bits", async_ticks_widen(&ticks, read_counter, 33));
    assert_panics("at least 1 Hz", async_ticks_to_ns(1, 0));
    assert_panics("at least 1 Hz", async_ticks_from_ns(1, 0, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_of_every_width_are_followed_across_wraps),
        cmocka_unit_test(a_reading_overtaken_by_an_interrupt_is_not_taken_for_a_wrap),
        cmocka_unit_test(sleeps_across_wraps_are_neither_early_nor_lost),
        cmocka_unit_test(ticks_round_down_to_nanoseconds_and_saturate),
        cmocka_unit_test(nanoseconds_round_up_to_the_fewest_ticks_that_cover_them),
        cmocka_unit_test(an_alarm_is_kept_within_its_reach),
        cmocka_unit_test(impossible_counters_panic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
