/* SPDX-License-Identifier: MIT */
/* A timer interrupt at varying periods feeds a channel, whose receivers time out and are cancelled.
 * The same interrupt moves the clock, so values and deadlines often come together. */
#include "machine.h"
#include "test.h"
#include <libasync/sync.h>
#include <libasync/time.h>
#include <stdlib.h>

enum { VALUES = 100000, WATCHDOG = 10000000, MOST_REFUSED = 100 * VALUES };

static uint32_t storage[4];
static ASYNC_CHANNEL(uint32_t) values = ASYNC_CHANNEL_INIT(storage);
static async_token_t token;
static volatile uint32_t interrupts, accepted, refused;
static uint32_t received, misplaced, timeouts, cancels, sleeps;

static void deadlock(void) {
    print_message("stuck after accepting %lu values\n", (unsigned long)accepted);
    exit(EXIT_FAILURE);
}

/* Bursts that fill the channel, and lulls in which the executor falls asleep. */
static void produce(void) {
    static uint64_t seed = 1;
    uint32_t random = test_random(&seed);
    uint32_t value = accepted;
    interrupts++;
    if (async_channel_try_send(&values, &value) == 0)
        accepted++;
    else if (++refused == MOST_REFUSED)
        deadlock();
    if (random % 16 == 0) (void)async_token_cancel(&token);

    if (accepted < VALUES) {
        machine_interrupt_after(200 + (random >> 8) % (interrupts & 64 ? 600 : 4000), produce);
    } else {
        (void)async_channel_close(&values);
        machine_interrupt_after(WATCHDOG, deadlock);
    }
}

/* A clock of 1 MHz that wraps every 256 ticks. */
static uint32_t read_counter(void) { return interrupts; }

static int64_t now(void) {
    static async_ticks_t ticks;
    return async_ticks_to_ns(async_ticks_widen(&ticks, read_counter, 8), 1000000);
}

static void sleep_counted(int64_t timeout_ns) {
    sleeps++;
    machine_sleep(timeout_ns);
}

typedef enum { PLAIN, TIMED, CANCELLED } style_t;

typedef struct {
    ASYNC_CORO(uint32_t);
    style_t style;
    uint32_t value;
    async_channel_receive_t receive;
    async_timeout_t timer;
    async_with_token_t guard;
} consumer_t;

static void renew_token(void) {
    uint32_t saved = async_critical_enter();
    async_token_init(&token, NULL);
    async_critical_exit(saved);
}

/* A value is counted in the poll that takes it, so a lost or repeated one breaks the order. */
ASYNC_FN(consumer_t) {
    ASYNC_BEGIN;
    do {
        self->receive = async_channel_receive(&values, &self->value);
        if (self->style == TIMED) {
            AWAIT_WITHIN(self->timer, ASYNC_US(1 + received % 4), self->receive);
            timeouts += self->timer.error == ASYNC_ETIMEDOUT;
        } else if (self->style == CANCELLED) {
            AWAIT(self->guard, async_with_token(&token, &self->receive.future));
            if (self->guard.error == ASYNC_ECANCELED) {
                cancels++;
                renew_token();
            }
        } else {
            AWAIT(self->receive);
        }
        if (self->receive.error == 0) {
            misplaced += self->value != received++;
            self->out++;
        }
    } while (self->receive.error != ASYNC_ECLOSED);
    ASYNC_RETURN(self->out);
    ASYNC_END;
}

TEST(each_accepted_value_arrives_once) {
    static const async_board_t board = {.now = now, .sleep = sleep_counted};
    static async_board_park_t park;
    static async_timers_t timers;
    static async_local_t local;
    static consumer_t consumers[CANCELLED + 1];
    static async_task_t tasks[COUNT_OF(consumers)];
    async_board_park_init(&park, &board);
    async_timers_init(&timers, &park.park);
    async_local_init(&local, &timers.park);
    for (style_t style = PLAIN; style <= CANCELLED; style++) {
        consumers[style] = ASYNC_NEW(consumer_t, .style = style);
        assert_int_equal(async_spawn(&local.executor, &tasks[style], &consumers[style].future), 0);
    }

    machine_interrupt_now(produce);
    assert_int_equal(async_local_run(&local), 0);
    machine_stop_timer();

    assert_int_equal(received, VALUES);
    assert_int_equal(misplaced, 0);
    assert_int_equal(async_timers_count(&timers), 0);
    /* The run met everything that it is meant to. */
    for (size_t i = 0; i < COUNT_OF(consumers); i++) assert_in_range(consumers[i].out, 100, VALUES);
    assert_in_range(refused, 100, MOST_REFUSED);
    assert_in_range(timeouts, 100, interrupts);
    assert_in_range(cancels, 100, interrupts);
    assert_in_range(sleeps, 100, interrupts);
    print_message("%lu refused, %lu timeouts, %lu cancels, %lu sleeps\n", (unsigned long)refused,
                  (unsigned long)timeouts, (unsigned long)cancels, (unsigned long)sleeps);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_accepted_value_arrives_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
