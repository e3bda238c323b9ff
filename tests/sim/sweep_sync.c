/* SPDX-License-Identifier: MIT */
/* The cancel sweep over the futures of sync. */
#include "sweep.h"

static intptr_t storage[1];
static ASYNC_CHANNEL(intptr_t) channel;
static intptr_t moved;

static void take_one(int turn) {
    intptr_t item;
    if (turn == 0) MUST(async_channel_try_receive(&channel, &item));
}

static void give_one(int turn) {
    if (turn == 0) MUST(async_channel_try_send(&channel, &(intptr_t){7}));
}

SWEEP(channel_send) {
    MUST(async_channel_init(&channel, storage, 1));
    give_one(0);
    async_channel_send_t future = async_channel_send(&channel, &moved);
    bool sent = sweep(future, take_one);
    EXPECT(async_channel_try_send(&channel, &moved) == (sent ? ASYNC_EFULL : 0));
}

SWEEP(channel_receive) {
    MUST(async_channel_init(&channel, storage, 1));
    moved = 0;
    async_channel_receive_t future = async_channel_receive(&channel, &moved);
    if (!sweep(future, give_one)) MUST(async_channel_try_receive(&channel, &moved));
    EXPECT(moved == 7 && async_channel_length(&channel) == 0);
}

SWEEP(channel_receive_many) {
    intptr_t items[2] = {0};
    MUST(async_channel_init(&channel, storage, 1));
    async_channel_receive_t future = async_channel_receive_many(&channel, items, 2);
    if (!sweep(future, give_one)) MUST(async_channel_try_receive(&channel, items));
    EXPECT(items[0] == 7 && async_channel_length(&channel) == 0);
}

/* An item that is not of a pointer's size takes other code. */
typedef struct {
    char text[24];
} letter_t;

static ASYNC_CHANNEL(letter_t) letters;
static letter_t letter;

static void take_letter(int turn) {
    if (turn == 0) MUST(async_channel_try_receive(&letters, &letter));
}

/* The second sender would wait for ever if a drop kept the slot that it was woken for. */
SWEEP(channel_send_large) {
    static letter_t room[1];
    static const letter_t first = {"first"}, second = {"second"};
    MUST(async_channel_init(&letters, room, 1));
    MUST(async_channel_try_send(&letters, &letter));
    async_channel_send_t future = async_channel_send(&letters, &first);
    async_channel_send_t other = async_channel_send(&letters, &second);
    bool sent = sweep(future, take_letter);
    if (!sent) MUST(await(other));
    take_letter(0);
    EXPECT(strcmp(letter.text, sent ? "first" : "second") == 0);
}

typedef ASYNC_ONESHOT(int) answer_t;
static answer_t answer;
static int number;

static void send_answer(int turn) {
    if (turn == 0) MUST(async_oneshot_send(&answer, &(int){7}));
}

SWEEP(oneshot_receive) {
    answer = (answer_t){0};
    number = 0;
    async_oneshot_receive_t future = async_oneshot_receive(&answer, &number);
    if (!sweep(future, send_answer)) MUST(async_oneshot_try_receive(&answer, &number));
    EXPECT(number == 7);
}

static ASYNC_PROMISE_SLOT(int) promise_slots[1];
static ASYNC_PROMISES(int) promises;
static async_promise_id_t promised;
static bool resolved;

static void resolve(int turn) {
    if (turn == 0) resolved = async_promise_resolve(&promises, promised, &(int){7});
}

SWEEP(promise) {
    MUST(async_promises_init(&promises, promise_slots, 1));
    async_promise_t future = async_promise(&promises, &number);
    promised = future.id;
    bool done = sweep(future, resolve);
    EXPECT(done == resolved);
    EXPECT(async_promise(&promises, &number).id != 0);
}

static async_mutex_t mutex;
static async_mutex_guard_t mutex_guard;

static void unlock_mutex(int turn) { (void)turn, async_mutex_unlock(&mutex_guard); }

SWEEP(mutex_lock) {
    mutex = (async_mutex_t){0};
    ASYNC_SIM_WATCH(&simulation, &mutex);
    MUST(async_mutex_try_lock(&mutex, &mutex_guard));
    async_mutex_lock_t future = async_mutex_lock(&mutex);
    if (sweep(future, unlock_mutex)) async_mutex_unlock(&future.out);
}

static async_rwlock_t rwlock;
static async_rwlock_guard_t rwlock_guard;

static void unlock_rwlock(int turn) { (void)turn, async_rwlock_unlock(&rwlock_guard); }

static void hold_rwlock(void) {
    rwlock = (async_rwlock_t){0};
    ASYNC_SIM_WATCH(&simulation, &rwlock);
    MUST(async_rwlock_try_write(&rwlock, &rwlock_guard));
}

SWEEP(rwlock_read) {
    hold_rwlock();
    async_rwlock_read_t future = async_rwlock_read(&rwlock);
    if (sweep(future, unlock_rwlock)) async_rwlock_unlock(&future.out);
}

SWEEP(rwlock_write) {
    hold_rwlock();
    async_rwlock_write_t future = async_rwlock_write(&rwlock);
    if (sweep(future, unlock_rwlock)) async_rwlock_unlock(&future.out);
}

static async_semaphore_t semaphore;

static void release_one(int turn) { (void)turn, async_semaphore_release(&semaphore, 1); }

SWEEP(semaphore_acquire) {
    async_semaphore_init(&semaphore, 2);
    ASYNC_SIM_WATCH(&simulation, &semaphore);
    MUST(async_semaphore_try_acquire(&semaphore, 2));
    async_semaphore_acquire_t future = async_semaphore_acquire(&semaphore, 2);
    if (sweep(future, release_one)) async_semaphore_release(&semaphore, 2);
    EXPECT(async_semaphore_available(&semaphore) == 2);
}

static async_notify_t notify;

static void notify_once(int turn) {
    if (turn == 0) async_notify_one(&notify);
}

/* If the notification were lost, the second wait would be a deadlock. */
SWEEP(notify_wait) {
    notify = (async_notify_t){0};
    async_notify_wait_t future = async_notify_wait(&notify), second = future;
    if (!sweep(future, notify_once)) MUST(await(second));
}

static async_token_t token;

static void cancel(int turn) {
    if (turn == 1) async_token_cancel(&token);
}

SWEEP(token_wait) {
    async_token_init(&token, NULL);
    async_token_wait_t future = async_token_wait(&token);
    sweep(future, cancel);
}

SWEEP(with_token) {
    async_token_init(&token, NULL);
    async_sleep_t sleep = async_sleep(ASYNC_MS(3));
    async_shield_t shield = async_shield(&sleep.future);
    async_with_token_t future = async_with_token(&token, &shield.future);
    EXPECT(sweep(future, cancel));
}
