/* SPDX-License-Identifier: MIT */
/* Wakes from other threads, and the helper's timers, racing dispatches and unregistration. */
#include "mock.h"

enum { THREADS = 4, ROUNDS = 300 };

/* Its slot outlives the loops, so a thread may go on waking it. */
typedef struct {
    async_waker_slot_t slot;
    atomic_bool stop;
    uint64_t seed;
    async__thread_t thread;
} source_t;

static void keep_waking(void *data) {
    source_t *source = data;
    for (unsigned misses = 0; !source->stop; misses++) {
        jitter(&source->seed);
        if (async_waker_slot_wake(&source->slot)) misses = 0;
        async__backoff(misses);
    }
}

/* Ready after `left` wakes. */
typedef struct {
    ASYNC_FUTURE_VOID;
    source_t *source;
    uint32_t left;
} listener_t;

static async_poll_t listener_poll(listener_t *self, async_context_t *cx) {
    while (async_waker_slot_register(&self->source->slot, cx->waker))
        if (--self->left == 0) return ASYNC_READY;
    return ASYNC_PENDING;
}

static async_poll_t listener_drop(listener_t *self, async_context_t *cx) {
    (void)cx;
    async_waker_slot_remove(&self->source->slot);
    return ASYNC_READY;
}

ASYNC_LEAF(listener_t, listener_poll, listener_drop);

typedef struct {
    listener_t listener;
    async_sleep_t sleep;
    async_task_t listening, sleeping;
} pair_t;

/* Unregisters as soon as the first listener is done, while the others are still being woken. */
static void run_round(timing_t timing, source_t *sources, uint64_t *seed) {
    mock_t *mock = allocate(sizeof *mock);
    pair_t *pairs = allocate(THREADS * sizeof *pairs);
    mock_open(mock, timing);
    for (int i = 0; i < THREADS; i++) {
        uint32_t wakes = i == 0 ? 1 + test_random(seed) % 4 : UINT32_MAX;
        pairs[i].listener = ASYNC_NEW(listener_t, .source = &sources[i], .left = wakes);
        pairs[i].sleep = async_sleep(test_random(seed) % 200000);
        mock_spawn(mock, &pairs[i].listening, &pairs[i].listener);
        mock_spawn(mock, &pairs[i].sleeping, &pairs[i].sleep);
    }
    mock_finish(mock, &pairs[0].listening);
    jitter(seed);
    mock_close(mock);
    free(mock);
    for (int i = 0; i < THREADS; i++) {
        int slept = async_task_take(&pairs[i].sleeping);
        CHECK(slept == 0 || slept == ASYNC_ECANCELED);
        CHECK(async_task_take(&pairs[i].listening) == (i == 0 ? 0 : ASYNC_ECANCELED));
    }
    free(pairs);
}

static void race(timing_t timing, uint64_t seed) {
    source_t *sources = allocate(THREADS * sizeof *sources);
    for (int i = 0; i < THREADS; i++) {
        sources[i].seed = test_random(&seed);
        CHECK(async__thread_start(&sources[i].thread, keep_waking, &sources[i]) == 0);
    }
    for (int round = 0; round < ROUNDS; round++) run_round(timing, sources, &seed);
    for (int i = 0; i < THREADS; i++) sources[i].stop = true;
    for (int i = 0; i < THREADS; i++) async__thread_join(&sources[i].thread);
    free(sources);
}

TEST(wakes_race_unregistration) { race(LOOP_TIMER, 1); }

TEST(wakes_and_the_helper_race_unregistration) { race(HELPER_THREAD, 2); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wakes_race_unregistration),
        cmocka_unit_test(wakes_and_the_helper_race_unregistration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
