/* SPDX-License-Identifier: MIT */
/* Each way for a task to wait, with the call by which an interrupt handler ends it. */
#ifndef TESTS_WAITS_H
#define TESTS_WAITS_H

#include "test.h"
#include <libasync/sync.h>

typedef union {
    async_future_t future;
    async_channel_receive_t receive;
    async_notify_wait_t notified;
    async_semaphore_acquire_t acquire;
    async_token_wait_t cancelled;
} wait_t;

typedef struct {
    const char *name;
    void (*prepare)(wait_t *wait);
    void (*end)(void);
} wait_kind_t;

static int wait_storage[2], wait_item;
static ASYNC_CHANNEL(int) wait_channel;
static async_notify_t wait_notify;
static async_semaphore_t wait_semaphore;
static async_token_t wait_token;

static void waits_reset(void) {
    assert_int_equal(async_channel_init(&wait_channel, wait_storage, COUNT_OF(wait_storage)), 0);
    wait_notify = (async_notify_t){0};
    async_semaphore_init(&wait_semaphore, 0);
    async_token_init(&wait_token, NULL);
}

static void receive(wait_t *wait) {
    wait->receive = async_channel_receive(&wait_channel, &wait_item);
}
static void be_notified(wait_t *wait) { wait->notified = async_notify_wait(&wait_notify); }
static void acquire(wait_t *wait) { wait->acquire = async_semaphore_acquire(&wait_semaphore, 1); }
static void be_cancelled(wait_t *wait) { wait->cancelled = async_token_wait(&wait_token); }

static void try_send(void) { (void)async_channel_try_send(&wait_channel, &(int){7}); }
static void notify_one(void) { async_notify_one(&wait_notify); }
static void release(void) { (void)async_semaphore_release(&wait_semaphore, 1); }
static void cancel(void) { (void)async_token_cancel(&wait_token); }

static const wait_kind_t wait_kinds[] = {
    {"try_send", receive, try_send},
    {"notify_one", be_notified, notify_one},
    {"release", acquire, release},
    {"cancel", be_cancelled, cancel},
};

#endif
