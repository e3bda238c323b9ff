/* SPDX-License-Identifier: MIT */
/* Random operations on the queue that was included before this, checked against a plain array. */
#include "test.h"

enum { TIMERS = 96, SEEDS = ASYNC_HOSTED ? 200 : 4, STEPS = 1000 };

static async__queue_t queue;
static async__timer_t nodes[TIMERS];
static bool queued[TIMERS];

/* A time up to `bits` bits after the queue's, at any scale below that. */
static int64_t random_time(uint64_t *seed, uint32_t bits) {
    uint64_t span = (uint64_t)test_random(seed) << 32;
    span |= test_random(seed);
    span >>= 63 - test_random(seed) % bits;
    int64_t time_ns = async_time_add(queue.now_ns, (int64_t)span);
    return time_ns == ASYNC_FOREVER ? time_ns - 1 : time_ns;
}

static void toggle(uint64_t *seed, uint32_t bits) {
    size_t i = test_random(seed) % TIMERS;
    if (queued[i]) async__queue_remove(&queue, &nodes[i]);
    queued[i] = test_random(seed) % 4 != 0;
    if (!queued[i]) return;
    /* Some share another's deadline, which may have passed. */
    nodes[i].deadline_ns = test_random(seed) % 4 ? random_time(seed, bits)
                                                 : nodes[test_random(seed) % TIMERS].deadline_ns;
    async__queue_insert(&queue, &nodes[i]);
}

static int64_t model_earliest(void) {
    int64_t earliest_ns = ASYNC_FOREVER;
    for (size_t i = 0; i < TIMERS; i++) {
        if (timer_is_queued(&nodes[i]) != queued[i]) fail_msg("not queued as in the model");
        if (queued[i] && nodes[i].deadline_ns < earliest_ns) earliest_ns = nodes[i].deadline_ns;
    }
    return earliest_ns;
}

static void advance(int64_t now_ns) {
    if (now_ns > queue.now_ns && now_ns != ASYNC_FOREVER) async__queue_advance(&queue, now_ns);
    for (async__timer_t *timer; (timer = async__queue_pop_due(&queue));) {
        assert_true(queued[timer - nodes] && timer->deadline_ns <= queue.now_ns);
        queued[timer - nodes] = false;
    }
    assert_true(model_earliest() > queue.now_ns);
}

TEST(agrees_with_the_model) {
    for (uint64_t run = 1; run <= SEEDS; run++) {
        uint64_t seed = run;
        uint32_t bits = 63 - (uint32_t)(run * 17 % 60);
        async__queue_init(&queue);
        for (int step = 0; step < STEPS; step++) {
            uint32_t choice = test_random(&seed) % 32;
            if (choice == 0) advance(random_time(&seed, bits));
            if (choice == 1) advance(async__queue_bound(&queue));
            toggle(&seed, bits);

            int64_t earliest_ns = model_earliest();
            int64_t bound_ns = async__queue_bound(&queue);
            assert_int_equal(async__queue_earliest(&queue), earliest_ns);
            assert_true(earliest_ns > queue.now_ns
                            ? bound_ns > queue.now_ns && bound_ns <= earliest_ns
                            : bound_ns <= queue.now_ns);
        }
        advance(ASYNC_FOREVER - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
