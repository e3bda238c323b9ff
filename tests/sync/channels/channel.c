/* SPDX-License-Identifier: MIT */
/* Channels, where nobody has to wait. */
#include "fixture.h"
#include "panic.h"

TEST(impossible_storage_is_refused) {
    int storage[1], *none = NULL;
    ints_t ints;
    assert_int_equal(async_channel_init(&ints, storage, 0), ASYNC_EINVAL);
    assert_int_equal(async_channel_init(&ints, none, 1), ASYNC_EINVAL);
    assert_int_equal(async_channel_init(&ints, storage, SIZE_MAX / 2), ASYNC_EINVAL);
}

TEST(a_zeroed_channel_panics) {
    static ints_t ints;
    static int item;
    static async_channel_send_t send;
    async_context_t cx = async_context_noop();
    send = async_channel_send(&ints, &item);
    assert_panics("async_channel_init", async_channel_try_send(&ints, &item));
    assert_panics("async_channel_init", async_channel_try_receive(&ints, &item));
    assert_panics("async_channel_init", async_future_poll(&send.future, &cx));
}

TEST(a_static_channel_keeps_order_round_its_ring) {
    static int storage[3];
    static ints_t ints = ASYNC_CHANNEL_INIT(storage);
    assert_int_equal(async_channel_capacity(&ints), 3);
    assert_int_equal(async_channel_try_send(&ints, &(int){0}), 0);
    for (int i = 1; i < 10; i++) {
        assert_int_equal(async_channel_try_send(&ints, &i), 0);
        assert_int_equal(async_channel_length(&ints), 2);
        assert_next(&ints, i - 1);
    }
}

TEST(full_empty_and_closed_differ) {
    ints_t *ints = ints_new(1, 0);
    int item = 7;
    assert_int_equal(async_channel_try_receive(ints, &item), ASYNC_EEMPTY);
    assert_int_equal(async_channel_try_send(ints, &item), 0);
    assert_int_equal(async_channel_try_send(ints, &item), ASYNC_EFULL);
    assert_false(async_channel_is_closed(ints));
    assert_true(async_channel_close(ints));
    assert_false(async_channel_close(ints));
    assert_true(async_channel_is_closed(ints));
    assert_int_equal(async_channel_try_send(ints, &item), ASYNC_ECLOSED);
    assert_next(ints, 7);
    assert_int_equal(async_channel_try_receive(ints, &item), ASYNC_ECLOSED);
}

/* The items lie at odd addresses, and the byte on either side of the received one must survive. */
#define assert_carries_bytes(size)                                            \
    do {                                                                      \
        typedef char item_t[size];                                            \
        _Alignas(8) struct {                                                  \
            char before;                                                      \
            item_t got;                                                       \
            char after;                                                       \
            item_t sent, storage[2];                                          \
        } m = {0};                                                            \
        ASYNC_CHANNEL(item_t) channel = ASYNC_CHANNEL_INIT(m.storage);        \
        for (int lap = 1; lap <= 3; lap++) {                                  \
            for (int i = 0; i < (size); i++) m.sent[i] = (char)(lap + i);     \
            assert_int_equal(async_channel_try_send(&channel, &m.sent), 0);   \
            assert_int_equal(async_channel_try_receive(&channel, &m.got), 0); \
            assert_true(__builtin_memcmp(m.got, m.sent, size) == 0);          \
            assert_int_equal(m.before | m.after, 0);                          \
        }                                                                     \
    } while (0)

TEST(items_of_any_size_and_alignment_arrive_whole) {
    assert_carries_bytes(1);
    assert_carries_bytes(4);
    assert_carries_bytes(7);
    assert_carries_bytes(8);
    assert_carries_bytes(40);
}

TEST(arguments_are_evaluated_once) {
    ints_t *channels[] = {ints_new(2, 0), NULL}, **channel = channels;
    const int items[] = {5, 6}, *item = items;
    assert_int_equal(async_channel_try_send(*channel++, item++), 0);
    assert_ptr_equal(channel, &channels[1]);
    assert_ptr_equal(item, &items[1]);
}

SPY_TEST(futures_do_nothing_until_polled) {
    ints_t *ints = ints_new(2, 1);
    int in = 2, out = 0;
    async_channel_send_t send = async_channel_send(ints, &in), unsent = send;
    async_channel_receive_t receive = async_channel_receive(ints, &out), unreceived = receive;
    assert_dropped(unsent, &a->cx, ASYNC_ECANCELED);
    assert_dropped(unreceived, &a->cx, ASYNC_ECANCELED);
    assert_int_equal(async_channel_length(ints), 1);
    in = 3;
    assert_ready(send, &a->cx, 0);
    assert_ready(receive, &a->cx, 0);
    assert_int_equal(out, 1);
    assert_int_equal(receive.out, 1);
    assert_dropped(send, &a->cx, 0);
    assert_dropped(receive, &a->cx, 0);
    assert_next(ints, 3);
}

SPY_TEST(receive_many_takes_what_there_is_across_the_end_of_the_ring) {
    ints_t *ints = ints_new(4, 4);
    int items[8] = {0};
    async_channel_receive_t many = async_channel_receive_many(ints, items, 0);
    assert_ready(many, &a->cx, ASYNC_EINVAL);
    many = async_channel_receive_many(ints, items, 3);
    assert_ready(many, &a->cx, 0);
    assert_int_equal(many.out, 3);
    for (int i = 0; i < 4; i++) assert_int_equal(items[i], i < 3 ? i + 1 : 0);
    for (int i = 5; i <= 7; i++) assert_int_equal(async_channel_try_send(ints, &i), 0);
    async_channel_close(ints);
    many = async_channel_receive_many(ints, items, 8);
    assert_ready(many, &a->cx, 0);
    assert_int_equal(many.out, 4);
    for (int i = 0; i < 5; i++) assert_int_equal(items[i], i < 4 ? i + 4 : 0);
    many = async_channel_receive_many(ints, items, 8);
    assert_ready(many, &a->cx, ASYNC_ECLOSED);
    assert_int_equal(many.out, 0);
}

SPY_TEST(a_ready_channel_yields_when_the_budget_is_spent) {
    ints_t *ints = ints_new(4, 2);
    int item = 0;
    async_channel_send_t send = async_channel_send(ints, &item), late_send = send;
    async_channel_receive_t receive = async_channel_receive(ints, &item), late_receive = receive;
    a->cx.budget = 2;
    assert_ready(send, &a->cx, 0);
    assert_ready(receive, &a->cx, 0);
    assert_pending(late_send, &a->cx);
    assert_pending(late_receive, &a->cx);
    assert_int_equal(a->wakes, 2);
    assert_dropped(late_send, &a->cx, ASYNC_ECANCELED);
    assert_dropped(late_receive, &a->cx, ASYNC_ECANCELED);
    assert_int_equal(async_channel_length(ints), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(impossible_storage_is_refused),
        cmocka_unit_test(a_zeroed_channel_panics),
        cmocka_unit_test(a_static_channel_keeps_order_round_its_ring),
        cmocka_unit_test(full_empty_and_closed_differ),
        cmocka_unit_test(items_of_any_size_and_alignment_arrive_whole),
        cmocka_unit_test(arguments_are_evaluated_once),
        cmocka_unit_test(futures_do_nothing_until_polled),
        cmocka_unit_test(receive_many_takes_what_there_is_across_the_end_of_the_ring),
        cmocka_unit_test(a_ready_channel_yields_when_the_budget_is_spent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
