/* SPDX-License-Identifier: MIT */
/* Oneshots, promises, notifications and tokens: no signal is lost, and the waiter may free the
 * primitive while the signaller is still inside its call. */
#include "harness.h"

enum { PAIRS = MOST_ACTORS / 2, NOTHING = 0 };

typedef enum { ONESHOT, PROMISE, NOTIFY, TOKEN, KINDS } kind_t;

typedef ASYNC_ONESHOT(int) oneshot_t;
typedef ASYNC_PROMISES(int) promises_t;
typedef ASYNC_PROMISE_SLOT(int) slot_t;

typedef struct {
    oneshot_t oneshot;
    promises_t promises;
    slot_t slot;
    async_notify_t notify;
    async_token_t parent, child;
} primitives_t;

/* `sent` is written before the signal, so TSan checks that the signal publishes it. */
typedef struct {
    kind_t kind;
    primitives_t *primitives;
    async_promise_id_t id;
    int sent, received;
} pair_t;

typedef struct {
    ASYNC_CORO_VOID;
    pair_t *pair;
    uint64_t seed;
    dawdle_t dawdle;
} signaller_t;

static void give_signal(pair_t *pair, int value) {
    primitives_t *to = pair->primitives;
    pair->sent = value;
    if (pair->kind == ONESHOT)
        CHECK(value ? async_oneshot_send(&to->oneshot, &value) == 0
                    : async_oneshot_close(&to->oneshot));
    else if (pair->kind == PROMISE)
        CHECK(value ? async_promise_resolve(&to->promises, pair->id, &value)
                    : async_promise_abandon(&to->promises, pair->id));
    else if (pair->kind == NOTIFY)
        async_notify_one(&to->notify);
    else
        CHECK(async_token_cancel(&to->parent));
}

ASYNC_FN(signaller_t) {
    ASYNC_BEGIN;
    while (below(&self->seed, 6)) AWAIT(self->dawdle, dawdle(&self->seed));
    ASYNC_FINALLY {
        give_signal(self->pair, self->error ? NOTHING : 1 + (int)below(&self->seed, 1000));
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    pair_t *pair;
    uint64_t seed;
    async_future_t *wait;
    async_oneshot_receive_t receive;
    async_promise_t promise;
    async_notify_wait_t notified;
    async_token_wait_t cancelled;
    async_timeout_t timer;
} waiter_t;

static async_future_t *new_wait(waiter_t *self) {
    primitives_t *on = self->pair->primitives;
    if (self->pair->kind == ONESHOT) {
        self->receive = async_oneshot_receive(&on->oneshot, &self->pair->received);
        return self->wait = &self->receive.future;
    }
    if (self->pair->kind == NOTIFY) {
        self->notified = async_notify_wait(&on->notify);
        return self->wait = &self->notified.future;
    }
    self->cancelled = async_token_wait(&on->child);
    return self->wait = &self->cancelled.future;
}

static bool has_signal(const waiter_t *self) {
    return self->wait && self->wait->error != ASYNC_ECANCELED;
}

static void check_and_free(pair_t *pair, int error) {
    int failure = pair->kind == ONESHOT ? ASYNC_ECLOSED : pair->kind == PROMISE ? ASYNC_EBROKEN : 0;
    async_token_close(&pair->primitives->child);
    async_token_close(&pair->primitives->parent);
    free(pair->primitives);
    CHECK(error == (pair->sent == NOTHING ? failure : 0));
    CHECK(!failure || pair->received == pair->sent);
}

/* Dropping a promise would give it up, so that kind waits only at the end. */
ASYNC_FN(waiter_t) {
    ASYNC_BEGIN;
    while (self->pair->kind != PROMISE && !has_signal(self))
        AWAIT(self->timer, async_timeout(patience_ns(&self->seed), new_wait(self)));
    ASYNC_FINALLY {
        if (self->pair->kind == PROMISE) {
            AWAIT(self->promise);
            self->wait = &self->promise.future;
        }
        if (!has_signal(self)) AWAIT(self->timer, async_timeout(ASYNC_FOREVER, new_wait(self)));
        check_and_free(self->pair, self->wait->error);
    }
    ASYNC_END;
}

static void play_pairs(round_t *round) {
    pair_t pairs[PAIRS];
    for (pair_t *pair = pairs; pair < pairs + PAIRS; pair++) {
        primitives_t *primitives = allocate(sizeof *primitives);
        async_promise_t promise = {0};
        *pair = (pair_t){.kind = (kind_t)below(&round->seed, KINDS), .primitives = primitives};
        async_token_init(&primitives->child, &primitives->parent);
        CHECK(async_promises_init(&primitives->promises, &primitives->slot, 1) == 0);
        if (pair->kind == PROMISE) promise = async_promise(&primitives->promises, &pair->received);
        pair->id = promise.id;
        round_add(round,
                  ON_HEAP(waiter_t, .pair = pair, .seed = split(&round->seed), .promise = promise));
        round_add(round, ON_HEAP(signaller_t, .pair = pair, .seed = split(&round->seed)));
    }
    round_finish(round);
}

TEST(every_signal_arrives) { stress(play_pairs, 40); }

enum { CALLERS = 6, CALLS = 20, SLOTS = 4 };

/* Callers give up on promises while an answerer resolves them, and their slots are reused. */
typedef struct {
    promises_t promises;
    slot_t slots[SLOTS];
    ASYNC_CHANNEL(async_promise_id_t) ids;
    async_promise_id_t storage[CALLERS * CALLS];
    atomic_int callers, resolved, delivered;
} exchange_t;

typedef struct {
    ASYNC_CORO_VOID;
    exchange_t *exchange;
    uint64_t seed;
    int calls, answer;
    async_promise_id_t id;
    async_promise_t promise;
    async_timeout_t timer;
} caller_t;

static void count_answer(caller_t *self) {
    if (async_succeeded(&self->promise)) {
        CHECK(self->answer == (int)self->id);
        self->exchange->delivered++;
    }
    self->promise = (async_promise_t){0};
}

ASYNC_FN(caller_t) {
    ASYNC_BEGIN;
    for (; self->calls < CALLS; self->calls++) {
        self->promise = async_promise(&self->exchange->promises, &self->answer);
        self->id = self->promise.id;
        if (self->id) CHECK(async_channel_try_send(&self->exchange->ids, &self->id) == 0);
        AWAIT_WITHIN(self->timer, patience_ns(&self->seed), self->promise);
        count_answer(self);
    }
    ASYNC_FINALLY {
        count_answer(self);
        if (--self->exchange->callers == 0) async_channel_close(&self->exchange->ids);
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    exchange_t *exchange;
    uint64_t seed;
    async_promise_id_t id;
    async_channel_receive_t receive;
    dawdle_t dawdle;
} answerer_t;

/* It works in ASYNC_FINALLY, where it cannot be cancelled. */
ASYNC_FN(answerer_t) {
    ASYNC_BEGIN;
    ASYNC_FINALLY {
        for (;;) {
            AWAIT(self->receive, async_channel_receive(&self->exchange->ids, &self->id));
            if (self->receive.error) break;
            AWAIT(self->dawdle, dawdle(&self->seed));
            self->exchange->resolved +=
                async_promise_resolve(&self->exchange->promises, self->id, &(int){(int)self->id});
        }
    }
    ASYNC_END;
}

static void play_exchange(round_t *round) {
    exchange_t exchange = {.callers = CALLERS};
    CHECK(async_promises_init(&exchange.promises, exchange.slots, SLOTS) == 0);
    CHECK(async_channel_init(&exchange.ids, exchange.storage, COUNT_OF(exchange.storage)) == 0);
    for (int i = 0; i < 2; i++)
        round_add(round, ON_HEAP(answerer_t, .exchange = &exchange, .seed = split(&round->seed)));
    for (int i = 0; i < CALLERS; i++)
        round_add(round, ON_HEAP(caller_t, .exchange = &exchange, .seed = split(&round->seed)));
    round_finish(round);
    CHECK(exchange.resolved == exchange.delivered);
}

TEST(a_promise_that_took_a_value_delivers_it) { stress(play_exchange, 20); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_signal_arrives),
        cmocka_unit_test(a_promise_that_took_a_value_delivers_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
