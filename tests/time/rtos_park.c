/* SPDX-License-Identifier: MIT */
/* The RTOS park on a pretended kernel with one thread. tests/board/preemption.c has the races. */
#include "test.h"
#include <libasync/time.h>

static struct {
    uint64_t ticks;
    bool given, outranks;
    unsigned takes, gives, yields;
    void (*while_waiting)(void);
} kernel;

static async_rtos_t rtos;
static async_rtos_park_t park = ASYNC_RTOS_PARK_INIT(park, &rtos, &kernel);
static async_local_t local = ASYNC_LOCAL_INIT(&park.park);

static uint32_t count_mask(void) { return UINT32_MAX >> (32 - rtos.clock.bits); }

static uint32_t read_ticks(void) { return (uint32_t)kernel.ticks & count_mask(); }

static void take(void *semaphore, uint32_t ticks) {
    assert_ptr_equal(semaphore, &kernel);
    assert_in_range(ticks, 1, count_mask() / 2);
    kernel.takes++;
    if (kernel.while_waiting) kernel.while_waiting();
    if (!kernel.given) kernel.ticks += ticks;
    kernel.given = false;
}

static bool give(void *semaphore) {
    assert_ptr_equal(semaphore, &kernel);
    kernel.given = true;
    kernel.gives++;
    return kernel.outranks;
}

static void yield(void) { kernel.yields++; }

/* The count wraps at its third tick. */
static void boot(uint32_t hz, uint8_t bits) {
    rtos = (async_rtos_t){{.read = read_ticks, .hz = hz, .bits = bits}, take, give, yield};
    kernel.ticks = count_mask() - 2;
    kernel.takes = kernel.gives = kernel.yields = 0;
    kernel.given = kernel.outranks = false;
    kernel.while_waiting = NULL;
}

static void restart(uint32_t hz, uint8_t bits) {
    boot(hz, bits);
    async_rtos_park_init(&park, &rtos, &kernel);
    async_local_init(&local, &park.park);
}

static uint64_t ticks_slept(int64_t duration_ns) {
    uint64_t before = kernel.ticks;
    async_sleep_t nap = async_sleep(duration_ns);
    assert_int_equal(async_local_block_on(&local, &nap.future), 0);
    return kernel.ticks - before;
}

TEST(a_static_park_sleeps_with_one_take_and_no_give) {
    boot(1000, 32);
    assert_int_equal(ticks_slept(ASYNC_MS(10)), 11);
    assert_int_equal(kernel.takes, 1);
    assert_int_equal(kernel.gives, 0);
}

/* It may have begun at the very end of a tick, so that one does not count. */
TEST(a_sleep_is_never_short_at_any_rate_and_across_wraps) {
    static const uint32_t rates[] = {1, 100, 1000, 1024, 32768};
    static const int64_t durations[] = {1, ASYNC_US(999), ASYNC_MS(1), ASYNC_MS(7),
                                        ASYNC_MS(200000)};
    for (size_t i = 0; i < 2 * COUNT_OF(rates); i++) {
        uint32_t hz = rates[i / 2];
        restart(hz, i % 2 ? 16 : 32);
        for (size_t j = 0; j < COUNT_OF(durations); j++) {
            uint32_t least = async_ticks_from_ns(durations[j], hz, UINT32_MAX) + 1;
            assert_in_range(ticks_slept(durations[j]), least, least + 1);
        }
    }
}

TEST(an_idle_park_keeps_time_across_wraps) {
    restart(1000, 16);
    uint64_t before = kernel.ticks;
    int64_t before_ns = async_park_now(&park.park);
    for (int i = 0; i < 9; i++) assert_int_equal(async_park_wait(&park.park, ASYNC_FOREVER), 0);
    assert_int_equal(kernel.ticks - before, 9 * INT16_MAX);
    assert_int_equal(async_park_now(&park.park) - before_ns, ASYNC_MS(9 * INT16_MAX));
}

TEST(an_unpark_before_the_sleep_ends_it_without_the_kernel) {
    restart(1000, 32);
    async_park_unpark(&park.park);
    assert_int_equal(async_park_wait(&park.park, 0), 0);
    assert_int_equal(async_park_wait(&park.park, ASYNC_FOREVER), 0);
    assert_int_equal(kernel.takes + kernel.gives, 0);
    assert_int_equal(async_park_wait(&park.park, 1), 0);
    assert_int_equal(kernel.takes, 1);
}

static void unpark_twice(void) {
    async_park_unpark(&park.park);
    async_park_unpark(&park.park);
}

TEST(a_sleep_costs_one_give_and_a_yield_only_if_that_asks) {
    for (unsigned outranks = 0; outranks < 2; outranks++) {
        restart(1000, 32);
        kernel.outranks = outranks;
        kernel.while_waiting = unpark_twice;
        uint64_t before = kernel.ticks;
        assert_int_equal(async_park_wait(&park.park, ASYNC_FOREVER), 0);
        assert_int_equal(kernel.ticks, before);
        assert_int_equal(kernel.gives, 1);
        assert_int_equal(kernel.yields, outranks);
    }
}

TEST(timers_fire_while_the_executor_is_busy) {
    async_task_t task = {0};
    restart(1000, 32);
    async_sleep_t nap = async_sleep(ASYNC_MS(2));
    assert_int_equal(async_spawn(&local.executor, &task, &nap.future), 0);
    for (int tick = 0; tick <= 3; tick++, kernel.ticks++) {
        assert_false(async_task_is_finished(&task));
        assert_int_equal(async_local_turn(&local, 0), 0);
    }
    assert_true(async_task_is_finished(&task));
    assert_int_equal(kernel.takes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_static_park_sleeps_with_one_take_and_no_give),
        cmocka_unit_test(a_sleep_is_never_short_at_any_rate_and_across_wraps),
        cmocka_unit_test(an_idle_park_keeps_time_across_wraps),
        cmocka_unit_test(an_unpark_before_the_sleep_ends_it_without_the_kernel),
        cmocka_unit_test(a_sleep_costs_one_give_and_a_yield_only_if_that_asks),
        cmocka_unit_test(timers_fire_while_the_executor_is_busy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
