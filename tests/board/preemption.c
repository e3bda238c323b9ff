/* SPDX-License-Identifier: MIT */
/* An executor in a thread of a preemptive kernel. An interrupt, which may start a higher thread, is
 * raised at each instruction in turn. The park is the RTOS park, or one that a user has written. */
#include "instant.h"
#include "kernel.h"
#include "waits.h"
#include <libasync/time.h>

enum { WATCHDOG = 1000000, FREED = 0x25A5A5A5, TASKS = 3, LIMIT_MS = 10 };

/* All that is free once the executor is closed. */
static struct {
    async_local_t local;
    kernel_semaphore_t semaphore;
    async_rtos_park_t rtos_park;
    async_park_t users_park;
    async_task_t tasks[TASKS];
    wait_t waits[TASKS];
} memory;

typedef uint32_t __attribute__((may_alias)) word_t;
static word_t *const words = (word_t *)&memory;
enum { WORDS = sizeof memory / sizeof *words };

/* The count wraps in each run that waits. */
#define FIRST_TICK (UINT32_MAX - 3)

static uint32_t last_reading, reading_before_take;

static uint32_t read_ticks(void) { return last_reading = kernel_ticks(); }

static void take(void *semaphore, uint32_t ticks) {
    reading_before_take = last_reading;
    kernel_take(semaphore, ticks);
}

static bool give(void *semaphore) { return kernel_give_from_handler(semaphore); }

static void yield(void) { kernel_in_handler() ? kernel_yield_from_handler() : kernel_yield(); }

static async_park_t *make_rtos_park(void) {
    static const async_rtos_t rtos = {
        {.read = read_ticks, .hz = 1000, .bits = 32}, take, give, yield};
    async_rtos_park_init(&memory.rtos_park, &rtos, &memory.semaphore);
    return &memory.rtos_park.park;
}

static uint32_t elapsed_ms(void) { return kernel_ticks() - FIRST_TICK; }

static int64_t users_now(async_park_t *park) {
    (void)park;
    return ASYNC_MS(elapsed_ms());
}

static int users_wait(async_park_t *park, int64_t timeout_ns) {
    (void)park;
    if (timeout_ns > 0)
        kernel_take(&memory.semaphore, async_ticks_from_ns(timeout_ns, 1000, KERNEL_FOREVER));
    return 0;
}

/* kernel_give() halts if this is called in the critical section. */
static void users_unpark(async_park_t *park) {
    (void)park;
    if (!kernel_in_handler())
        kernel_give(&memory.semaphore);
    else if (kernel_give_from_handler(&memory.semaphore))
        kernel_yield_from_handler();
}

static async_park_t *make_users_park(void) {
    static const async_park_ops_t ops = {users_now, users_wait, users_unpark};
    memory.users_park = (async_park_t){.ops = &ops};
    return &memory.users_park;
}

/* One race. `prepare` precedes the swept stretch, which is `begin`, until every thread waits. */
typedef struct {
    void (*prepare)(void);
    void (*begin)(void);
    void (*rival)(void);
    priority_t rivals_priority; /* IDLE for the handler itself */
    void (*check)(void);
} race_t;

static race_t race;
static const wait_kind_t *kind;
static kernel_semaphore_t rivals_cue;
static volatile bool fired, postponed;
static volatile unsigned faults;

static void watchdog(void) { kernel_halt("a thread spins"); }

static void on_instant(void) {
    fired = true;
    postponed = race.rivals_priority != IDLE && race.rivals_priority < kernel_running();
    machine_interrupt_after(WATCHDOG, watchdog);
    if (race.rivals_priority == IDLE)
        race.rival();
    else if (kernel_give_from_handler(&rivals_cue))
        kernel_yield_from_handler();
}

static void rivals_thread(void) {
    kernel_take(&rivals_cue, KERNEL_FOREVER);
    race.rival();
}

/* While a thread that outranks the rival runs, all instants come to the same. A stride is shorter
 * than the masked part of a switch, so it passes over no instruction of the next thread. */
enum { STRIDE = 20 };

/* Returns in how many of its runs the race counted a fault. */
static unsigned sweep(race_t swept, async_park_t *(*make_park)(void)) {
    unsigned faulty = 0;
    bool was_over = false;
    race = swept;
    for (uint32_t offset = 0; !was_over; offset += postponed ? STRIDE : 1) {
        assert_true(offset < SWEEP);
        kernel_reset(FIRST_TICK);
        waits_reset();
        for (size_t i = 0; i < WORDS; i++) words[i] = 0;
        async_local_init(&memory.local, make_park());
        fired = false;
        faults = 0;
        if (race.rivals_priority != IDLE) kernel_start(race.rivals_priority, rivals_thread);
        if (race.prepare) race.prepare();

        interrupt_at(offset, on_instant);
        if (offset == 0) assert_true(fired);
        race.begin();
        was_over = !fired;
        while (!fired) continue;
        race.check();
        machine_stop_timer();
        faulty += faults > 0;
    }
    return faulty;
}

#define FOR_EACH_KIND for (kind = wait_kinds; kind < wait_kinds + COUNT_OF(wait_kinds); kind++)

static void spawn(size_t i) {
    assert_int_equal(async_spawn(&memory.local.executor, &memory.tasks[i], &memory.waits[i].future),
                     0);
}

static void spawn_waiters(size_t count) {
    for (size_t i = 0; i < count; i++) {
        kind->prepare(&memory.waits[i]);
        spawn(i);
    }
}

static bool is_answered(size_t i) { return async_task_is_finished(&memory.tasks[i]); }

static void run_executor(void) { assert_int_equal(async_local_run(&memory.local), 0); }

static void end_wait(void) { kind->end(); }

static void end_wait_in_low_thread(void) { kernel_start(LOW, end_wait); }

static void check_no_tick_is_needed(void) { faults += !kernel_finish(0); }

static void spawn_one_waiter(void) { spawn_waiters(1); }

static void run_in_middle_thread(void) { kernel_start(MIDDLE, run_executor); }

static void sweep_going_to_sleep(async_park_t *(*make_park)(void)) {
    static const priority_t wakers[] = {IDLE, LOW, TOP};
    race_t falling_asleep = {spawn_one_waiter, run_in_middle_thread, end_wait, IDLE,
                             check_no_tick_is_needed};
    for (size_t i = 0; i < COUNT_OF(wakers); i++) {
        falling_asleep.rivals_priority = wakers[i];
        kind = &wait_kinds[i];
        assert_int_equal(sweep(falling_asleep, make_park), 0);
    }
}

TEST(the_rtos_park_loses_no_wake) { sweep_going_to_sleep(make_rtos_park); }

TEST(a_users_park_loses_no_wake) { sweep_going_to_sleep(make_users_park); }

/* In the races for an inversion, the executor outranks its wakers. So a task must have run by the
 * time that a thread's wake returns, however far a lower thread has got with its own. */
static async_notify_t other;

static void sleep_with_two_waits(void) {
    other = (async_notify_t){0};
    spawn_waiters(1);
    memory.waits[1].notified = async_notify_wait(&other);
    spawn(1);
    kernel_start(TOP, run_executor);
}

static void wake_other_task(void) {
    async_notify_one(&other);
    faults += !is_answered(1);
}

static void wake_same_task(void) {
    kind->end();
    faults += !is_answered(0);
    async_notify_one(&other);
}

static void sleep_with_many_waiters(void) {
    spawn_waiters(TASKS);
    kernel_start(TOP, run_executor);
}

static void wake_every_task(void) {
    kind->end();
    for (size_t i = 0; i < TASKS; i++) faults += !is_answered(i);
}

static const race_t for_other_task = {sleep_with_two_waits, end_wait_in_low_thread, wake_other_task,
                                      MIDDLE, check_no_tick_is_needed};
static const race_t for_same_task = {sleep_with_two_waits, end_wait_in_low_thread, wake_same_task,
                                     MIDDLE, check_no_tick_is_needed};
static const race_t for_every_task = {sleep_with_many_waiters, end_wait_in_low_thread,
                                      wake_every_task, MIDDLE, check_no_tick_is_needed};

TEST(a_preempted_waker_holds_back_no_task_of_the_rtos_park) {
    FOR_EACH_KIND {
        assert_int_equal(sweep(for_other_task, make_rtos_park), 0);
        assert_int_equal(sweep(for_same_task, make_rtos_park), 0);
        if (kind->end == cancel) assert_int_equal(sweep(for_every_task, make_rtos_park), 0);
    }
}

TEST(with_a_users_park_it_holds_back_only_the_task_that_it_wakes) {
    FOR_EACH_KIND assert_int_equal(sweep(for_other_task, make_users_park), 0);
    kind = wait_kinds;
    assert_int_not_equal(sweep(for_same_task, make_users_park), 0);
}

static unsigned busy_closes;

static void answer_and_close(void) {
    while (!is_answered(0)) assert_int_equal(async_local_turn(&memory.local, ASYNC_FOREVER), 0);
    uint32_t began_ms = elapsed_ms();
    int error = async_local_close(&memory.local, ASYNC_MS(LIMIT_MS));
    faults += elapsed_ms() - began_ms > LIMIT_MS;
    if (error == ASYNC_EBUSY) {
        busy_closes++;
        faults += elapsed_ms() - began_ms < LIMIT_MS;
        error = async_local_close(&memory.local, ASYNC_FOREVER);
    }
    assert_int_equal(error, 0);
    for (size_t i = 0; i < WORDS; i++) words[i] = FREED;
}

static void sleep_before_closing(void) {
    spawn_waiters(TASKS);
    kernel_start(TOP, answer_and_close);
}

/* The unpark stands for any other reason to wake, such as a timer. */
static void rouse_and_compute(void) {
    if (words[0] != FREED) async_park_unpark(memory.local.park_);
    kernel_compute(2 * LIMIT_MS);
}

static void check_memory_is_untouched(void) {
    assert_true(kernel_finish(LIMIT_MS));
    for (size_t i = 0; i < WORDS; i++) faults += words[i] != FREED;
}

static void sweep_closing(async_park_t *(*make_park)(void)) {
    static const race_t closing = {sleep_before_closing, end_wait_in_low_thread, rouse_and_compute,
                                   MIDDLE, check_memory_is_untouched};
    busy_closes = 0;
    FOR_EACH_KIND assert_int_equal(sweep(closing, make_park), 0);
}

TEST(a_close_on_the_rtos_park_waits_for_no_waker) {
    sweep_closing(make_rtos_park);
    assert_int_equal(busy_closes, 0);
}

TEST(a_close_on_a_users_park_keeps_its_time_limit) {
    sweep_closing(make_users_park);
    assert_int_not_equal(busy_closes, 0);
}

static async_sleep_t nap;

static void spawn_nap(void) {
    nap = async_sleep_until(async_park_now(memory.local.park_) + ASYNC_MS(LIMIT_MS));
    assert_int_equal(async_spawn(&memory.local.executor, memory.tasks, &nap.future), 0);
}

static void compute_half_the_nap(void) { kernel_compute(LIMIT_MS / 2); }

/* A kernel's timeout is relative, so nothing can allow for ticks after the park's last reading. */
static void check_nap_is_exact(void) {
    assert_true(kernel_finish(LIMIT_MS));
    faults += elapsed_ms() < LIMIT_MS;
    faults += elapsed_ms() > LIMIT_MS && reading_before_take != FIRST_TICK;
}

TEST(a_timer_is_late_only_if_preempted_on_the_way_into_take) {
    static const race_t napping = {spawn_nap, run_in_middle_thread, compute_half_the_nap, TOP,
                                   check_nap_is_exact};
    assert_int_equal(sweep(napping, make_rtos_park), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rtos_park_loses_no_wake),
        cmocka_unit_test(a_users_park_loses_no_wake),
        cmocka_unit_test(a_preempted_waker_holds_back_no_task_of_the_rtos_park),
        cmocka_unit_test(with_a_users_park_it_holds_back_only_the_task_that_it_wakes),
        cmocka_unit_test(a_close_on_the_rtos_park_waits_for_no_waker),
        cmocka_unit_test(a_close_on_a_users_park_keeps_its_time_limit),
        cmocka_unit_test(a_timer_is_late_only_if_preempted_on_the_way_into_take),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
