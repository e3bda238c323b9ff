/* SPDX-License-Identifier: MIT */
/* A main executor under two interrupt executors, all on one tick park.
 *
 * Each scenario is run once for every instruction, from its start until the processor sleeps, and
 * the counter's first tick comes at that instruction. Later ticks come only when the processor
 * sleeps again or a busy task asks for one. So the tick at which each thing must happen is known,
 * and a lost wake or a late timer shows as a later one.
 */
#include "levels.h"
#include "machine.h"
#include "test.h"
#include <libasync/sync.h>
#include <libasync/time.h>

enum { MAIN = LEVELS, TASKS = 3, MOST_TICKS = 20 };

static async_tick_park_t ticks;
static async_local_t local;
static async_interrupt_executor_t urgent[LEVELS];
static async_task_t tasks[TASKS];
static size_t task_count;

static volatile uint8_t counter, alarm_count;
static volatile int elapsed, level_now = MAIN, failed_line;
static volatile bool asleep;
static int64_t start_ns;
static void (*on_first_tick)(void);
static unsigned first_ticks_at[MAIN + 1];

/* An assertion may not jump out of a handler. */
static void check_at(bool condition, int line) {
    if (!condition && !failed_line) failed_line = line;
}
#define check(condition) check_at(condition, __LINE__)

static void tick(void) {
    if (elapsed++ == 0) {
        first_ticks_at[level_now]++;
        if (on_first_tick) on_first_tick();
    }
    if (++counter == alarm_count) async_tick_park_on_alarm(&ticks);
}

static uint32_t read_counter(void) { return counter; }
static void set_alarm(uint32_t count) { alarm_count = (uint8_t)count; }

static void sleep_until_tick(void) {
    assert_in_range(elapsed, 0, MOST_TICKS);
    if (elapsed > 0) {
        machine_interrupt_now(tick);
    } else {
        asleep = true;
        machine_sleep(ASYNC_FOREVER);
    }
}

static const async_tick_source_t source = {
    .read = read_counter, .set_alarm = set_alarm, .sleep = sleep_until_tick, .hz = 1000, .bits = 8};

static void pend_low(void) { levels_pend(LOW); }
static void pend_high(void) { levels_pend(HIGH); }

static void run_level(int level) {
    int outer = level_now;
    level_now = level;
    async_interrupt_executor_run(&urgent[level]);
    level_now = outer;
}

static async_executor_t *executor_at(int level) {
    return level == MAIN ? &local.executor : &urgent[level].executor;
}

static void spawn(int level, async_future_t *future) {
    check(async_spawn(executor_at(level), &tasks[task_count++], future) == 0);
}

static int64_t at_tick(int number) { return start_ns + ASYNC_MS(number); }

static void begin(void) {
    async_local_init(&local, &ticks.park);
    async_interrupt_executor_init(&urgent[LOW], pend_low, &ticks);
    async_interrupt_executor_init(&urgent[HIGH], pend_high, &ticks);
    start_ns = async_park_now(&ticks.park);
    task_count = 0;
    on_first_tick = NULL;
    elapsed = failed_line = 0;
    asleep = false;
}

/* Runs the main executor until every task has succeeded, which must be at `last_tick`. */
static void finish(int last_tick) {
    for (size_t i = 0; i < task_count; i++) {
        async_task_join_t join = async_task_join(&tasks[i]);
        assert_int_equal(async_local_block_on(&local, &join.future), 0);
    }
    while (elapsed == 0) asleep = true;
    assert_int_equal(failed_line, 0);
    assert_int_equal(elapsed, last_tick);
    assert_int_equal(async_timers_count(&ticks.timers), 0);
    assert_false(machine_is_masked());
}

/* The timer is coarse, so it is set once for each window, and a delay supplies the single steps.
 * The windows overlap by more than its tick. */
enum { WINDOW = 500, OVERLAP = 120 };

/* `prepare` comes before the earliest tick. */
static void sweep(void (*prepare)(void), void (*start)(void), int last_tick) {
    first_ticks_at[LOW] = first_ticks_at[MAIN] = 0;
    for (uint32_t step = 0, in_sleep = 0; in_sleep < 2 * OVERLAP; step++) {
        uint32_t window = step / (WINDOW + OVERLAP);
        begin();
        prepare();
        machine_interrupt_after(WINDOW * (window + 1) - OVERLAP, tick);
        machine_delay(WINDOW + OVERLAP - step % (WINDOW + OVERLAP));
        start();
        finish(last_tick);
        in_sleep += asleep;
    }
    assert_true(first_ticks_at[LOW] > OVERLAP && first_ticks_at[MAIN] > OVERLAP);
}

/* Sleeps until each tick from `next` to `last`, and then never yields until `busy_until`. */
typedef struct {
    ASYNC_CORO_VOID;
    int level, next, last, busy_until;
    async_sleep_t sleep;
} ticker_t;

ASYNC_FN(ticker_t) {
    ASYNC_BEGIN;
    for (; self->next <= self->last; self->next++) {
        AWAIT_TRY(self->sleep, async_sleep_until(at_tick(self->next)));
        check(elapsed == self->next && level_now == self->level);
    }
    while (elapsed < self->busy_until) {
        if (elapsed == 0)
            asleep = true;
        else
            machine_interrupt_now(tick);
        machine_delay(8);
    }
    ASYNC_END;
}

static ticker_t tickers[MAIN + 1];

static void spawn_ticker(int level, int next, int last, int busy_until) {
    tickers[level] =
        ASYNC_NEW(ticker_t, .level = level, .next = next, .last = last, .busy_until = busy_until);
    spawn(level, &tickers[level].future);
}

static void prepare_tickers(void) { spawn_ticker(HIGH, 1, 5, 0); }

static void start_tickers(void) {
    spawn_ticker(LOW, 1, 2, 4);
    spawn_ticker(MAIN, 1, 0, 6);
}

TEST(timers_are_on_time_above_busy_tasks) { sweep(prepare_tickers, start_tickers, 6); }

enum { ITEMS = 3 };

typedef ASYNC_CHANNEL(int) numbers_t;
static numbers_t up, down;

/* Sends its level's ITEMS, or receives `count` in the order of each sender. Before the item at
 * `pause`, it waits for the first tick. */
typedef struct {
    ASYNC_CORO_VOID;
    numbers_t *channel;
    int level, count, pause, index, item;
    int seen[MAIN + 1];
    union {
        async_sleep_t sleep;
        async_channel_send_t send;
        async_channel_receive_t receive;
    };
} mover_t;

ASYNC_FN(mover_t) {
    ASYNC_BEGIN;
    for (; self->index < (self->count ? self->count : ITEMS); self->index++) {
        if (self->index == self->pause) AWAIT_TRY(self->sleep, async_sleep_until(at_tick(1)));
        if (self->count) {
            AWAIT_TRY(self->receive, async_channel_receive(self->channel, &self->item));
            check(self->item % ITEMS == self->seen[self->item / ITEMS]++);
        } else {
            self->item = self->level * ITEMS + self->index;
            AWAIT_TRY(self->send, async_channel_send(self->channel, &self->item));
        }
    }
    ASYNC_END;
}

static void spawn_mover(int level, numbers_t *channel, int count, int pause) {
    static mover_t movers[TASKS];
    mover_t *mover = &movers[task_count];
    *mover = ASYNC_NEW(mover_t, .channel = channel, .level = level, .count = count, .pause = pause);
    spawn(level, &mover->future);
}

static void prepare_up(void) {
    static int storage[2];
    check(async_channel_init(&up, storage, COUNT_OF(storage)) == 0);
    spawn_mover(HIGH, &up, 2 * ITEMS, 1);
}

static void start_up(void) {
    spawn_mover(LOW, &up, 0, 2);
    spawn_mover(MAIN, &up, 0, -1);
}

static void prepare_down(void) {
    static int storage[2];
    check(async_channel_init(&down, storage, COUNT_OF(storage)) == 0);
    spawn_mover(HIGH, &down, 0, 0);
}

static void start_down(void) {
    spawn_mover(LOW, &down, 0, -1);
    spawn_mover(MAIN, &down, 2 * ITEMS, -1);
}

TEST(a_channel_upwards_loses_nothing) { sweep(prepare_up, start_up, 1); }
TEST(a_channel_downwards_loses_nothing) { sweep(prepare_down, start_down, 1); }

/* Arms timers that are cancelled at once, cancelled later, and left to expire. */
typedef struct {
    ASYNC_CORO_VOID;
    int level, due;
    async_timeout_t timeout;
    async_sleep_t sleep;
    async_yield_t yield;
} timer_user_t;

ASYNC_FN(timer_user_t) {
    ASYNC_BEGIN;
    if (self->level == HIGH) AWAIT_TRY(self->sleep, async_sleep_until(at_tick(1)));
    self->yield = async_yield();
    AWAIT_TRY(self->timeout, async_timeout_until(at_tick(2), &self->yield.future));
    self->sleep = async_sleep_until(at_tick(self->due));
    AWAIT_TRY(self->timeout, async_timeout_until(at_tick(self->due + 1), &self->sleep.future));
    check(elapsed == self->due);
    self->sleep = async_sleep_until(at_tick(MOST_TICKS));
    AWAIT(self->timeout, async_timeout_until(at_tick(self->due + 1), &self->sleep.future));
    check(self->timeout.error == ASYNC_ETIMEDOUT && elapsed == self->due + 1);
    ASYNC_END;
}

static void spawn_timer_user(int level, int due) {
    static timer_user_t users[MAIN + 1];
    users[level] = ASYNC_NEW(timer_user_t, .level = level, .due = due);
    spawn(level, &users[level].future);
}

static void prepare_timers(void) { spawn_timer_user(HIGH, 2); }

static void start_timers(void) {
    spawn_timer_user(LOW, 3);
    spawn_timer_user(MAIN, 1);
}

TEST(timers_armed_and_cancelled_under_preemption_stay_right) {
    sweep(prepare_timers, start_timers, 4);
}

static async_mutex_t mutex;
static volatile int holders;

typedef struct {
    ASYNC_CORO_VOID;
    int level, turns;
    async_mutex_lock_t lock;
    async_sleep_t sleep;
    async_yield_t yield;
} locker_t;

ASYNC_FN(locker_t) {
    ASYNC_BEGIN;
    if (self->level == HIGH) AWAIT_TRY(self->sleep, async_sleep_until(at_tick(1)));
    for (; self->turns < 2; self->turns++) {
        AWAIT_TRY(self->lock, async_mutex_lock(&mutex));
        check(++holders == 1);
        AWAIT(self->yield, async_yield());
        check(--holders == 0);
        async_mutex_unlock(&self->lock.out);
    }
    ASYNC_END;
}

static void spawn_locker(int level) {
    static locker_t lockers[MAIN + 1];
    lockers[level] = ASYNC_NEW(locker_t, .level = level);
    spawn(level, &lockers[level].future);
}

static void prepare_lockers(void) { spawn_locker(HIGH); }

static void start_lockers(void) {
    spawn_locker(MAIN);
    spawn_locker(LOW);
}

TEST(a_mutex_is_shared_by_all_three) { sweep(prepare_lockers, start_lockers, 1); }

/* Sleeps until it is aborted, and takes two rounds to drop. */
typedef struct {
    ASYNC_CORO_VOID;
    async_task_t task;
    async_sleep_t sleep;
    async_yield_t yield;
    int ends;
} victim_t;

ASYNC_FN(victim_t) {
    ASYNC_BEGIN;
    AWAIT(self->sleep, async_sleep_until(at_tick(MOST_TICKS)));
    ASYNC_FINALLY {
        AWAIT(self->yield, async_yield());
        self->ends++;
    }
    ASYNC_END;
}

static victim_t child, intruder;
static volatile int intruder_error = ASYNC_ESHUTDOWN;

static void intrude(void) {
    async_task_abort(&child.task);
    intruder_error = async_spawn(executor_at(LOW), &intruder.task, &intruder.future);
}

/* Closes LOW, after the first tick if it runs above that. */
typedef struct {
    ASYNC_CORO_VOID;
    async_sleep_t sleep;
    async_interrupt_executor_close_t close;
} closer_t;

ASYNC_FN(closer_t) {
    ASYNC_BEGIN;
    if (level_now == HIGH) AWAIT_TRY(self->sleep, async_sleep_until(at_tick(1)));
    AWAIT_TRY(self->close, async_interrupt_executor_close(&urgent[LOW]));
    check(intruder_error == 0 || intruder_error == ASYNC_ESHUTDOWN);
    check(intruder.ends == (intruder_error == 0));
    check(child.ends == async_task_is_finished(&child.task));
    ASYNC_END;
}

static void spawn_closer(int level) {
    static closer_t closers[MAIN + 1];
    closers[level] = ASYNC_NEW(closer_t);
    spawn(level, &closers[level].future);
}

static void prepare_close(void) {
    child = intruder = ASYNC_NEW(victim_t);
    intruder_error = ASYNC_ESHUTDOWN;
    spawn_closer(HIGH);
}

static void prepare_intrusion(void) {
    prepare_close();
    on_first_tick = intrude;
}

/* The group, as a task of the main executor, ends only when its child has. */
static void start_close(void) {
    static async_group_t group;
    group = async_group(0);
    int error = async_group_spawn(&group, executor_at(LOW), &child.task, &child.future);
    check(error == 0 || error == ASYNC_ESHUTDOWN);
    spawn(MAIN, &group.future);
    spawn_closer(MAIN);
}

TEST(a_close_from_above_or_below_ends_every_task) { sweep(prepare_close, start_close, 1); }
TEST(a_handler_spawns_and_aborts_during_a_close) { sweep(prepare_intrusion, start_close, 1); }

/* Lets a tick pass with no interrupt, and yields until the ticker beside it has finished. */
typedef struct {
    ASYNC_CORO_VOID;
    int rounds;
    async_yield_t yield;
} yielder_t;

ASYNC_FN(yielder_t) {
    ASYNC_BEGIN;
    elapsed++;
    counter++;
    for (; !async_task_is_finished(&tasks[0]) && self->rounds < 100; self->rounds++)
        AWAIT(self->yield, async_yield());
    ASYNC_END;
}

TEST(a_task_that_yields_holds_back_lower_levels_and_not_its_own_timers) {
    yielder_t yielder = ASYNC_NEW(yielder_t);
    begin();
    spawn_ticker(LOW, 1, 1, 0);
    spawn(LOW, &yielder.future);
    machine_delay(8);
    assert_true(async_task_is_finished(&tasks[1]));
    assert_in_range(yielder.rounds, 1, 17);
    finish(1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_are_on_time_above_busy_tasks),
        cmocka_unit_test(a_channel_upwards_loses_nothing),
        cmocka_unit_test(a_channel_downwards_loses_nothing),
        cmocka_unit_test(timers_armed_and_cancelled_under_preemption_stay_right),
        cmocka_unit_test(a_mutex_is_shared_by_all_three),
        cmocka_unit_test(a_close_from_above_or_below_ends_every_task),
        cmocka_unit_test(a_handler_spawns_and_aborts_during_a_close),
        cmocka_unit_test(a_task_that_yields_holds_back_lower_levels_and_not_its_own_timers),
    };
    async_tick_park_init(&ticks, &source);
    levels_start(run_level);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
