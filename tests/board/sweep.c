/* SPDX-License-Identifier: MIT */
/* One interrupt, raised at each instruction in turn: from before a task is spawned, through its
 * locked sections, until the executor is asleep. There is no tick to cover for a lost wake. */
#include "instant.h"
#include "waits.h"
#include <libasync/ticks.h>

enum { WATCHDOG = 1000000 }; /* instructions */

static volatile bool fired;
static volatile uint8_t marks[MACHINE_MARKS];
static unsigned hits_after_marks[MACHINE_MARKS + 1];

static void count_marks(void) {
    unsigned count = 0;
    for (size_t i = 0; i < MACHINE_MARKS; i++) count += marks[i];
    hits_after_marks[count]++;
    fired = true;
}

TEST(the_sweep_stops_at_every_instruction) {
    for (uint32_t offset = 0; offset < 3 * MARGIN; offset++) {
        for (size_t i = 0; i < MACHINE_MARKS; i++) marks[i] = 0;
        fired = false;
        interrupt_at(offset, count_marks);
        machine_mark(marks);
        while (!fired) continue;
    }
    for (size_t count = 1; count < MACHINE_MARKS; count++)
        assert_int_equal(hits_after_marks[count], 1);
}

static const wait_kind_t *kind;
static async_local_t local;
static volatile bool asleep, fired_asleep, missed;

/* Rouses the executor only after counting that as a failure. */
static void watchdog(void) { missed = true; }

static void end_wait(void) {
    fired_asleep = asleep;
    kind->end();
    machine_interrupt_after(WATCHDOG, watchdog);
}

static void sleep_noted(int64_t timeout_ns) {
    asleep = true;
    machine_sleep(timeout_ns);
}

/* How many offsets lose the wake. It goes on well past the first that finds the executor asleep. */
static unsigned sweep(async_park_t *park) {
    unsigned misses = 0;
    unsigned in_sleep = 0;
    async_local_init(&local, park);
    for (uint32_t offset = 0; in_sleep < MARGIN; offset++) {
        wait_t wait;
        assert_true(offset < SWEEP);
        waits_reset();
        kind->prepare(&wait);
        asleep = missed = false;
        /* Uses up an unpark that the last run may have left. */
        async_park_unpark(park);
        assert_int_equal(async_park_wait(park, 1), 0);

        interrupt_at(offset, end_wait);
        int error = async_local_block_on(&local, &wait.future);
        machine_stop_timer();

        assert_int_equal(error, 0);
        assert_false(machine_is_masked());
        if (offset == 0) assert_false(asleep);
        misses += missed;
        in_sleep += fired_asleep;
    }
    return misses;
}

TEST(no_wake_is_missed_wherever_the_interrupt_lands) {
    static const async_board_t board = {.sleep = sleep_noted};
    static async_board_park_t park;
    async_board_park_init(&park, &board);
    for (kind = wait_kinds; kind < wait_kinds + COUNT_OF(wait_kinds); kind++)
        assert_int_equal(sweep(&park.park), 0);
}

static volatile bool naive_unparked;

static int64_t naive_now(async_park_t *park) {
    (void)park;
    return 0;
}

static int naive_park(async_park_t *park, int64_t timeout_ns) {
    (void)park;
    if (timeout_ns > 0 && !naive_unparked) sleep_noted(timeout_ns);
    naive_unparked = false;
    return 0;
}

static void naive_unpark(async_park_t *park) {
    (void)park;
    naive_unparked = true;
}

TEST(a_park_that_sleeps_unmasked_is_caught) {
    static const async_park_ops_t ops = {naive_now, naive_park, naive_unpark};
    static async_park_t park = {.ops = &ops};
    kind = wait_kinds;
    assert_in_range(sweep(&park), 1, MARGIN / 2);
}

static async_ticks_t ticks;
static volatile uint32_t counter;

static uint32_t read_counter(void) { return counter; }

static void wrap_counter(void) {
    counter = 1;
    (void)async_ticks_widen(&ticks, read_counter, 32);
    fired = true;
}

TEST(a_tick_count_is_never_torn) {
    const uint64_t before = UINT32_MAX;
    const uint64_t after = before + 2;
    unsigned befores = 0;
    for (uint32_t offset = 0; offset < 4 * MARGIN; offset++) {
        ticks = (async_ticks_t){0};
        counter = UINT32_MAX - 1;
        (void)async_ticks_widen(&ticks, read_counter, 32);
        counter = UINT32_MAX;
        fired = false;
        interrupt_at(offset, wrap_counter);
        uint64_t count = async_ticks_widen(&ticks, read_counter, 32);
        while (!fired) continue;
        assert_true(count == before || count == after);
        assert_int_equal(async_ticks_widen(&ticks, read_counter, 32), after);
        befores += count == before;
    }
    assert_in_range(befores, 1, 4 * MARGIN - 1);
}

static void note_interrupt(void) { fired = true; }

TEST(nested_sections_hold_an_interrupt_until_the_outermost_ends) {
    fired = false;
    uint32_t outer = async_critical_enter();
    uint32_t inner = async_critical_enter();
    machine_interrupt_now(note_interrupt);
    async_critical_exit(inner);
    machine_delay(MARGIN);
    bool fired_inside = fired;
    async_critical_exit(outer);
    machine_delay(MARGIN);
    assert_false(fired_inside);
    assert_true(fired);
}

TEST(calls_leave_the_mask_as_they_found_it) {
    for (size_t i = 0; i < 2 * COUNT_OF(wait_kinds); i++) {
        bool masked = i % 2;
        waits_reset();
        machine_set_masked(masked);
        wait_kinds[i / 2].end();
        bool masked_after = machine_is_masked();
        machine_set_masked(false);
        assert_int_equal(masked_after, masked);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sweep_stops_at_every_instruction),
        cmocka_unit_test(no_wake_is_missed_wherever_the_interrupt_lands),
        cmocka_unit_test(a_park_that_sleeps_unmasked_is_caught),
        cmocka_unit_test(a_tick_count_is_never_torn),
        cmocka_unit_test(nested_sections_hold_an_interrupt_until_the_outermost_ends),
        cmocka_unit_test(calls_leave_the_mask_as_they_found_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
