/* SPDX-License-Identifier: MIT */
/* Channels and oneshots. */
#include "scenario.h"
#include <libasync/channel.h>
#include <libasync/oneshot.h>

/* An executor's wakers wait by the quick paths, and counted ones by the general paths. Words
 * and halves take different copies of the quick paths. */
static struct {
    ASYNC_CHANNEL(uintptr_t) words;
    uintptr_t word_storage[2];
    ASYNC_CHANNEL(uint16_t) halves;
    uint16_t half_storage[1];
    ASYNC_ONESHOT(int) oneshot;
    async_channel_send_t sends[2];
    poller_t pollers[2];
} world;

static void set_up(size_t words) {
    memset(&world, 0, sizeof world);
    MUST(async_channel_init(&world.words, world.word_storage, words));
    MUST(async_channel_init(&world.halves, world.half_storage, 1));
}

static uintptr_t receive_word(poller_t *poller) {
    uintptr_t word = 0;
    async_channel_receive_t receive = async_channel_receive(&world.words, &word);
    MUST(finish(poller, &receive.future));
    return word;
}

static void send_words(void *poller) {
    for (uintptr_t word = 1; word <= 2; word++) {
        async_channel_send_t send = async_channel_send(&world.words, &word);
        MUST(finish(poller, &send.future));
    }
}

static void channel_quick_paths(void) {
    set_up(1);
    start(0, send_words, &world.pollers[0]);
    for (uintptr_t word = 1; word <= 2; word++)
        MODEL_ASSERT(receive_word(&world.pollers[1]) == word);
    FREE(world.words);
    FREE(world.word_storage);
    join(0);
}

static void send_halves_and_close(void *poller) {
    for (uint16_t half = 1; half <= 2; half++) {
        async_channel_send_t send = async_channel_send(&world.halves, &half);
        MUST(finish(poller, &send.future));
    }
    MODEL_ASSERT(async_channel_close(&world.halves));
}

static void channel_general_paths(void) {
    set_up(1);
    world.pollers[0].counted = world.pollers[1].counted = true;
    start(0, send_halves_and_close, &world.pollers[0]);
    for (uint16_t expected = 1, half = 0; expected <= 3; expected++) {
        async_channel_receive_t receive = async_channel_receive(&world.halves, &half);
        int error = finish(&world.pollers[1], &receive.future);
        MODEL_ASSERT(expected == 3 ? error == ASYNC_ECLOSED : error == 0 && half == expected);
    }
    FREE(world.halves);
    FREE(world.half_storage);
    join(0);
    MODEL_ASSERT(world.pollers[0].clones == 0 && world.pollers[1].clones == 0);
}

static void send_seven(void *data) {
    (void)data;
    MUST(async_channel_try_send(&world.words, &(uintptr_t){7}));
}

/* Whether or not the item was set aside for the first receiver, the second gets it. */
static void receive_seven(void *poller) { MODEL_ASSERT(receive_word(poller) == 7); }

static void channel_dropped_receiver(void) {
    static async_channel_receive_t receive;
    uintptr_t word = 0;
    set_up(1);
    receive = async_channel_receive(&world.words, &word);
    begin(&world.pollers[0], &receive.future);
    start(0, receive_seven, &world.pollers[1]);
    start(1, send_seven, NULL);
    drop(&world.pollers[0], &receive.future);
    FREE(receive);
    join(0);
    join(1);
    MODEL_ASSERT(word == 0);
}

static void empty_channel(void *data) {
    uintptr_t words[2];
    async_channel_receive_t receive = async_channel_receive_many(&world.words, words, 2);
    (void)data;
    MUST(finish(&(poller_t){0}, &receive.future));
    MODEL_ASSERT(receive.out == 2);
}

/* One receive wakes two senders, and the second one's quick poll meets the overflow list. */
static void channel_wakes_several(void) {
    static const uintptr_t words[2] = {1, 2};
    set_up(2);
    for (size_t i = 0; i < 2; i++) send_seven(NULL);
    for (size_t i = 0; i < 2; i++) {
        world.sends[i] = async_channel_send(&world.words, &words[i]);
        begin(&world.pollers[i], &world.sends[i].future);
    }
    start(0, empty_channel, NULL);
    for (size_t i = 2; i-- > 0;) {
        MUST(finish(&world.pollers[i], &world.sends[i].future));
        FREE(world.sends[i]);
    }
    MODEL_ASSERT(async_channel_length(&world.words) == 2);
    FREE(world.words);
    join(0);
}

static void answer(void *data) {
    (void)data;
    MUST(async_oneshot_send(&world.oneshot, &(int){7}));
}

/* The first receive is dropped, and must leave the value for the second. */
static void oneshot_send_against_receive(void) {
    int value = 0;
    set_up(1);
    async_oneshot_receive_t receive = async_oneshot_receive(&world.oneshot, &value);
    begin(&world.pollers[0], &receive.future);
    start(0, answer, NULL);
    drop(&world.pollers[0], &receive.future);
    FREE(world.pollers[0]); /* as a task may be, whose waker is not counted */
    receive = async_oneshot_receive(&world.oneshot, &value);
    MUST(finish(&world.pollers[1], &receive.future));
    MODEL_ASSERT(value == 7);
    FREE(world.oneshot);
    join(0);
}

/* clang-format off */
const model_scenario_t model_channels[] = {
    {EXHAUSTIVE(channel_quick_paths, 3), .weakened = {"async__try_lock", MODEL_EXCHANGE, MODEL_RELAXED}},
    {EXHAUSTIVE(channel_general_paths, 2), .weakened = {"async__unlock", MODEL_STORE, MODEL_RELAXED}},
    {EXHAUSTIVE(channel_dropped_receiver, 2), .weakened = {"async__unlock", MODEL_STORE, MODEL_RELAXED}},
    {EXHAUSTIVE(channel_wakes_several, 3), .weakened = {"async__waiter_is_woken", MODEL_LOAD, MODEL_RELAXED}},
    {EXHAUSTIVE(oneshot_send_against_receive, 4), .weakened = {"async__unlock", MODEL_STORE, MODEL_RELAXED}},
    {0}};
/* clang-format on */
