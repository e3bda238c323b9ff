/* SPDX-License-Identifier: MIT */
/* A long handler, raised at each instruction in turn from before a sleep is armed until the
 * processor is idle. The interrupts are real. The counter is a variable, which only that handler
 * and idling move, so the time at which the sleep must end is known to the tick. */
#include "machine.h"
#include "test.h"
#include <libasync/time.h>

/* In instructions. A sweep is longer than the way to the sleep, even without optimisation. */
enum { SWEEP = 6000, MARGIN = 200 };

/* In ticks of a microsecond. */
enum { HZ = 1000000, SLEEP = 10000, SHORT_HANDLER = 5000, LONG_HANDLER = 15000 };

static volatile uint32_t counter, alarm_at, handler_ticks;
static volatile bool handled, asleep, handled_asleep;

static uint32_t read_counter(void) { return counter; }

static void set_alarm(uint32_t count) { alarm_at = count; }

static int64_t now(void) { return async_ticks_to_ns(counter, HZ); }

/* Idling takes no time while the swept interrupt is still to come. Returns whether it was. */
static bool await_handler(void) {
    asleep = true;
    if (!handled) machine_sleep(0);
    return !handled;
}

static void sleep_for(int64_t timeout_ns) {
    if (!await_handler()) counter += async_ticks_from_ns(timeout_ns, HZ, INT32_MAX);
}

static void sleep_until_alarm(void);

static const async_tick_source_t source = {read_counter, set_alarm, sleep_until_alarm, HZ, 32, 0};
static async_tick_park_t ticks = ASYNC_TICK_PARK_INIT(ticks, &source);

static void alarm_handler(void) { async_tick_park_on_alarm(&ticks); }

static void sleep_until_alarm(void) {
    if (await_handler()) return;
    counter = alarm_at;
    machine_interrupt_now(alarm_handler);
}

static void long_handler(void) {
    bool rings = alarm_at - counter - 1 < handler_ticks;
    counter += handler_ticks;
    handled_asleep = asleep;
    handled = true;
    if (rings) machine_interrupt_now(alarm_handler);
}

/* How many offsets end the sleep later than both its deadline and the handler. */
static unsigned sweep(async_park_t *park, uint32_t length) {
    async_local_t local;
    unsigned late = 0;
    counter = 0;
    handler_ticks = length;
    async_tick_park_init(&ticks, &source);
    alarm_handler();
    async_local_init(&local, park);
    for (uint32_t offset = 0, in_sleep = 0; in_sleep < MARGIN; offset++) {
        assert_true(offset < SWEEP);
        uint32_t start = counter;
        async_sleep_t sleep = async_sleep_until(async_ticks_to_ns(start + SLEEP, HZ));
        asleep = handled = false;
        /* Uses up an unpark that the last run may have left. */
        async_park_unpark(park);
        assert_int_equal(async_park_wait(park, ASYNC_FOREVER), 0);

        machine_interrupt_after(SWEEP - MARGIN, long_handler);
        machine_delay(SWEEP - offset);
        assert_int_equal(async_local_block_on(&local, &sleep.future), 0);

        assert_false(machine_is_masked());
        if (offset == 0) assert_false(handled_asleep);
        assert_true(counter - start >= SLEEP);
        late += counter - start > (length > SLEEP ? length : SLEEP);
        in_sleep += handled_asleep;
    }
    return late;
}

static const async_board_t board = {now, sleep_for};
static async_board_park_t board_park = ASYNC_BOARD_PARK_INIT(&board);
static async_timers_t timers;

static unsigned sweep_queue_over(async_park_t *inner, uint32_t length) {
    async_timers_init(&timers, inner);
    return sweep(&timers.park, length);
}

TEST(no_timer_is_late_on_the_board_park) {
    assert_int_equal(sweep_queue_over(&board_park.park, SHORT_HANDLER), 0);
    assert_int_equal(sweep_queue_over(&board_park.park, LONG_HANDLER), 0);
}

TEST(no_timer_is_late_on_the_tick_park) {
    assert_int_equal(sweep(&ticks.park, SHORT_HANDLER), 0);
    assert_int_equal(sweep(&ticks.park, LONG_HANDLER), 0);
}

static void forward_unpark(async_park_t *park) { async__board_park_ops.unpark(park); }

/* With another `unpark`, the queue does not know the park for a board's. */
TEST(a_timeout_that_is_worked_out_unmasked_is_caught) {
    async_park_ops_t ops = async__board_park_ops;
    ops.unpark = forward_unpark;
    async_board_park_t disguised = {.park = {.ops = &ops}, .board_ = &board};
    assert_in_range(sweep_queue_over(&disguised.park, SHORT_HANDLER), 1, SWEEP);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_timer_is_late_on_the_board_park),
        cmocka_unit_test(no_timer_is_late_on_the_tick_park),
        cmocka_unit_test(a_timeout_that_is_worked_out_unmasked_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
