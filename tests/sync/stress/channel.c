/* SPDX-License-Identifier: MIT */
/* Every value is delivered once and in order, or is still its sender's. */
#include "harness.h"

enum { MOST_PRODUCERS = 6, MOST_CONSUMERS = 5, VALUES = 40, BATCH = 3 };

typedef struct {
    int producer, number;
} value_t;

typedef ASYNC_CHANNEL(value_t *) values_t;

/* Its plain members are each written by one owner at a time. */
typedef struct {
    values_t *channel;
    value_t **storage;
    bool closes_early;
    atomic_int producers, consumers;
    bool sent[MOST_PRODUCERS][VALUES];
    int received[MOST_PRODUCERS][VALUES];
} ledger_t;

static void free_channel(ledger_t *ledger) {
    free(ledger->channel);
    free(ledger->storage);
}

typedef struct {
    ASYNC_CORO_VOID;
    ledger_t *ledger;
    uint64_t seed;
    int index, number;
    value_t *value;
    async_channel_send_t send;
    async_timeout_t timer;
} producer_t;

static void settle(producer_t *self, bool sent) {
    self->ledger->sent[self->index][self->number] = sent;
    if (!sent) free(self->value);
    self->value = NULL;
    self->send = (async_channel_send_t){0};
}

ASYNC_FN(producer_t) {
    ASYNC_BEGIN;
    for (; self->number < VALUES; self->number++) {
        self->value = copy_to_heap(&(value_t){self->index, self->number}, sizeof(value_t));
        if (below(&self->seed, 4) == 0) {
            settle(self, async_channel_try_send(self->ledger->channel, &self->value) == 0);
            continue;
        }
        AWAIT_WITHIN(self->timer, patience_ns(&self->seed), self->send,
                     async_channel_send(self->ledger->channel, &self->value));
        CHECK((self->timer.error == 0) == async_succeeded(&self->send));
        settle(self, self->timer.error == 0);
        if (self->ledger->closes_early && below(&self->seed, 50) == 0)
            async_channel_close(self->ledger->channel);
    }
    ASYNC_FINALLY {
        if (self->value) settle(self, async_succeeded(&self->send));
        if (--self->ledger->producers == 0) async_channel_close(self->ledger->channel);
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    ledger_t *ledger;
    uint64_t seed;
    int next[MOST_PRODUCERS];
    value_t *values[BATCH];
    async_channel_receive_t receive;
    async_timeout_t timer;
} consumer_t;

static void consume(consumer_t *self, size_t count) {
    for (size_t i = 0; i < count; i++) {
        value_t value = *self->values[i];
        free(self->values[i]);
        CHECK(value.number >= self->next[value.producer]);
        self->next[value.producer] = value.number + 1;
        self->ledger->received[value.producer][value.number]++;
    }
}

/* Takes what the last receive brought, if anything. Returns whether the channel has ended. */
static bool collect(consumer_t *self) {
    bool ended = self->receive.error == ASYNC_ECLOSED;
    if (async_succeeded(&self->receive)) consume(self, self->receive.out);
    self->receive = (async_channel_receive_t){0};
    return ended;
}

static async_channel_receive_t receive_some(consumer_t *self) {
    return async_channel_receive_many(self->ledger->channel, self->values,
                                      1 + below(&self->seed, BATCH));
}

/* The last consumer drains the channel. It frees it at once, unless a producer may close it early.
 */
ASYNC_FN(consumer_t) {
    ASYNC_BEGIN;
    do {
        while (below(&self->seed, 4) == 0)
            consume(self, async_channel_try_receive(self->ledger->channel, self->values) == 0);
        AWAIT_WITHIN(self->timer, patience_ns(&self->seed), self->receive, receive_some(self));
    } while (!collect(self) && below(&self->seed, 100));
    ASYNC_FINALLY {
        collect(self);
        if (--self->ledger->consumers == 0) {
            do AWAIT(self->receive, receive_some(self));
            while (!collect(self));
            if (!self->ledger->closes_early) free_channel(self->ledger);
        }
    }
    ASYNC_END;
}

static void play(round_t *round) {
    int producers = 1 + (int)below(&round->seed, MOST_PRODUCERS);
    int consumers = 1 + (int)below(&round->seed, MOST_CONSUMERS);
    size_t capacity = 1 + below(&round->seed, 4);
    ledger_t ledger = {.channel = allocate(sizeof(values_t)),
                       .storage = allocate(capacity * sizeof(value_t *)),
                       .closes_early = below(&round->seed, 4) == 0,
                       .producers = producers,
                       .consumers = consumers};
    CHECK(async_channel_init(ledger.channel, ledger.storage, capacity) == 0);
    for (int i = 0; i < producers; i++)
        round_add(round,
                  ON_HEAP(producer_t, .ledger = &ledger, .seed = split(&round->seed), .index = i));
    for (int i = 0; i < consumers; i++)
        round_add(round, ON_HEAP(consumer_t, .ledger = &ledger, .seed = split(&round->seed)));
    round_finish(round);
    if (ledger.closes_early) free_channel(&ledger);
    for (int i = 0; i < producers; i++)
        for (int n = 0; n < VALUES; n++) CHECK(ledger.received[i][n] == ledger.sent[i][n]);
}

TEST(every_value_has_one_owner) { stress(play, 40); }

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_value_has_one_owner)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
