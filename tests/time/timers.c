/* SPDX-License-Identifier: MIT */
#include "fixture.h"
#include "transcript.h"
#include <string.h>

/* A park that records its use, and whose time is set by hand. */
static struct {
    async_park_t park;
    int64_t now_ns, timeout_ns;
    int reads, unparks, error;
} probe;

static int64_t probe_now(async_park_t *park) {
    (void)park;
    probe.reads++;
    return probe.now_ns;
}

static int probe_park(async_park_t *park, int64_t timeout_ns) {
    (void)park;
    probe.timeout_ns = timeout_ns;
    return probe.error;
}

static void probe_unpark(async_park_t *park) {
    (void)park;
    probe.unparks++;
}

static async_context_t *start_probed(void) {
    static const async_park_ops_t ops = {probe_now, probe_park, probe_unpark};
    probe.park = (async_park_t){.ops = &ops, .reactor = (async_reactor_t *)(void *)&probe};
    probe.now_ns = probe.reads = probe.unparks = probe.error = 0;
    return start_over(&probe.park);
}

static void assert_parks(int64_t asked_ns, int64_t passed_on_ns) {
    assert_int_equal(async_park_wait(&timers.park, asked_ns), 0);
    assert_int_equal(probe.timeout_ns, passed_on_ns);
}

TEST(an_empty_queue_passes_through_and_reads_no_clock) {
    start_probed();
    assert_true(timers.park.timers == &timers && timers.park.reactor == probe.park.reactor);
    assert_parks(0, 0);
    assert_parks(5, 5);
    assert_parks(ASYNC_FOREVER, ASYNC_FOREVER);
    async_park_unpark(&timers.park);
    assert_int_equal(probe.unparks, 1);
    probe.error = ASYNC_ENOMEM;
    assert_int_equal(async_park_wait(&timers.park, 1), ASYNC_ENOMEM);
    assert_int_equal(probe.reads, 0);
}

TEST(parks_until_the_next_timer_and_not_after_a_wake) {
    async_context_t *cx = start_probed();
    async_sleep_t sleep = async_sleep(ASYNC_MS(1));
    assert_pending(sleep, cx);
    assert_parks(5, 5);
    assert_parks(ASYNC_FOREVER, ASYNC_MS(1));
    probe.now_ns = ASYNC_US(700);
    assert_parks(ASYNC_FOREVER, ASYNC_US(300));
    probe.now_ns = ASYNC_MS(1);
    assert_parks(ASYNC_FOREVER, 0);
    assert_int_equal(spy.wakes, 1);
    assert_ready(sleep, cx, 0);
}

TEST(a_manual_queue_moves_only_when_advanced) {
    async_context_t *cx = start_over(NULL);
    async_sleep_t sleep = async_sleep(10);
    async_sleep_t forever = async_sleep(ASYNC_FOREVER);
    assert_int_equal(async_timers_advance(&timers, 100), 0);
    assert_int_equal(async_timers_advance(&timers, 50), 0);
    assert_now(100);
    assert_int_equal(async_timers_park_timeout(&timers), ASYNC_FOREVER);
    assert_pending(sleep, cx);
    assert_pending(forever, cx);
    assert_int_equal(async_timers_count(&timers), 1);
    assert_int_equal(async_timers_park_timeout(&timers), 10);
    assert_int_equal(async_park_wait(&timers.park, 0), 0);
    assert_int_equal(async_park_wait(&timers.park, 10), ASYNC_ESTALLED);
    assert_int_equal(async_timers_advance(&timers, 109), 0);
    assert_int_equal(async_timers_advance(&timers, ASYNC_FOREVER), 1);
    assert_ready(sleep, cx, 0);
    assert_pending(forever, cx);
    assert_dropped(forever, cx, ASYNC_ECANCELED);
    assert_nothing_left();
}

TEST(a_manual_queue_with_a_due_timer_is_not_stalled) {
    async_context_t *cx = start_over(NULL);
    async_sleep_t sleep = async_sleep(10);
    assert_pending(sleep, cx);
    async_sleep_reset(&sleep, 0);
    assert_int_equal(async_park_wait(&timers.park, 10), 0);
    assert_int_equal(async_timers_count(&timers), 0);
    assert_ready(sleep, cx, 0);
    assert_nothing_left();
}

static async_sleep_t trio[3];

/* Drops the next sleep, and postpones the one after. */
static void meddle(void *data, uintptr_t index) {
    assert_dropped(trio[(index + 1) % 3], data, ASYNC_ECANCELED);
    async_sleep_reset(&trio[(index + 2) % 3], 50);
    assert_int_equal(async_timers_advance(&timers, 11), 0);
}

TEST(a_waker_may_use_the_queue) {
    for (int shared = 0; shared <= ASYNC_HOSTED; shared++) {
        async_context_t *cx = start_over(NULL);
#if ASYNC_HOSTED
        if (shared) async_timers_share(&timers);
#endif
        async_wake_target_t target = {.wake = meddle, .data = cx};
        for (uintptr_t i = 0; i < 3; i++) {
            cx->waker = async_waker(&target, i);
            trio[i] = async_sleep(10);
            assert_pending(trio[i], cx);
        }
        assert_int_equal(async_timers_advance(&timers, 10), 1);
        assert_int_equal(async_timers_count(&timers), 1);
        assert_int_equal(async_timers_next_deadline(&timers), 60);
        for (size_t i = 0; i < 3; i++) assert_dropped(trio[i], cx, ASYNC_ECANCELED);
        assert_nothing_left();
    }
}

/* Some resets leave a timer in its bucket, and some are undone before the clock is read. */
TEST(batched_resets_and_drops_agree_with_a_model) {
#if ASYNC_HOSTED
    enum { COUNT = 50 };
    static async_sleep_t sleeps[COUNT];
    int64_t deadlines[COUNT] = {0}; /* 0 for a sleep that is not waiting */
    uint64_t seed = 1;
    async_context_t *cx = start_probed();
    async_timers_batch_clock_reads(&timers);
    for (int round = 0; round < 2000; round++) {
        for (uint32_t left = test_random(&seed) % 80; left > 0; left--) {
            size_t i = test_random(&seed) % COUNT;
            int64_t duration_ns =
                1 + (int64_t)(test_random(&seed) % (64U << test_random(&seed) % 14));
            bool drop = test_random(&seed) % 8 == 0;
            if (drop) {
                assert_int_equal(async_future_drop(&sleeps[i].future, cx), ASYNC_READY);
            } else {
                async_sleep_reset(&sleeps[i], duration_ns);
                if (!deadlines[i]) assert_pending(sleeps[i], cx);
            }
            deadlines[i] = drop ? 0 : probe.now_ns + duration_ns;
        }
        int64_t earliest_ns = ASYNC_FOREVER;
        size_t waiting = 0;
        for (size_t i = 0; i < COUNT; i++) {
            waiting += deadlines[i] != 0;
            if (deadlines[i] && deadlines[i] < earliest_ns) earliest_ns = deadlines[i];
        }
        assert_int_equal(async_timers_count(&timers), waiting);
        assert_int_equal(async_timers_next_deadline(&timers), earliest_ns);
        probe.now_ns += test_random(&seed) % 3000;
        assert_parks(0, 0);
        for (size_t i = 0; i < COUNT; i++) {
            if (!deadlines[i]) continue;
            bool due = deadlines[i] <= probe.now_ns;
            assert_int_equal(async_future_poll(&sleeps[i].future, cx),
                             due ? ASYNC_READY : ASYNC_PENDING);
            if (due) deadlines[i] = 0;
        }
    }
    for (size_t i = 0; i < COUNT; i++) async_future_drop(&sleeps[i].future, cx);
    assert_nothing_left();
#else
    skip(); /* Boards do not batch. */
#endif
}

TEST(batched_durations_share_one_later_reading) {
#if ASYNC_HOSTED
    async_context_t *cx = start_probed();
    async_timers_batch_clock_reads(&timers);
    async_sleep_t sleeps[] = {async_sleep(100), async_sleep(1), async_sleep(INT64_MAX - 1),
                              async_sleep(5)};
    for (size_t i = 0; i < 2 * COUNT_OF(sleeps); i++) assert_pending(sleeps[i / 2], cx);
    async_sleep_reset(&sleeps[1], 200);
    assert_dropped(sleeps[3], cx, ASYNC_ECANCELED);
    assert_int_equal(probe.reads, 0);
    probe.now_ns = 1000;
    assert_parks(0, 0);
    assert_int_equal(probe.reads, 1);
    assert_int_equal(async_timers_count(&timers), 2);
    assert_int_equal(async_timers_next_deadline(&timers), 1100);

    /* The time given to an advance may be older than the reset. */
    probe.now_ns = 1050;
    async_sleep_reset(&sleeps[0], 100);
    assert_int_equal(async_timers_advance(&timers, 1000), 0);
    assert_int_equal(async_timers_advance(&timers, 1149), 0);
    assert_int_equal(async_timers_advance(&timers, 1150), 1);
    assert_int_equal(async_timers_advance(&timers, ASYNC_FOREVER), 1);
    for (size_t i = 0; i < 3; i++) assert_dropped(sleeps[i], cx, ASYNC_ECANCELED);
    assert_nothing_left();
#else
    skip(); /* Boards do not batch. */
#endif
}

/* Timers 10 microseconds apart, on a queue that batches. Returns how often it had to wake. */
#if ASYNC_HOSTED
static int wake_ups_for(size_t count) {
    static async_sleep_t sleeps[1000];
    async_context_t *cx = start();
    async_timers_batch_clock_reads(&timers);
    for (size_t i = 0; i < count; i++) {
        sleeps[i] = async_sleep(ASYNC_US(10 * (i + 1)));
        assert_pending(sleeps[i], cx);
    }
    int wake_ups = 0;
    for (size_t fired = 0; fired < count;) {
        assert_int_equal(async_park_wait(&timers.park, ASYNC_FOREVER), 0);
        int64_t now_ns = async_timers_now(&timers);
        wake_ups += async_sleep_is_elapsed(&sleeps[fired]);
        for (; fired < count && async_sleep_is_elapsed(&sleeps[fired]); fired++) {
            assert_in_range(now_ns - ASYNC_US(10 * (fired + 1)), 0, ASYNC_MS(1));
            assert_ready(sleeps[fired], cx, 0);
        }
    }
    assert_nothing_left();
    return wake_ups;
}
#endif

TEST(only_a_burst_of_timers_shares_its_wake_ups) {
#if ASYNC_HOSTED
    assert_int_equal(wake_ups_for(64), 64);
    assert_in_range(wake_ups_for(1000), 65, 700);
#else
    skip(); /* Boards do not batch. */
#endif
}

#if ASYNC_HOSTED
enum { CROWD = 3001, GROUPS = 97, REUSED = 0xA5 };
static async_sleep_t crowd[CROWD];
static size_t crowd_order[CROWD], crowd_fired, crowd_freed;

static int64_t crowd_deadline(size_t index) { return ASYNC_US(1 + index % GROUPS * 701); }

static async_waker_t crowd_mark(uintptr_t index) {
    assert_in_range(crowd_fired, 0, CROWD - 1);
    crowd_order[crowd_fired++] = index;
    return async_waker_noop();
}

/* Ends the sleeps that have fired so far, and puts their memory to another use. */
static void crowd_free(void *data, uintptr_t index) {
    (void)data;
    (void)crowd_mark(index);
    for (; crowd_freed < crowd_fired; crowd_freed++) {
        assert_ready(crowd[crowd_order[crowd_freed]], &spy.cx, 0);
        memset(&crowd[crowd_order[crowd_freed]], REUSED, sizeof crowd[0]);
    }
}
#endif

TEST(a_backlog_fires_whole_and_in_order_and_leaves_freed_timers_alone) {
#if ASYNC_HOSTED
    static const async_wake_target_t marks = {.mark = crowd_mark}, frees = {.wake = crowd_free};
    async_context_t cx = *start_probed();
    async_timers_batch_clock_reads(&timers);
    for (size_t i = 0; i < CROWD; i++) {
        cx.waker = async_waker(i % 53 ? &marks : &frees, i);
        crowd[i] = async_sleep_until(crowd_deadline(i));
        assert_pending(crowd[i], &cx);
    }
    for (size_t group = 13; crowd_fired < CROWD; group += 41) {
        probe.now_ns = ASYNC_US(group * 701);
        assert_parks(0, 0);
        size_t due = 0;
        for (size_t i = 0; i < CROWD; i++) due += crowd_deadline(i) <= probe.now_ns;
        assert_int_equal(crowd_fired, due);
        for (size_t i = 0; i < due; i++)
            assert_true(crowd_deadline(crowd_order[i]) <= probe.now_ns);
    }

    size_t fired_of[GROUPS] = {0};
    for (size_t i = 0; i < CROWD; i++) {
        size_t index = crowd_order[i];
        assert_int_equal(index / GROUPS, fired_of[index % GROUPS]++); /* equals keep their order */
        if (i >= crowd_freed) assert_ready(crowd[index], &cx, 0);
        for (size_t byte = 0; i < crowd_freed && byte < sizeof crowd[0]; byte++)
            assert_int_equal(((unsigned char *)&crowd[index])[byte], REUSED);
    }
    assert_nothing_left();
#else
    skip(); /* Boards do not batch. */
#endif
}

TEST(the_virtual_clock_jumps_unless_unparked) {
    start();
    async_park_unpark(&virtual_clock.park);
    assert_int_equal(async_park_wait(&virtual_clock.park, ASYNC_FOREVER), 0);
    assert_int_equal(async_park_wait(&virtual_clock.park, 30), 0);
    async_virtual_clock_advance(&virtual_clock, -5);
    assert_now(30);
    assert_int_equal(async_park_wait(&virtual_clock.park, ASYNC_FOREVER), ASYNC_ESTALLED);
    async_virtual_clock_advance(&virtual_clock, ASYNC_FOREVER);
    assert_now(ASYNC_FOREVER - 1);
}

TEST(waiting_for_ever_is_a_deadlock) {
    start();
    virtual_clock.writer = *transcribe();
    async_sleep_t sleep = async_sleep(ASYNC_FOREVER);
    assert_int_equal(async_local_block_on(&local, &sleep.future), ASYNC_ESTALLED);
    if (ASYNC_HOSTED) assert_written("nothing can wake one\n1 task; ");
    if (ASYNC_HOSTED) assert_written("task 1: waiting\n  async_sleep_t\n");
    assert_int_equal(sleep.error, ASYNC_ECANCELED);
    assert_now(0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_queue_passes_through_and_reads_no_clock),
        cmocka_unit_test(parks_until_the_next_timer_and_not_after_a_wake),
        cmocka_unit_test(a_manual_queue_moves_only_when_advanced),
        cmocka_unit_test(a_manual_queue_with_a_due_timer_is_not_stalled),
        cmocka_unit_test(a_waker_may_use_the_queue),
        cmocka_unit_test(batched_resets_and_drops_agree_with_a_model),
        cmocka_unit_test(batched_durations_share_one_later_reading),
        cmocka_unit_test(only_a_burst_of_timers_shares_its_wake_ups),
        cmocka_unit_test(a_backlog_fires_whole_and_in_order_and_leaves_freed_timers_alone),
        cmocka_unit_test(the_virtual_clock_jumps_unless_unparked),
        cmocka_unit_test(waiting_for_ever_is_a_deadlock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
