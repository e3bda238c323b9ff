/* SPDX-License-Identifier: MIT */
/* Waiting on a channel: order, wake-ups, drops and closing. */
#include "fixture.h"

static const int ten = 10, twenty = 20, thirty = 30;
static ints_t *ints;
static async_channel_send_t sends[3];
static async_channel_receive_t receives[3];
static int got[3];

/* Fills a new channel, and queues sends of 10, 20 and 30. */
static void queue_senders(size_t capacity, spy_t *a, spy_t *b, spy_t *c) {
    ints = ints_new(capacity, (int)capacity);
    sends[0] = async_channel_send(ints, &ten);
    sends[1] = async_channel_send(ints, &twenty);
    sends[2] = async_channel_send(ints, &thirty);
    assert_pending(sends[0], &a->cx);
    assert_pending(sends[1], &b->cx);
    assert_pending(sends[2], &c->cx);
}

/* Queues three receives on a new channel. */
static void queue_receivers(spy_t *a, spy_t *b, spy_t *c) {
    ints = ints_new(4, 0);
    for (size_t i = 0; i < 3; i++) {
        got[i] = 0;
        receives[i] = async_channel_receive(ints, &got[i]);
    }
    assert_pending(receives[0], &a->cx);
    assert_pending(receives[1], &b->cx);
    assert_pending(receives[2], &c->cx);
}

static void put(int item) { assert_int_equal(async_channel_try_send(ints, &item), 0); }

SPY_TEST(a_free_slot_is_kept_for_the_first_sender) {
    queue_senders(1, a, b, c);
    assert_pending(sends[0], &a->cx);
    assert_next(ints, 1);
    assert_wakes(1, 0, 0);
    assert_int_equal(async_channel_length(ints), 0);
    assert_int_equal(async_channel_try_send(ints, &ten), ASYNC_EFULL);
    assert_pending(sends[2], &c->cx);
    assert_ready(sends[0], &a->cx, 0);
    assert_next(ints, 10);
    assert_wakes(1, 1, 0);
    assert_ready(sends[1], &b->cx, 0);
    assert_next(ints, 20);
    assert_ready(sends[2], &c->cx, 0);
    assert_next(ints, 30);
}

SPY_TEST(two_items_wake_two_receivers_and_are_kept_for_them) {
    queue_receivers(a, b, c);
    put(1);
    put(2);
    assert_wakes(1, 1, 0);
    assert_int_equal(got[0], 0);
    assert_int_equal(async_channel_try_receive(ints, &got[2]), ASYNC_EEMPTY);
    assert_pending(receives[2], &c->cx);
    assert_ready(receives[0], &a->cx, 0);
    assert_ready(receives[1], &b->cx, 0);
    assert_int_equal(got[0], 1);
    assert_int_equal(got[1], 2);
    assert_dropped(receives[2], &c->cx, ASYNC_ECANCELED);
}

SPY_TEST(two_slots_wake_two_senders) {
    queue_senders(2, a, b, c);
    async_channel_receive_t many = async_channel_receive_many(ints, got, 3);
    assert_ready(many, &c->cx, 0);
    assert_wakes(1, 1, 0);
    assert_ready(sends[0], &a->cx, 0);
    assert_ready(sends[1], &b->cx, 0);
    assert_dropped(sends[2], &c->cx, ASYNC_ECANCELED);
    assert_next(ints, 10);
    assert_next(ints, 20);
}

SPY_TEST(the_latest_waker_is_the_one_woken) {
    queue_receivers(a, b, b);
    assert_pending(receives[0], &c->cx);
    assert_int_equal(a->clones, 0);
    put(1);
    assert_wakes(0, 0, 1);
    for (size_t i = 0; i < 3; i++) assert_dropped(receives[i], &a->cx, ASYNC_ECANCELED);
    assert_next(ints, 1);
}

SPY_TEST(a_dropped_sender_has_sent_nothing_and_hands_its_turn_on) {
    queue_senders(1, a, b, c);
    assert_dropped(sends[1], &b->cx, ASYNC_ECANCELED);
    assert_next(ints, 1);
    assert_dropped(sends[0], &a->cx, ASYNC_ECANCELED);
    assert_wakes(1, 0, 1);
    assert_dropped(sends[2], &c->cx, ASYNC_ECANCELED);
    put(4);
    assert_next(ints, 4);
}

SPY_TEST(a_dropped_receiver_has_taken_nothing_and_hands_its_turn_on) {
    queue_receivers(a, b, c);
    assert_dropped(receives[1], &b->cx, ASYNC_ECANCELED);
    put(1);
    assert_dropped(receives[0], &a->cx, ASYNC_ECANCELED);
    assert_wakes(1, 0, 1);
    assert_ready(receives[2], &c->cx, 0);
    assert_int_equal(got[0] | got[1], 0);
    assert_int_equal(got[2], 1);
}

SPY_TEST(closing_fails_senders_whether_chosen_or_not) {
    queue_senders(2, a, b, c);
    assert_next(ints, 1);
    async_channel_close(ints);
    assert_wakes(1, 1, 1);
    assert_ready(sends[0], &a->cx, ASYNC_ECLOSED);
    assert_dropped(sends[1], &b->cx, ASYNC_ECANCELED);
    assert_ready(sends[2], &c->cx, ASYNC_ECLOSED);
    assert_next(ints, 2);
    assert_int_equal(async_channel_try_receive(ints, got), ASYNC_ECLOSED);
}

SPY_TEST(closing_an_empty_channel_fails_every_receiver) {
    queue_receivers(a, b, c);
    async_channel_close(ints);
    assert_wakes(1, 1, 1);
    assert_ready(receives[2], &c->cx, ASYNC_ECLOSED);
    assert_dropped(receives[1], &b->cx, ASYNC_ECANCELED);
    assert_ready(receives[0], &a->cx, ASYNC_ECLOSED);
}

SPY_TEST(the_last_item_of_a_closed_channel_outlives_its_chosen_receiver) {
    queue_receivers(a, b, c);
    put(1);
    async_channel_close(ints);
    assert_pending(receives[1], &b->cx);
    assert_dropped(receives[0], &a->cx, ASYNC_ECANCELED);
    assert_wakes(1, 1, 0);
    assert_ready(receives[1], &b->cx, 0);
    assert_int_equal(got[1], 1);
    assert_wakes(1, 1, 1);
    assert_ready(receives[2], &c->cx, ASYNC_ECLOSED);
}

/* The first wake ends every receive and spoils their memory, with the close still under way. */
static void end_everything(void *data, uintptr_t tag) {
    spy_t *spy = data;
    (void)tag;
    spy->wakes++;
    assert_true(async_channel_is_closed(ints));
    assert_ready(receives[0], &spy->cx, ASYNC_ECLOSED);
    assert_ready(receives[1], &spy->cx, ASYNC_ECLOSED);
    assert_dropped(receives[2], &spy->cx, ASYNC_ECANCELED);
    __builtin_memset(receives, 0xff, sizeof receives);
    __builtin_memset(ints, 0xff, sizeof *ints);
}

SPY_TEST(a_waker_may_use_and_free_the_channel) {
    a->target.wake = end_everything;
    queue_receivers(a, b, c);
    assert_true(async_channel_close(ints));
    assert_wakes(1, 0, 0);
    for (size_t i = 0; i < sizeof *ints; i++) assert_int_equal(((unsigned char *)ints)[i], 0xff);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_free_slot_is_kept_for_the_first_sender),
        cmocka_unit_test(two_items_wake_two_receivers_and_are_kept_for_them),
        cmocka_unit_test(two_slots_wake_two_senders),
        cmocka_unit_test(the_latest_waker_is_the_one_woken),
        cmocka_unit_test(a_dropped_sender_has_sent_nothing_and_hands_its_turn_on),
        cmocka_unit_test(a_dropped_receiver_has_taken_nothing_and_hands_its_turn_on),
        cmocka_unit_test(closing_fails_senders_whether_chosen_or_not),
        cmocka_unit_test(closing_an_empty_channel_fails_every_receiver),
        cmocka_unit_test(the_last_item_of_a_closed_channel_outlives_its_chosen_receiver),
        cmocka_unit_test(a_waker_may_use_and_free_the_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
