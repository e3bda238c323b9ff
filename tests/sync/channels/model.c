/* SPDX-License-Identifier: MIT */
/* Seeded random operations on a channel agree with a model that keeps no counts and no queues.
 *
 * In the model, waiters hold tickets. One may go on if fewer of its side hold an earlier ticket
 * than there are free slots, or items. Each must have been woken exactly when that became so.
 */
#include "fixture.h"

enum { ACTORS = 6, MOST = 4, STEPS = 300, SEEDS = ASYNC_HOSTED ? 1000 : 20 };

typedef enum { IDLE, SENDING, RECEIVING } role_t;

typedef struct {
    role_t role;
    int ticket; /* 0 until it has waited */
    intptr_t items[MOST];
    size_t most;
    spy_t spy;
    async_channel_send_t send;
    async_channel_receive_t receive;
} actor_t;

/* Items of a pointer's size take one copy of the quick polls with a budget, and the other without.
 */
static struct {
    ASYNC_CHANNEL(intptr_t) channel;
    actor_t actors[ACTORS];
    intptr_t storage[5], items[8];
    int length, capacity, serial;
    bool closed;
} model;

/* The waiters in `role` that are ahead of `ticket`, or all of them for a newcomer. */
static int ahead_of(role_t role, int ticket) {
    int count = 0;
    for (actor_t *other = model.actors; other < model.actors + ACTORS; other++)
        count += other->role == role && other->ticket && (!ticket || other->ticket < ticket);
    return count;
}

static int expect(role_t role, int ticket) {
    if (model.closed && (role == SENDING || model.length == 0)) return ASYNC_ECLOSED;
    if (role == RECEIVING) return ahead_of(role, ticket) < model.length ? 0 : ASYNC_EEMPTY;
    return ahead_of(role, ticket) < model.capacity - model.length ? 0 : ASYNC_EFULL;
}

static bool must_wait(int error) { return error == ASYNC_EFULL || error == ASYNC_EEMPTY; }

static void received(const intptr_t *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(items[i], model.items[0]);
        for (int j = 1; j < model.length; j++) model.items[j - 1] = model.items[j];
        model.length--;
    }
}

static void start(actor_t *actor, uint32_t choice) {
    actor->role = choice % 2 ? SENDING : RECEIVING;
    actor->most = choice / 2 % 2 ? 1 : 1 + choice / 4 % MOST;
    actor->items[0] = ++model.serial;
    actor->ticket = 0;
    spy_init(&actor->spy);
    if (actor->role == SENDING)
        actor->send = async_channel_send(&model.channel, actor->items);
    else
        actor->receive = async_channel_receive_many(&model.channel, actor->items, actor->most);
}

static async_future_t *future_of(actor_t *actor) {
    return actor->role == SENDING ? &actor->send.future : &actor->receive.future;
}

static void advance(actor_t *actor, uint32_t budget) {
    role_t role = actor->role;
    int expected = expect(role, actor->ticket);
    actor->spy.cx.budget = budget;
    async_poll_t poll = async_future_poll(future_of(actor), &actor->spy.cx);
    assert_int_equal(poll, must_wait(expected) ? ASYNC_PENDING : ASYNC_READY);
    if (poll == ASYNC_PENDING) {
        if (!actor->ticket) actor->ticket = ++model.serial;
        return;
    }
    assert_int_equal(future_of(actor)->error, expected);
    assert_int_equal(actor->spy.cx.budget, budget == UINT32_MAX ? budget : budget - 1);
    actor->role = IDLE;
    if (expected) return;
    if (role == SENDING) {
        model.items[model.length++] = actor->items[0];
        return;
    }
    int unowed = model.length - ahead_of(RECEIVING, 0);
    size_t count = unowed > 1 ? (size_t)unowed : 1;
    assert_int_equal(actor->receive.out, count < actor->most ? count : actor->most);
    received(actor->items, actor->receive.out);
}

static void cancel(actor_t *actor) {
    if (actor->role == IDLE) return;
    assert_int_equal(async_future_drop(future_of(actor), &actor->spy.cx), ASYNC_READY);
    assert_int_equal(future_of(actor)->error, ASYNC_ECANCELED);
    actor->role = IDLE;
}

static void try_once(role_t role) {
    intptr_t item = ++model.serial;
    int expected = expect(role, 0);
    if (role == SENDING) {
        assert_int_equal(async_channel_try_send(&model.channel, &item), expected);
        if (!expected) model.items[model.length++] = item;
    } else {
        assert_int_equal(async_channel_try_receive(&model.channel, &item), expected);
        if (!expected) received(&item, 1);
    }
}

static void compare(void) {
    assert_int_equal(async_channel_length(&model.channel), model.length);
    assert_int_equal(async_channel_is_closed(&model.channel), model.closed);
    for (actor_t *actor = model.actors; actor < model.actors + ACTORS; actor++) {
        bool waited = actor->role != IDLE && actor->ticket;
        bool waiting = waited && must_wait(expect(actor->role, actor->ticket));
        assert_int_equal(actor->spy.clones, waiting);
        if (waited) assert_int_equal(actor->spy.wakes, !waiting);
    }
}

static void step(uint64_t *seed, bool may_close) {
    actor_t *actor = &model.actors[test_random(seed) % ACTORS];
    uint32_t choice = test_random(seed) % 20;
    if (choice == 0 && may_close) {
        assert_int_equal(async_channel_close(&model.channel), !model.closed);
        model.closed = true;
    } else if (choice < 4) {
        try_once(choice % 2 ? SENDING : RECEIVING);
    } else if (actor->role == IDLE) {
        start(actor, test_random(seed));
    } else if (choice < 7) {
        cancel(actor);
    } else {
        advance(actor, choice % 2 ? ASYNC_BUDGET : UINT32_MAX);
    }
    compare();
}

TEST(random_operations_agree_with_the_model) {
    for (int run = 1; run <= SEEDS; run++) {
        uint64_t seed = (uint64_t)run;
        model.capacity = 1 + run % 5;
        model.length = 0;
        model.closed = false;
        assert_int_equal(async_channel_init(&model.channel, model.storage, (size_t)model.capacity),
                         0);
        for (int i = 0; i < STEPS; i++) step(&seed, i > STEPS * 3 / 4);
        for (size_t i = 0; i < ACTORS; i++) cancel(&model.actors[i]);
        compare();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_operations_agree_with_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
