/* SPDX-License-Identifier: MIT */
/* A broadcast and a latest against models, under seeded random operations. The items are 1, 2, 3
 * and so on, so the model of a receiver is the last item that it has passed. */
#include "fixture.h"

enum { RECEIVERS = 4, STEPS = 200 };

typedef struct {
    async_broadcast_cursor_t news_cursor;
    async_latest_cursor_t level_cursor;
    union {
        async_future_t future;
        async_broadcast_receive_t news;
        async_latest_receive_t level;
    } receive;
    spy_t spy;
    int got, passed, wakes;
    bool started, queued;
} receiver_t;

static ASYNC_BROADCAST(int) news;
typedef ASYNC_LATEST(int) level_t;
static level_t level;
static receiver_t receivers[RECEIVERS];
static int sent, capacity;
static bool closed, is_latest;

static void check_outcome(receiver_t *r, int code) {
    int missed = sent - r->passed - capacity, item = 0;
    if (r->passed == sent) {
        assert_int_equal(code, closed ? ASYNC_ECLOSED : ASYNC_EEMPTY);
    } else if (!is_latest && missed > 0) {
        assert_int_equal(code, ASYNC_ELAGGED);
        assert_true(r->news_cursor.missed == (uint64_t)missed);
        r->passed += missed;
    } else {
        assert_int_equal(code, 0);
        item = r->passed = is_latest ? sent : r->passed + 1;
    }
    assert_int_equal(r->got, item);
    r->got = 0;
}

static void expect_wakes(void) {
    for (receiver_t *r = receivers; r < receivers + RECEIVERS; r++) {
        r->wakes += r->queued;
        r->queued = false;
    }
}

static void send_next(void) {
    int item = sent + 1;
    int code = is_latest ? async_latest_set(&level, &item) : async_broadcast_send(&news, &item);
    assert_int_equal(code, closed ? ASYNC_ECLOSED : 0);
    sent += !closed;
    expect_wakes();
}

static void close_feed(void) {
    assert_true((is_latest ? async_latest_close(&level) : async_broadcast_close(&news)) != closed);
    closed = true;
    expect_wakes();
}

static void poll_receive(receiver_t *r) {
    if (!r->started && is_latest)
        r->receive.level = async_latest_receive(&level, &r->level_cursor, &r->got);
    else if (!r->started)
        r->receive.news = async_broadcast_receive(&news, &r->news_cursor, &r->got);
    r->started = r->queued = async_future_poll(&r->receive.future, &r->spy.cx) == ASYNC_PENDING;
    assert_int_not_equal(r->receive.future.error, ASYNC_EEMPTY);
    check_outcome(r, r->started ? ASYNC_EEMPTY : r->receive.future.error);
}

static void try_receive(receiver_t *r) {
    check_outcome(r, is_latest ? async_latest_try_receive(&level, &r->level_cursor, &r->got)
                               : async_broadcast_try_receive(&news, &r->news_cursor, &r->got));
}

static void drop_receive(receiver_t *r) {
    if (r->started)
        assert_int_equal(async_future_drop(&r->receive.future, &r->spy.cx), ASYNC_READY);
    r->started = r->queued = false;
    assert_int_equal(r->spy.clones, 0);
}

static void subscribe(receiver_t *r) {
    drop_receive(r);
    r->news_cursor = async_broadcast_subscribe(&news);
    r->level_cursor = (async_latest_cursor_t){0};
    r->passed = is_latest ? 0 : sent;
}

static void play(uint64_t seed) {
    static int storage[5];
    static void (*const moves[])(receiver_t *) = {
        poll_receive, poll_receive, poll_receive, poll_receive,
        try_receive,  drop_receive, subscribe,
    };
    capacity = 1 + (int)(test_random(&seed) % COUNT_OF(storage));
    assert_int_equal(async_broadcast_init(&news, storage, (size_t)capacity), 0);
    news.broadcast_.feed.count = UINT32_MAX - test_random(&seed) % 32;
    level = (level_t){0};
    sent = 0;
    closed = false;
    for (receiver_t *r = receivers; r < receivers + RECEIVERS; r++) {
        *r = (receiver_t){0};
        spy_init(&r->spy);
        subscribe(r);
    }
    for (int step = 0; step < STEPS; step++) {
        uint32_t choice = test_random(&seed) % 256;
        if (choice == 0)
            close_feed();
        else if (choice < 48)
            send_next();
        else
            moves[choice % COUNT_OF(moves)](&receivers[test_random(&seed) % RECEIVERS]);
        for (int i = 0; i < RECEIVERS; i++)
            assert_int_equal(receivers[i].spy.wakes, receivers[i].wakes);
    }
    for (int i = 0; i < RECEIVERS; i++) drop_receive(&receivers[i]);
}

TEST(a_broadcast_agrees_with_its_model) {
    is_latest = false;
    for (uint64_t seed = 1; seed <= MANY(1000, 100); seed++) play(seed);
}

TEST(a_latest_agrees_with_its_model) {
    is_latest = true;
    for (uint64_t seed = 1; seed <= MANY(1000, 100); seed++) play(seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_broadcast_agrees_with_its_model),
        cmocka_unit_test(a_latest_agrees_with_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
