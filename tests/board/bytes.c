/* SPDX-License-Identifier: MIT */
/* Byte rings and wait-until, against a real interrupt that is raised at each instruction in turn.
 * There is no tick to cover for a lost wake. */
#include "machine.h"
#include "test.h"
#include <libasync/sync.h>

/* In instructions. A sweep is longer than the way to the sleep, even without optimisation. */
enum { SWEEP = 9000, MARGIN = 200, WATCHDOG = 1000000, BYTES = 30, EARLY = 20 };

static uint8_t storage[1024], bytes[sizeof storage];
static async_byte_ring_t ring;
static async_notify_t changed;
static void (*device)(void);
static volatile unsigned moved, misplaced;
static volatile bool asleep, fired, fired_asleep, missed;
static uint32_t entered_at, longest;

uint32_t async_critical_enter(void) {
    bool masked = machine_is_masked();
    machine_set_masked(true);
    if (!masked) entered_at = machine_instructions();
    return masked;
}

void async_critical_exit(uint32_t saved) {
    uint32_t length = machine_instructions() - entered_at;
    if (!saved && length > longest) longest = length;
    machine_set_masked(saved);
}

static void put_up_to(unsigned count) {
    while (moved < count) misplaced += async_byte_ring_put(&ring, (uint8_t)moved++) != 0;
}

static void put_the_rest(void) { put_up_to(BYTES); }

static void take_all(void) {
    for (uint8_t byte; async_byte_ring_take(&ring, &byte) == 0;) misplaced += byte != moved++;
}

static void announce(void) {
    moved = BYTES;
    async_notify_all(&changed);
}

static void watchdog(void) { missed = true; }

static void interrupt(void) {
    if (!fired) fired_asleep = asleep;
    fired = true;
    device();
    machine_interrupt_after(WATCHDOG, watchdog);
}

/* The device is deaf until the swept interrupt. */
static void start(async_byte_ring_t *started) {
    (void)started;
    machine_set_masked(true);
    if (fired) machine_interrupt_now(interrupt);
    machine_set_masked(false);
}

static void sleep_noted(int64_t timeout_ns) {
    assert_false(missed);
    asleep = true;
    machine_sleep(timeout_ns);
}

typedef struct {
    ASYNC_CORO_VOID;
    async_any_t op;
} user_t;

ASYNC_FN(user_t) {
    ASYNC_BEGIN;
    if (device == put_the_rest) {
        AWAIT_TRY(self->op, async_read_exact(&ring.stream, bytes, BYTES));
    } else if (device == take_all) {
        AWAIT_TRY(self->op, async_write_all(&ring.stream, bytes, BYTES));
        AWAIT_TRY(self->op, async_flush(&ring.stream));
    } else {
        AWAIT_UNTIL(self->op, &changed, moved == BYTES);
    }
    ASYNC_END;
}

/* It goes on well past the first offset that finds the executor asleep. */
static void sweep(void (*swept)(void), size_t size) {
    static const async_board_t board = {.sleep = sleep_noted};
    static async_board_park_t park;
    static async_local_t local;
    device = swept;
    machine_set_masked(false); /* a failure in a sleep leaves it set */
    for (uint32_t offset = 0, in_sleep = 0; in_sleep < MARGIN; offset++) {
        assert_true(offset < SWEEP);
        async_board_park_init(&park, &board);
        async_local_init(&local, &park.park);
        asleep = fired = missed = false;
        moved = 0;
        assert_int_equal(
            async_byte_ring_init(&ring, storage, size, device == take_all ? start : NULL), 0);
        for (size_t i = 0; i < BYTES; i++) bytes[i] = device == put_the_rest ? 0xFF : (uint8_t)i;
        if (device == put_the_rest) put_up_to(EARLY);
        user_t user = ASYNC_NEW(user_t);

        machine_interrupt_after(SWEEP - MARGIN, interrupt);
        machine_delay(SWEEP - offset);
        int error = async_local_block_on(&local, &user.future);
        machine_stop_timer();

        assert_int_equal(error, 0);
        if (offset == 0) assert_false(fired_asleep);
        assert_true(moved == BYTES && misplaced == 0 && !missed);
        for (size_t i = 0; i < BYTES; i++) assert_int_equal(bytes[i], i);
        in_sleep += fired_asleep;
    }
}

TEST(a_read_gets_every_byte_wherever_the_interrupt_lands) { sweep(put_the_rest, BYTES); }

TEST(a_write_and_a_flush_send_every_byte_wherever_it_lands) {
    sweep(take_all, EARLY);
    sweep(take_all, BYTES);
}

TEST(a_condition_is_seen_wherever_it_lands) { sweep(announce, 1); }

static uint32_t longest_section_moving(size_t size) {
    async_context_t cx = async_context_noop();
    assert_int_equal(async_byte_ring_init(&ring, storage, size, NULL), 0);
    async_write_t write = async_write(&ring.stream, bytes, size);
    async_read_t read = async_read(&ring.stream, bytes, size);
    longest = 0;
    assert_ready(write, &cx, 0);
    assert_ready(read, &cx, 0);
    assert_true(write.out == size && read.out == size);
    return longest;
}

TEST(a_long_transfer_masks_for_no_longer_than_a_short_one) {
    if (machine_instructions() == 0) {
        print_message("this processor does not count instructions\n");
        skip();
    }
    uint32_t few = longest_section_moving(16);
    print_message("a transfer: %lu instructions\n", (unsigned long)few);
    assert_in_range(longest_section_moving(sizeof storage), 1, few + 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_gets_every_byte_wherever_the_interrupt_lands),
        cmocka_unit_test(a_write_and_a_flush_send_every_byte_wherever_it_lands),
        cmocka_unit_test(a_condition_is_seen_wherever_it_lands),
        cmocka_unit_test(a_long_transfer_masks_for_no_longer_than_a_short_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
