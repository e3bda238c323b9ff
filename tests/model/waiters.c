/* SPDX-License-Identifier: MIT */
/* What wakes several waiters at once: a notify, a semaphore and a tree of tokens. All but the first
 * waiter pass through the overflow list, on the waking thread's stack. */
#include "scenario.h"
#include <libasync/cancel.h>
#include <libasync/notify.h>
#include <libasync/semaphore.h>

enum { WAITERS = 3 };

static struct {
    async_notify_t notify;
    async_notify_wait_t waits[WAITERS];
    async_semaphore_t semaphore;
    async_semaphore_acquire_t acquires[WAITERS];
    async_token_t root, middle, leaf;
    poller_t pollers[WAITERS];
    int message;
} world;

/* A thread's last act: frees the frames of the calls that it made, and so their overflow list. */
#define FREE_STACK() model_free((char *)__builtin_frame_address(0) - 256, 256)

static void notify_all(void *data) {
    (void)data;
    world.message = 7;
    async_notify_all(&world.notify);
    FREE_STACK();
}

static void notify_all_against_drop(void) {
    memset(&world, 0, sizeof world);
    world.pollers[2].counted = true;
    for (size_t i = 0; i < WAITERS; i++) {
        world.waits[i] = async_notify_wait(&world.notify);
        begin(&world.pollers[i], &world.waits[i].future);
    }
    start(0, notify_all, NULL);
    drop(&world.pollers[1], &world.waits[1].future);
    FREE(world.waits[1]);
    FREE(world.pollers[1]);
    for (size_t i = 0; i < WAITERS; i += 2) {
        MUST(finish(&world.pollers[i], &world.waits[i].future));
        MODEL_ASSERT(world.message == 7);
        FREE(world.waits[i]);
    }
    FREE(world.notify);
    join(0);
    MODEL_ASSERT(world.pollers[2].clones == 0);
}

static void release_two(void *data) {
    (void)data;
    MUST(async_semaphore_release(&world.semaphore, 2));
    FREE_STACK();
}

/* The second waiter is dropped, and its permit goes to the third. */
static void semaphore_release_against_drop(void) {
    memset(&world, 0, sizeof world);
    for (size_t i = 0; i < WAITERS; i++) {
        world.acquires[i] = async_semaphore_acquire(&world.semaphore, 1);
        begin(&world.pollers[i], &world.acquires[i].future);
    }
    start(0, release_two, NULL);
    drop(&world.pollers[1], &world.acquires[1].future);
    FREE(world.acquires[1]);
    FREE(world.pollers[1]);
    for (size_t i = 0; i < WAITERS; i += 2) {
        MUST(finish(&world.pollers[i], &world.acquires[i].future));
        FREE(world.acquires[i]);
    }
    MODEL_ASSERT(async_semaphore_available(&world.semaphore) == 0);
    FREE(world.semaphore);
    join(0);
}

static void cancel_root(void *data) {
    (void)data;
    world.message = 7;
    MODEL_ASSERT(async_token_cancel(&world.root));
}

static void close_and_free(void *token) {
    async_token_close(token);
    model_free(token, sizeof(async_token_t));
}

static void await_cancel(async_token_t *token) {
    async_token_wait_t wait = async_token_wait(token);
    MUST(finish(&world.pollers[0], &wait.future));
    MODEL_ASSERT(world.message == 7);
}

/* The cancel must reach the leaf, whether or not that has moved up to the root yet. */
static void token_cancel_against_close(void) {
    memset(&world, 0, sizeof world);
    async_token_init(&world.middle, &world.root);
    async_token_init(&world.leaf, &world.middle);
    start(0, cancel_root, NULL);
    start(1, close_and_free, &world.middle);
    await_cancel(&world.leaf);
    close_and_free(&world.leaf);
    close_and_free(&world.root);
    join(0);
    join(1);
}

/* A root with no child needs no close, so only the wait stands between the cancel and the free. */
static void token_freed_once_cancelled(void) {
    memset(&world, 0, sizeof world);
    start(0, cancel_root, NULL);
    await_cancel(&world.root);
    FREE(world.root);
    join(0);
}

/* clang-format off */
const model_scenario_t model_waiters[] = {
    {EXHAUSTIVE(notify_all_against_drop, 3), .weakened = {"async__wakes_flush_overflow", MODEL_STORE, MODEL_RELAXED}},
    {EXHAUSTIVE(semaphore_release_against_drop, 3), .weakened = {"async__waiter_reclaim", MODEL_LOAD, MODEL_RELAXED}},
    {EXHAUSTIVE(token_cancel_against_close, 2), .weakened = {"async__try_lock", MODEL_EXCHANGE, MODEL_RELAXED}},
    {EXHAUSTIVE(token_freed_once_cancelled, 4), .weakened = {"enter", MODEL_STORE, MODEL_RELAXED}},
    {0}};
/* clang-format on */
