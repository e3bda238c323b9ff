/* SPDX-License-Identifier: MIT */
/* The mutex. `entries` is plain memory, so two holders that are not ordered race. */
#include "scenario.h"
#include <libasync/mutex.h>

typedef struct {
    poller_t poller;
    async_mutex_lock_t lock;
} user_t;

static struct {
    async_mutex_t mutex;
    int entries;
    user_t users[2];
} world;

static void set_up(void) {
    memset(&world, 0, sizeof world);
    for (size_t i = 0; i < 2; i++) world.users[i].lock = async_mutex_lock(&world.mutex);
}

/* Returns how many have held the mutex, this user included. */
static int pass_through(user_t *user) {
    MUST(finish(&user->poller, &user->lock.future));
    async_mutex_guard_t guard = user->lock.out;
    FREE(user->lock);
    int entries = ++world.entries;
    async_mutex_unlock(&guard);
    return entries;
}

static void enter(void *user) { pass_through(user); }

static void try_to_enter(void *data) {
    async_mutex_guard_t guard;
    (void)data;
    while (async_mutex_try_lock(&world.mutex, &guard) != 0) model_yield();
    world.entries++;
    async_mutex_unlock(&guard);
}

static void expect_unlocked_after(int entries) {
    async_mutex_guard_t guard;
    MUST(async_mutex_try_lock(&world.mutex, &guard));
    MODEL_ASSERT(world.entries == entries);
}

static void mutex_fast_path(void) {
    set_up();
    start(0, try_to_enter, NULL);
    enter(&world.users[0]);
    join(0);
    expect_unlocked_after(2);
}

/* Unlocks while the first user, who is queued, does `first`, and the second arrives. */
static void unlock_against(void (*first)(void *user)) {
    async_mutex_guard_t guard;
    set_up();
    MUST(async_mutex_try_lock(&world.mutex, &guard));
    begin(&world.users[0].poller, &world.users[0].lock.future);
    start(0, first, &world.users[0]);
    start(1, enter, &world.users[1]);
    world.entries++;
    async_mutex_unlock(&guard);
    join(0);
    join(1);
}

static void enter_in_turn(void *user) { MODEL_ASSERT(pass_through(user) == 2); }

static void mutex_hand_over(void) {
    unlock_against(enter_in_turn);
    expect_unlocked_after(3);
}

static void give_up(void *data) {
    user_t *user = data;
    drop(&user->poller, &user->lock.future);
    FREE(user->lock);
}

static void mutex_dropped_waiter(void) {
    unlock_against(give_up);
    expect_unlocked_after(2);
}

/* The other user may still be inside its unlock. */
static void enter_and_free_if_last(void *user) {
    if (pass_through(user) == 2) FREE(world.mutex);
}

static void mutex_freed_once_unlocked(void) {
    set_up();
    start(0, enter_and_free_if_last, &world.users[0]);
    enter_and_free_if_last(&world.users[1]);
    join(0);
}

/* clang-format off */
const model_scenario_t model_mutex[] = {
    {EXHAUSTIVE(mutex_fast_path, 4), .weakened = {"async__compare_swap", MODEL_CAS, MODEL_RELEASE}},
    {EXHAUSTIVE(mutex_hand_over, 2), .weakened = {"async__try_lock", MODEL_EXCHANGE, MODEL_RELAXED}},
    {EXHAUSTIVE(mutex_dropped_waiter, 2), .weakened = {"async__unlock", MODEL_STORE, MODEL_RELAXED}},
    {EXHAUSTIVE(mutex_freed_once_unlocked, 4), .weakened = {"async__compare_swap", MODEL_CAS, MODEL_ACQUIRE}},
    {0}};
/* clang-format on */
