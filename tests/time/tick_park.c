/* SPDX-License-Identifier: MIT */
/* The tick park, over a counter that the test moves, and whose alarm rings only on a match. */
#include "panic.h"
#include "test.h"
#include <libasync/time.h>

static async_tick_source_t source;
static async_tick_park_t ticks;

static struct {
    uint64_t count;    /* as if it never wrapped */
    uint64_t rings_at; /* likewise */
    uint64_t seed;
    uint32_t mask;
    uint32_t slowness; /* the most ticks that pass in one access */
    bool pending;
    unsigned reads, writes, rings, sleeps;
} chip;

static uint32_t below(uint64_t limit) { return (uint32_t)(test_random(&chip.seed) % limit); }

static void pass(uint64_t count) {
    chip.count += count;
    for (; chip.rings_at <= chip.count; chip.rings_at += (uint64_t)chip.mask + 1)
        chip.pending = true;
}

static uint32_t read_counter(void) {
    chip.reads++;
    pass(below(chip.slowness + 1));
    return (uint32_t)chip.count | ~chip.mask;
}

/* One that is too near is missed until the next wrap. */
static void set_alarm(uint32_t count) {
    assert_true(count <= chip.mask);
    chip.writes++;
    pass(below(chip.slowness + 1));
    uint64_t ahead = (count - (uint32_t)chip.count) & chip.mask;
    if (ahead == 0 || ahead < source.lead) ahead += (uint64_t)chip.mask + 1;
    chip.rings_at = chip.count + ahead;
    chip.pending = false;
}

static void sleep_until_alarm(void) {
    chip.sleeps++;
    if (!chip.pending) pass(chip.rings_at - chip.count);
}

static void take_interrupts(void) {
    while (chip.pending) {
        chip.pending = false;
        chip.rings++;
        async_tick_park_on_alarm(&ticks);
    }
}

/* Lets time pass with interrupts enabled. */
static void run_until(uint64_t count) {
    for (take_interrupts(); chip.count < count; take_interrupts())
        pass((chip.rings_at < count ? chip.rings_at : count) - chip.count);
}

static void start(uint32_t hz, uint8_t bits, uint8_t lead, uint32_t slowness) {
    source = (async_tick_source_t){read_counter, set_alarm, sleep_until_alarm, hz, bits, lead};
    chip.mask = UINT32_MAX >> (32 - bits);
    chip.count = chip.mask - 20;
    chip.rings_at = UINT64_MAX;
    chip.seed = hz + bits;
    chip.slowness = slowness;
    chip.pending = false;
    async_tick_park_init(&ticks, &source);
    (void)async_park_now(&ticks.park);
    chip.reads = chip.writes = chip.rings = chip.sleeps = 0;
}

static int64_t ns_at(uint64_t count) { return async_ticks_to_ns(count, source.hz); }

static async_context_t *watch(spy_t *spy) {
    spy_init(spy);
    spy->cx.timers = ticks.park.timers;
    return &spy->cx;
}

static const uint32_t rates[] = {1000, 32768, 1000000, 14745600, 48000000, 125000000, 999999999};
static const uint8_t widths[] = {16, 24, 32};

TEST(the_clock_follows_the_counter_without_drift) {
    for (size_t i = 0; i < COUNT_OF(rates) * COUNT_OF(widths); i++) {
        start(rates[i / COUNT_OF(widths)], widths[i % COUNT_OF(widths)], 0, 0);
        int64_t before_ns = 0;
        for (int step = 0; step < MANY(20000, 3000); step++) {
            run_until(chip.count + below(step % 2 ? 3 : chip.mask / 8));
            int64_t now_ns = async_timers_now(&ticks.timers);
            assert_in_range(ns_at(chip.count) - now_ns, 0, 2);
            assert_true(now_ns >= before_ns);
            before_ns = now_ns;
        }
    }
}

TEST(the_clock_is_right_after_ten_years_in_which_nobody_read_it) {
    const int64_t seconds = INT64_C(10) * 365 * 24 * 3600;
    start(32768, 32, 0, 0);
    run_until((uint64_t)seconds * 32768);
    assert_true(async_park_now(&ticks.park) == ASYNC_SECONDS(seconds));
    assert_in_range(chip.rings, 1, 2 * (chip.count >> 32));
}

typedef struct {
    spy_t spy;
    async_sleep_t sleep;
    int64_t due_ns; /* in real time */
    bool waiting;
} sleeper_t;

/* Now and then longer than a wrap, or shorter than it takes to set the alarm. */
static int64_t random_duration_ns(void) {
    uint64_t most = below(8) == 0 ? 2 * (uint64_t)chip.mask : below(2) ? 300 : 4;
    return ns_at(below(most)) + below((uint64_t)ns_at(1) + 1) + 1;
}

/* A duration may have begun at the very end of its tick. */
static void give_time(sleeper_t *self) {
    int64_t duration_ns = random_duration_ns();
    self->due_ns = ns_at(chip.count + 1) + duration_ns;
    if (below(2))
        async_sleep_reset(&self->sleep, duration_ns);
    else
        async_sleep_reset_until(&self->sleep, self->due_ns);
}

static void poll_sleeper(sleeper_t *self) {
    self->spy.cx.budget = 1;
    self->spy.wakes = 0;
    self->waiting = async_future_poll(&self->sleep.future, &self->spy.cx) == ASYNC_PENDING;
    assert_int_equal(self->spy.clones, self->waiting);
    if (!self->waiting) assert_true(ns_at(chip.count) >= self->due_ns);
}

static void run_script(void) {
    static sleeper_t sleepers[6];
    int64_t slack_ns = ns_at(2 + source.lead + 24 * chip.slowness);
    unsigned fired = 0;
    for (size_t i = 0; i < COUNT_OF(sleepers); i++) {
        sleepers[i] = (sleeper_t){0};
        watch(&sleepers[i].spy);
    }
    for (int step = 0; step < MANY(5000, 600); step++) {
        sleeper_t *one = &sleepers[below(COUNT_OF(sleepers))];
        uint32_t choice = below(4);
        if (!one->waiting) {
            give_time(one);
            poll_sleeper(one);
        } else if (choice == 0) {
            give_time(one);
        } else if (choice == 1) {
            assert_dropped(one->sleep, &one->spy.cx, ASYNC_ECANCELED);
            one->waiting = false;
        } else if (choice == 2) {
            poll_sleeper(one);
        }
        run_until(chip.count + below(below(16) ? 40 : chip.mask));
        size_t waiting = 0;
        for (one = sleepers; one < sleepers + COUNT_OF(sleepers); one++) {
            if (one->waiting && one->spy.wakes > 0) {
                poll_sleeper(one);
                assert_false(one->waiting);
                fired++;
            }
            if (one->waiting) assert_true(ns_at(chip.count) <= one->due_ns + slack_ns);
            assert_int_equal(one->spy.clones, one->waiting);
            waiting += one->waiting;
        }
        assert_int_equal(async_timers_count(&ticks.timers), waiting);
    }
    assert_true(fired > 50);
}

TEST(no_timer_is_early_late_or_lost) {
    static const uint32_t slownesses[] = {0, 1, 20};
    for (size_t i = 0; i < COUNT_OF(rates) * COUNT_OF(widths); i++) {
        for (size_t j = 0; j < COUNT_OF(slownesses); j++) {
            start(rates[i / COUNT_OF(widths)], widths[i % COUNT_OF(widths)], (uint8_t)below(4),
                  slownesses[j]);
            run_script();
        }
    }
}

TEST(a_deadline_takes_one_alarm_on_the_first_tick_that_reaches_it) {
    spy_t spy;
    for (size_t i = 0; i < 3; i++) {
        start(rates[i], 32, 0, 0);
        async_context_t *cx = watch(&spy);
        for (int step = 0; step < 200; step++) {
            uint64_t due = chip.count + 1 + below(step % 2 ? 100 : INT32_MAX - 1);
            async_sleep_t sleep = async_sleep_until(step % 4 < 3 ? ns_at(due) : ns_at(due - 1) + 1);
            assert_pending(sleep, cx);
            assert_true(chip.rings_at == due);
            run_until(due);
            assert_true(async_sleep_is_elapsed(&sleep));
            assert_ready(sleep, cx, 0);
        }
        assert_int_equal(chip.rings, 200);
    }
}

TEST(a_timeout_for_each_byte_reads_once_and_leaves_the_alarm_alone) {
    spy_t spy;
    start(48000000, 32, 0, 0);
    async_context_t *cx = watch(&spy);
    for (int byte = 0; byte <= 100; byte++) {
        async_sleep_t sleep = async_sleep(ASYNC_MS(100));
        assert_pending(sleep, cx);
        pass(4800);
        async_park_unpark(&ticks.park);
        assert_int_equal(async_park_wait(&ticks.park, ASYNC_FOREVER), 0);
        assert_dropped(sleep, cx, ASYNC_ECANCELED);
        if (byte == 0) chip.reads = chip.writes = 0;
    }
    assert_int_equal(chip.reads, 100);
    assert_int_equal(chip.writes + chip.sleeps, 0);
    run_until(chip.count + 48000000);
    assert_int_equal(chip.rings, 1);
    assert_int_equal(spy.wakes + spy.clones, 0);
}

TEST(either_park_keeps_its_limit_and_remembers_an_unpark) {
    async_park_t *parks[] = {&ticks.park, &ticks.timers.park};
    for (size_t i = 0; i < COUNT_OF(parks); i++) {
        start(1000000, 24, 0, 0);
        int64_t from_ns = async_park_now(parks[i]);
        assert_int_equal(async_park_wait(parks[i], 0), 0);
        async_park_unpark(parks[i]);
        assert_int_equal(async_park_wait(parks[i], ASYNC_MS(5)), 0);
        assert_int_equal(chip.sleeps, 0);
        assert_int_equal(async_park_wait(parks[i], ASYNC_MS(3)), 0);
        assert_in_range(async_park_now(parks[i]) - from_ns, ASYNC_US(3000), ASYNC_US(3001));
        assert_int_equal(async_timers_count(&ticks.timers), 0);
    }
}

TEST(times_that_have_passed_or_never_come) {
    spy_t spy;
    start(32768, 16, 2, 0);
    async_context_t *cx = watch(&spy);
    async_sleep_t past = async_sleep_until(1), none = async_sleep(0);
    async_sleep_t endless = async_sleep(ASYNC_FOREVER - 1);
    assert_ready(past, cx, 0);
    assert_ready(none, cx, 0);
    assert_pending(endless, cx);
    assert_true(async_timers_next_deadline(&ticks.timers) == ASYNC_FOREVER);
    run_until(chip.count + 1000000);
    assert_pending(endless, cx);

    async_sleep_reset(&endless, ASYNC_SECONDS(1));
    assert_int_equal(async_timers_advance(&ticks.timers, ASYNC_FOREVER), 0);
    assert_in_range(async_timers_park_timeout(&ticks.timers), ASYNC_MS(1000), ASYNC_MS(1001));
    async_sleep_reset(&endless, -1);
    run_until(chip.count + 2);
    assert_int_equal(spy.wakes, 1);
    assert_ready(endless, cx, 0);
    assert_int_equal(spy.clones, 0);
}

TEST(a_timeout_ends_with_its_child_its_limit_or_a_drop) {
    static const struct {
        int64_t limit_ns;
        uint32_t ticks;
        int error;
    } cases[] = {{ASYNC_MS(9), 5001, 0},
                 {ASYNC_MS(3), 3001, ASYNC_ETIMEDOUT},
                 {ASYNC_MS(3), 3000, ASYNC_ECANCELED},
                 {ASYNC_FOREVER, 5001, 0},
                 {0, 0, ASYNC_ETIMEDOUT}};
    spy_t spy;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start(1000000, 16, 0, 0);
        async_context_t *cx = watch(&spy);
        async_sleep_t child = async_sleep(ASYNC_MS(5));
        async_timeout_t timeout = async_timeout(cases[i].limit_ns, &child.future);
        if (cases[i].ticks > 0) {
            assert_pending(timeout, cx);
            run_until(chip.count + cases[i].ticks - 1);
            assert_pending(timeout, cx);
            run_until(chip.count + 1);
            assert_int_equal(spy.wakes, cases[i].error != ASYNC_ECANCELED);
        }
        if (cases[i].error == ASYNC_ECANCELED)
            assert_dropped(timeout, cx, ASYNC_ECANCELED);
        else
            assert_ready(timeout, cx, cases[i].error);
        assert_int_equal(async_timers_count(&ticks.timers), 0);
        assert_int_equal(spy.clones, 0);
    }
}

TEST(an_interval_keeps_a_period_that_is_no_whole_number_of_ticks) {
    spy_t spy;
    start(32768, 16, 2, 0);
    async_context_t *cx = watch(&spy);
    async_interval_t interval = async_interval(ASYNC_MS(1), ASYNC_MISSED_SKIP);
    int64_t from_ns = ns_at(chip.count);
    int64_t number = 1;
    for (int step = 0; step < 3000; step++) {
        async_interval_tick_t tick = async_interval_tick(&interval);
        assert_pending(tick, cx);
        for (spy.wakes = 0; spy.wakes == 0;) run_until(chip.rings_at);
        assert_in_range(ns_at(chip.count) - from_ns - ASYNC_MS(number), 0, ns_at(2));
        if (step % 10 == 0) run_until(chip.count + below(100000));
        assert_ready(tick, cx, 0);
        assert_int_equal(tick.out, number);
        number = (ns_at(chip.count) - from_ns) / ASYNC_MS(1) + 1;
    }
}

TEST(a_source_out_of_range_panics) {
    static const async_tick_source_t bad[] = {{.hz = 0, .bits = 32},
                                              {.hz = 1000000000, .bits = 32},
                                              {.hz = 1, .bits = 7},
                                              {.hz = 1, .bits = 33},
                                              {.hz = 1, .bits = 8, .lead = 64}};
    for (volatile size_t i = 0; i < COUNT_OF(bad); i++) {
        async_tick_park_init(&ticks, &bad[i]);
        assert_panics("out of range", async_park_now(&ticks.park));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clock_follows_the_counter_without_drift),
        cmocka_unit_test(the_clock_is_right_after_ten_years_in_which_nobody_read_it),
        cmocka_unit_test(no_timer_is_early_late_or_lost),
        cmocka_unit_test(a_deadline_takes_one_alarm_on_the_first_tick_that_reaches_it),
        cmocka_unit_test(a_timeout_for_each_byte_reads_once_and_leaves_the_alarm_alone),
        cmocka_unit_test(either_park_keeps_its_limit_and_remembers_an_unpark),
        cmocka_unit_test(times_that_have_passed_or_never_come),
        cmocka_unit_test(a_timeout_ends_with_its_child_its_limit_or_a_drop),
        cmocka_unit_test(an_interval_keeps_a_period_that_is_no_whole_number_of_ticks),
        cmocka_unit_test(a_source_out_of_range_panics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
