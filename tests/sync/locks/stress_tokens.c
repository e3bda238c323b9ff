/* SPDX-License-Identifier: MIT */
/* Token trees on threads, with each token freed as early as it may be. */
#include "../../core/tasks/threads.h"
#include <libasync/sync.h>

enum { CHAIN = 1000000, THREADS = 4, ROUNDS = RACE_ROUNDS(150), BRANCH = 32 };

static async_token_t *token_new(async_token_t *parent) {
    async_token_t *token = allocate(sizeof *token);
    async_token_init(token, parent);
    return token;
}

static void token_free(async_token_t *token) {
    async_token_close(token);
    free(token);
}

static void *cancel_first(void *token) {
    CHECK(async_token_cancel(token));
    return NULL;
}

TEST(a_chain_of_a_million_needs_no_stack) {
    async_token_t *chain = allocate(CHAIN * sizeof *chain);
    pthread_attr_t attributes;
    pthread_t thread;
    for (int i = 1; i < CHAIN; i++) async_token_init(&chain[i], &chain[i - 1]);
    async_token_close(&chain[CHAIN / 2]);
    pthread_attr_init(&attributes);
    /* Some systems allow no stack under 128 KiB. */
    if (pthread_attr_setstacksize(&attributes, (size_t)64 << 10))
        assert_int_equal(pthread_attr_setstacksize(&attributes, (size_t)128 << 10), 0);
    assert_int_equal(pthread_create(&thread, &attributes, cancel_first, chain), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    for (int i = 0; i < CHAIN; i++)
        assert_int_equal(async_token_is_cancelled(&chain[i]), i != CHAIN / 2);
    free(chain);
}

/* One thread's tokens. They start under another thread's, and are replaced at random. */
typedef struct {
    async_token_t *tokens[BRANCH], *root;
    uint64_t seed;
    atomic_int *firsts;
    pthread_t thread;
} branch_t;

static void replace_some(branch_t *self) {
    for (uint32_t n = test_random(&self->seed) % 256; n > 0; n--) {
        uint32_t i = test_random(&self->seed) % BRANCH;
        async_token_t *old = self->tokens[i];
        self->tokens[i] = token_new(self->tokens[test_random(&self->seed) % BRANCH]);
        token_free(old);
    }
}

static void *churn_and_cancel(void *data) {
    branch_t *self = data;
    replace_some(self);
    (void)async_token_cancel(self->tokens[test_random(&self->seed) % BRANCH]);
    *self->firsts += async_token_cancel(self->root);
    for (int i = 0; i < BRANCH; i++) CHECK(async_token_is_cancelled(self->tokens[i]));
    replace_some(self);
    for (int i = 0; i < BRANCH; i++) {
        CHECK(async_token_is_cancelled(self->tokens[i]));
        token_free(self->tokens[i]);
    }
    return NULL;
}

/* Interleaves the branches, so that most tokens have a parent that another thread will free. */
static void plant(branch_t *branches, async_token_t *root, uint64_t *seed) {
    for (uint32_t n = 0; n < THREADS * BRANCH; n++) {
        uint32_t up = n < 2 ? 0 : n - 1 - test_random(seed) % (n < 8 ? n : 8);
        async_token_t *parent = n < 2 ? root : branches[up % THREADS].tokens[up / THREADS];
        branches[n % THREADS].tokens[n / THREADS] = token_new(parent);
    }
}

TEST(whoever_cancels_finds_every_descendant_cancelled) {
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        async_token_t root = {0};
        atomic_int firsts = 0;
        branch_t branches[THREADS];
        for (int i = 0; i < THREADS; i++)
            branches[i] = (branch_t){.root = &root, .seed = test_random(&seed), .firsts = &firsts};
        plant(branches, &root, &seed);
        for (branch_t *branch = branches; branch < branches + THREADS; branch++)
            assert_int_equal(pthread_create(&branch->thread, NULL, churn_and_cancel, branch), 0);
        for (int i = 0; i < THREADS; i++)
            assert_int_equal(pthread_join(branches[i].thread, NULL), 0);
        assert_int_equal(firsts, 1);
    }
}

static void *await_and_free(void *data) {
    branch_t *self = data;
    for (int i = 0; i < BRANCH; i++) {
        async_token_wait_t *wait = allocate(sizeof *wait);
        *wait = async_token_wait(self->tokens[i]);
        CHECK(run_alone(&wait->future) == 0);
        free(wait);
        token_free(self->tokens[i]);
    }
    if (self->root) token_free(self->root);
    return NULL;
}

TEST(waiters_free_the_whole_tree_during_the_cancel) {
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        async_token_t *root = token_new(NULL);
        branch_t branches[THREADS] = {{.root = root}};
        plant(branches, root, &seed);
        for (branch_t *branch = branches; branch < branches + THREADS; branch++)
            assert_int_equal(pthread_create(&branch->thread, NULL, await_and_free, branch), 0);
        jitter(&seed);
        assert_true(async_token_cancel(root));
        for (int i = 0; i < THREADS; i++)
            assert_int_equal(pthread_join(branches[i].thread, NULL), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_of_a_million_needs_no_stack),
        cmocka_unit_test(whoever_cancels_finds_every_descendant_cancelled),
        cmocka_unit_test(waiters_free_the_whole_tree_during_the_cancel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
