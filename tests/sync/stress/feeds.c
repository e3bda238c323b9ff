/* SPDX-License-Identifier: MIT */
/* Broadcasts and latests: values arrive whole and in order, and a lag accounts for all the rest.
 * Receivers time out, are aborted and are freed while the sends go on. */
#include "harness.h"

enum { SENDERS = 3, RECEIVERS = 4, VALUES = 40 };

typedef struct {
    int sender, number, sum;
} value_t;

typedef struct {
    ASYNC_BROADCAST(value_t) news;
    ASYNC_LATEST(value_t) level;
    value_t storage[7];
    atomic_int senders, sent;
} feeds_t;

typedef struct {
    ASYNC_CORO_VOID;
    feeds_t *feeds;
    uint64_t seed;
    value_t value;
    dawdle_t dawdle;
} sender_t;

ASYNC_FN(sender_t) {
    ASYNC_BEGIN;
    while (++self->value.number <= VALUES) {
        self->value.sum = self->value.sender + self->value.number;
        CHECK(async_broadcast_send(&self->feeds->news, &self->value) == 0);
        CHECK(async_latest_set(&self->feeds->level, &self->value) == 0);
        atomic_fetch_add_explicit(&self->feeds->sent, 1, memory_order_relaxed);
        AWAIT_TRY(self->dawdle, dawdle(&self->seed));
    }
    ASYNC_FINALLY {
        if (atomic_fetch_sub(&self->feeds->senders, 1) == 1)
            CHECK(async_broadcast_close(&self->feeds->news) &&
                  async_latest_close(&self->feeds->level));
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    feeds_t *feeds;
    uint64_t seed;
    bool of_latest;
    async_broadcast_cursor_t news_cursor;
    async_latest_cursor_t level_cursor;
    value_t value, newest;
    int last[SENDERS], accounted;
    async_any_t op;
    async_timeout_t timer;
} receiver_t;

static void note_value(receiver_t *self) {
    CHECK(self->value.sum == self->value.sender + self->value.number);
    CHECK(self->value.number > self->last[self->value.sender]);
    self->last[self->value.sender] = self->value.number;
    self->accounted++;
}

ASYNC_FN(receiver_t) {
    ASYNC_BEGIN;
    do {
        if (self->of_latest)
            ASYNC_PUT(self->op,
                      async_latest_receive(&self->feeds->level, &self->level_cursor, &self->value));
        else
            ASYNC_PUT(self->op, async_broadcast_receive(&self->feeds->news, &self->news_cursor,
                                                        &self->value));
        AWAIT(self->timer, async_timeout(patience_ns(&self->seed), &self->op.future));
        if (self->timer.error == 0) note_value(self);
        if (self->timer.error == ASYNC_ELAGGED) self->accounted += (int)self->news_cursor.missed;
    } while (self->timer.error != ASYNC_ECLOSED);
    if (!self->of_latest)
        CHECK(self->accounted == atomic_load(&self->feeds->sent));
    else if (async_latest_get(&self->feeds->level, &self->newest) == 0)
        CHECK(self->newest.sender == self->value.sender && self->newest.sum == self->value.sum);
    ASYNC_END;
}

static void play(round_t *round) {
    feeds_t *feeds = allocate(sizeof *feeds);
    *feeds = (feeds_t){.senders = SENDERS};
    size_t capacity = 1 + below(&round->seed, COUNT_OF(feeds->storage));
    CHECK(async_broadcast_init(&feeds->news, feeds->storage, capacity) == 0);
    for (int i = 0; i < 2 * RECEIVERS; i++)
        round_add(round, ON_HEAP(receiver_t, .feeds = feeds, .seed = split(&round->seed),
                                 .of_latest = i < RECEIVERS));
    for (int i = 0; i < SENDERS; i++)
        round_add(round, ON_HEAP(sender_t, .feeds = feeds, .seed = split(&round->seed),
                                 .value.sender = i));
    round_finish(round);
    free(feeds);
}

TEST(receivers_account_for_every_value) { stress(play, RACE_ROUNDS(60)); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(receivers_account_for_every_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
