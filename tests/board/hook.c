/* SPDX-License-Identifier: MIT */
/* A program with its own critical section, as under an RTOS. It also sees each locked section. */
#include "machine.h"
#include "waits.h"
#include <libasync/time.h>

enum { OWN_MARK = 0x5A00 };

static const wait_kind_t *kind;
static volatile unsigned depth, sections, raise_in_section, faults;
static uint32_t entered_at, longest;

static void end_wait(void) {
    faults += depth != 0;
    kind->end();
}

uint32_t async_critical_enter(void) {
    bool masked = machine_is_masked();
    machine_set_masked(true);
    uint32_t level = ++depth;
    if (++sections == raise_in_section) machine_interrupt_now(end_wait);
    if (level == 1) entered_at = machine_instructions();
    return level << 16 | OWN_MARK | masked;
}

void async_critical_exit(uint32_t saved) {
    uint32_t length = machine_instructions() - entered_at;
    if (depth == 1 && length > longest) longest = length;
    faults += (saved & ~1U) != (depth << 16 | OWN_MARK);
    depth--;
    machine_set_masked(saved & 1);
}

static bool slept;

static void sleep_noted(int64_t timeout_ns) {
    faults += depth != 0;
    slept = true;
    raise_in_section = 0;
    machine_interrupt_now(end_wait);
    machine_sleep(timeout_ns);
}

static async_local_t local;

static void start(void) {
    static const async_board_t board = {.sleep = sleep_noted};
    static async_board_park_t park;
    async_board_park_init(&park, &board);
    async_local_init(&local, &park.park);
    waits_reset();
    slept = false;
    sections = raise_in_section = 0;
}

TEST(an_interrupt_raised_in_each_locked_section_waits_for_its_end) {
    for (kind = wait_kinds; kind < wait_kinds + COUNT_OF(wait_kinds); kind++) {
        unsigned section = 0;
        do {
            wait_t wait;
            start();
            kind->prepare(&wait);
            raise_in_section = ++section;
            assert_int_equal(async_local_block_on(&local, &wait.future), 0);
            assert_int_equal(depth, 0);
            assert_int_equal(faults, 0);
        } while (!slept);
        /* At least the spawn, the wait and the executor's last look went through the hook. */
        assert_in_range(section, 4, 100);
    }
}

enum { MANY = 16 };

/* The longest section, from the call that ends a wait of `count` tasks until they have run. */
static uint32_t longest_section(size_t count) {
    static wait_t waits[MANY];
    static async_task_t tasks[MANY];
    start();
    for (size_t i = 0; i < count; i++) {
        kind->prepare(&waits[i]);
        tasks[i] = (async_task_t){0};
        assert_int_equal(async_spawn(&local.executor, &tasks[i], &waits[i].future), 0);
    }
    assert_int_equal(async_local_round(&local), 0);
    assert_false(async_local_has_ready(&local));
    longest = 0;
    kind->end();
    assert_int_equal(async_local_round(&local), 0);
    uint32_t result = longest;
    assert_int_equal(async_local_close(&local, 0), 0);
    return result;
}

TEST(only_waking_many_masks_for_longer_with_many_waiters) {
    if (machine_instructions() == 0) {
        print_message("this processor does not count instructions\n");
        skip();
    }
    for (kind = wait_kinds; kind < wait_kinds + COUNT_OF(wait_kinds); kind++) {
        unsigned one = longest_section(1);
        unsigned many = longest_section(MANY);
        print_message("%s: %u instructions with 1 waiter, %u with %d\n", kind->name, one, many,
                      MANY);
        assert_in_range(many, one / 2, kind->end == cancel ? MANY * one : 2 * one);
    }
}

static uint32_t counter;

static uint32_t read_counter(void) { return counter; }
static void set_alarm(uint32_t count) { (void)count; }

/* The longest section while `count` timers are armed, each later than the last, and then fire. */
static uint32_t longest_timer_section(int count) {
    static const async_tick_source_t source = {read_counter, set_alarm, NULL, 32768, 24, 1};
    static async_tick_park_t ticks = ASYNC_TICK_PARK_INIT(ticks, &source);
    static async_sleep_t sleeps[MANY];
    async_context_t cx = async_context_noop();
    cx.timers = &ticks.timers;
    longest = raise_in_section = 0;
    for (int i = 0; i < count; i++) {
        sleeps[i] = async_sleep(ASYNC_MS(i + 1));
        assert_pending(sleeps[i], &cx);
    }
    for (int i = 0; i < count; i++) {
        counter += 35;
        async_tick_park_on_alarm(&ticks);
        assert_ready(sleeps[i], &cx, 0);
    }
    return longest;
}

TEST(many_timers_mask_for_little_longer_than_one) {
    if (machine_instructions() == 0) {
        print_message("this processor does not count instructions\n");
        skip();
    }
    unsigned one = longest_timer_section(1);
    unsigned many = longest_timer_section(MANY);
    print_message("a tick park: %u instructions with 1 timer, %u with %d\n", one, many, MANY);
    assert_in_range(many, one / 2, 2 * one);
}

static unsigned marks;

static async_waker_t mark_in_section(uintptr_t tag) {
    (void)tag;
    assert_int_not_equal(depth, 0);
    marks++;
    return async_waker_noop();
}

/* The local executor's mark relies on it. */
TEST(a_mark_runs_in_the_section_where_no_lock_is_held_too) {
    static const async_wake_target_t target = {.mark = mark_in_section};
    static async_timers_t timers;
    async_context_t cx = async_context(async_waker(&target, 0));
    start();
    async_waker_wake_by_ref(cx.waker);
    async_waker_wake(cx.waker);

    async_timers_init(&timers, NULL);
    cx.timers = &timers;
    async_sleep_t sleep = async_sleep(1);
    assert_int_equal(async_future_poll(&sleep.future, &cx), ASYNC_PENDING);
    assert_int_equal(async_timers_advance(&timers, 1), 1);
    assert_int_equal(async_future_poll(&sleep.future, &cx), ASYNC_READY);
    assert_int_equal(marks, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupt_raised_in_each_locked_section_waits_for_its_end),
        cmocka_unit_test(a_mark_runs_in_the_section_where_no_lock_is_held_too),
        cmocka_unit_test(only_waking_many_masks_for_longer_with_many_waiters),
        cmocka_unit_test(many_timers_mask_for_little_longer_than_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
