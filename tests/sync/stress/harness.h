/* SPDX-License-Identifier: MIT */
/* Rounds of actors on a pool, on local executors and on plain threads.
 *
 * Each actor has a keeper, who starts it somewhere, may abort or cancel it, and frees it the moment
 * that it has finished. A seed fixes every choice in a round, though not the threads' timing.
 * STRESS_SEED and STRESS_ROUNDS choose the first seed and how many to run.
 */
#ifndef TESTS_STRESS_HARNESS_H
#define TESTS_STRESS_HARNESS_H

#include <stdio.h>
#include <time.h>

#include "../../pool/stealing/fixture.h"
#include <libasync/sync.h>

enum { POOL_WORKERS = 4, LOCALS = 2, MOST_ACTORS = 32, HANG_SECONDS = 60 };

static inline uint32_t below(uint64_t *seed, uint32_t bound) { return test_random(seed) % bound; }

static inline uint64_t split(uint64_t *seed) { return test_random(seed); }

/* Half of all waits have no limit, so that a timer cannot make up for every lost wake. */
static inline int64_t patience_ns(uint64_t *seed) {
    return below(seed, 2) ? ASYNC_FOREVER : (int64_t)below(seed, 200000) >> below(seed, 8);
}

/* ASYNC_NEW() on the heap. */
#define ON_HEAP(type, ...) \
    (&((type *)copy_to_heap((type[]){ASYNC_NEW(type, __VA_ARGS__)}, sizeof(type)))->future)

static inline void *copy_to_heap(const void *from, size_t size) {
    return __builtin_memcpy(allocate(size), from, size);
}

/* Spins, yields or sleeps for a moment. */
typedef struct {
    ASYNC_CORO_VOID;
    uint64_t seed;
    async_sleep_t sleep;
} dawdle_t;

ASYNC_FN(dawdle_t) {
    ASYNC_BEGIN;
    jitter(&self->seed);
    while (below(&self->seed, 2)) ASYNC_YIELD;
    if (below(&self->seed, 8) == 0) AWAIT_TRY(self->sleep, async_sleep(below(&self->seed, 100000)));
    ASYNC_END;
}

static inline dawdle_t dawdle(uint64_t *seed) { return ASYNC_NEW(dawdle_t, .seed = split(seed)); }

/* Lends out the executor that runs it, until its gate opens. */
typedef struct {
    ASYNC_CORO_VOID;
    async_executor_t **executor;
    latch_t *open;
    gate_t gate;
    pthread_t thread;
} lender_t;

ASYNC_FN(lender_t) {
    ASYNC_BEGIN;
    *self->executor = cx->executor;
    latch_raise(self->open);
    AWAIT_TRY(self->gate);
    ASYNC_END;
}

typedef struct {
    uint64_t seed;
    async_pool_t *pool;
    async_executor_t *executors[LOCALS + 2]; /* the pool is there twice */
    lender_t lenders[LOCALS];
    async_token_t root;
    async_task_hooks_t hooks;
    latch_t open, done;
    int actors, thread_count;
    pthread_t threads[MOST_ACTORS];
} round_t;

static inline async_executor_t *somewhere(round_t *round, uint64_t *seed) {
    return round->executors[below(seed, COUNT_OF(round->executors))];
}

typedef struct {
    async_task_t task;
    async_token_t token;
    async_with_token_t guarded;
} cell_t;

typedef struct {
    ASYNC_CORO_VOID;
    round_t *round;
    uint64_t seed;
    async_future_t *actor;
    cell_t *cell;
    dawdle_t dawdle;
    async_task_join_t join;
    async_task_t task;
} keeper_t;

ASYNC_FN(keeper_t) {
    ASYNC_BEGIN;
    self->cell = allocate(sizeof *self->cell);
    async_token_init(&self->cell->token, &self->round->root);
    self->cell->guarded = async_with_token(&self->cell->token, self->actor);
    CHECK(async_spawn(below(&self->seed, 3) ? somewhere(self->round, &self->seed) : cx->executor,
                      &self->cell->task, &self->cell->guarded.future) == 0);
    while (below(&self->seed, 8)) AWAIT(self->dawdle, dawdle(&self->seed));
    if (below(&self->seed, 5) == 0) async_task_abort(&self->cell->task);
    if (below(&self->seed, 5) == 0) async_token_cancel(&self->cell->token);
    if (below(&self->seed, 100) == 0) async_token_cancel(&self->round->root);
    AWAIT(self->join, async_task_join(&self->cell->task));
    CHECK(self->join.error == 0 || self->join.error == ASYNC_ECANCELED);
    async_token_close(&self->cell->token);
    free(self->actor);
    free(self->cell);
    ASYNC_END;
}

static inline void release_keeper(async_task_t *task, void *round) {
    free(ASYNC_CONTAINER_OF(task, keeper_t, task));
    latch_raise(&((round_t *)round)->done);
}

static inline void *keeper_main(void *data) {
    keeper_t *keeper = data;
    CHECK(async_block_on(&keeper->future) == 0);
    release_keeper(&keeper->task, keeper->round);
    return NULL;
}

/* Runs `actor`, which is on the heap, and frees it. Its ASYNC_FINALLY is sure to run. */
static inline void round_add(round_t *round, async_future_t *actor) {
    keeper_t *keeper = allocate(sizeof *keeper);
    *keeper = ASYNC_NEW(keeper_t, .round = round, .seed = split(&round->seed), .actor = actor);
    CHECK(++round->actors <= MOST_ACTORS);
    if (below(&round->seed, 6) == 0) {
        CHECK(pthread_create(&round->threads[round->thread_count++], NULL, keeper_main, keeper) ==
              0);
        return;
    }
    async_spawn_options_t options = {.hooks = &round->hooks, .detached = true};
    CHECK(async_spawn_with(somewhere(round, &round->seed), &keeper->task, &keeper->future,
                           &options) == 0);
}

static inline void *lender_main(void *lender) {
    CHECK(async_block_on(&((lender_t *)lender)->future) == 0);
    return NULL;
}

static inline void round_start(round_t *round, uint64_t seed) {
    *round = (round_t){.seed = seed,
                       .pool = pool_new(POOL_WORKERS, NULL),
                       .hooks = {.release = release_keeper, .data = round},
                       .open = LATCH_INIT,
                       .done = LATCH_INIT};
    round->executors[LOCALS] = round->executors[LOCALS + 1] = &round->pool->executor;
    for (int i = 0; i < LOCALS; i++) {
        lender_t *lender = &round->lenders[i];
        *lender = ASYNC_NEW(lender_t, .executor = &round->executors[i], .open = &round->open,
                            .gate = ASYNC_NEW(gate_t));
        CHECK(pthread_create(&lender->thread, NULL, lender_main, lender) == 0);
    }
    latch_await(&round->open, LOCALS);
}

/* Waits for every actor, and frees the executors. */
static inline void round_finish(round_t *round) {
    struct timespec limit = {.tv_sec = time(NULL) + HANG_SECONDS};
    pthread_mutex_lock(&round->done.mutex);
    while (round->done.count < round->actors)
        if (pthread_cond_timedwait(&round->done.raised, &round->done.mutex, &limit) != 0)
            ASYNC_PANIC("an actor hangs");
    pthread_mutex_unlock(&round->done.mutex);
    for (int i = 0; i < LOCALS; i++) async_waker_slot_wake(&round->lenders[i].gate.slot);
    pool_free(round->pool);
    for (int i = 0; i < LOCALS; i++) pthread_join(round->lenders[i].thread, NULL);
    for (int i = 0; i < round->thread_count; i++) pthread_join(round->threads[i], NULL);
}

static unsigned long current_seed;

static inline void print_seed(void) {
    fprintf(stderr, "failed with STRESS_SEED=%lu\n", current_seed);
}

static inline void panic_with_seed(const char *file, int line, const char *message) {
    fprintf(stderr, "%s:%d: %s\n", file, line, message);
    print_seed();
    abort();
}

#ifdef __ELF__
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-*): the sanitizers' name, there if one is linked
 */
__attribute__((weak)) void __sanitizer_set_death_callback(void (*callback)(void));
#endif

static inline unsigned long setting(const char *name, unsigned long otherwise) {
    const char *text = getenv(name);
    if (!text) return otherwise;
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    if (end == text || *end) fail_msg("%s must be a number", name);
    return value;
}

/* For each seed, `play` adds actors to a round, finishes it and checks the outcome. */
static inline void stress(void (*play)(round_t *round), unsigned long usual_rounds) {
    unsigned long first = setting("STRESS_SEED", 1),
                  rounds = setting("STRESS_ROUNDS", usual_rounds);
    async_panic_set_hook(panic_with_seed);
#ifdef __ELF__
    if (__sanitizer_set_death_callback) __sanitizer_set_death_callback(print_seed);
#endif
    for (current_seed = first; current_seed - first < rounds; current_seed++) {
        round_t *round = allocate(sizeof *round);
        round_start(round, current_seed);
        play(round);
        free(round);
    }
}

#endif
