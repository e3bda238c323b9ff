/* SPDX-License-Identifier: MIT */
/* Channels: a ring and two queues of waiters under one lock, taken once for each operation.
 *
 * Waking a waiter moves no data. It sets a slot or an item aside, in `owed_slots` or `owed_items`,
 * which the waiter claims in its next poll or offers to the next when it is dropped. So senders are
 * queued only while every free slot is owed, and receivers only while every item is.
 *
 * Closing wakes all senders, and `owed_slots` means nothing afterwards. Receivers are told only
 * when the ring is empty too, since an item that is owed may yet be handed on to them.
 */
#define ASYNC__CHANNEL_HOME ASYNC__HERE
#include "item.h"
#include <libasync/channel.h>
#include <libasync/internal/wake.h>

/* A future's `step`. Until it has waited, its waiter is uninitialised, and it is dropped without a
 * touch of the channel. */
enum { FRESH, HAS_WAITED };

int async__channel_init(async__channel_t *channel, void *storage, size_t size, size_t capacity) {
    if (!is_storage(storage, size, capacity)) return ASYNC_EINVAL;
    *channel = (async__channel_t){.storage = storage, .item_size = size, .capacity = capacity};
    return 0;
}

static inline void lock_for_items(async__channel_t *channel, size_t size) {
    async__lock(&channel->lock);
    if (ASYNC__LIKELY(channel->item_size == size)) return;
    async__unlock(&channel->lock);
    ASYNC_PANIC("this channel has no storage of its item type: call async_channel_init first");
}

/* The index `distance` slots after the head, for a distance of at most one lap. */
static inline size_t index_after_head(const async__channel_t *channel, size_t distance) {
    size_t index = channel->head + distance;
    return index < channel->capacity ? index : index - channel->capacity;
}

static inline char *slot_at(const async__channel_t *channel, size_t index) {
    return (char *)channel->storage + index * channel->item_size;
}

/* Sets one slot or item aside for the first of `waiters`, if there is one. */
static ASYNC__INLINE async_waker_t offer(async__list_t *waiters, size_t *owed) {
    if (!waiters->first) return async_waker_noop();
    ++*owed;
    return async__waiter_wake(waiters, async__waiter_first(waiters));
}

static inline int check_room(const async__channel_t *channel) {
    if (channel->closed) return ASYNC_ECLOSED;
    ASYNC__ASSERT(channel->length + channel->owed_slots <= channel->capacity);
    return channel->length + channel->owed_slots < channel->capacity ? 0 : ASYNC_EFULL;
}

static inline int check_items(const async__channel_t *channel) {
    ASYNC__ASSERT(channel->owed_items <= channel->length);
    if (ASYNC__EXPECT(channel->length > channel->owed_items, 1)) return 0;
    return channel->closed && channel->length == 0 ? ASYNC_ECLOSED : ASYNC_EEMPTY;
}

/* These return Ready so that a poll can end in a jump to them. */
static ASYNC__NOINLINE async_poll_t wake_and_unlock(async__channel_t *channel,
                                                    async__list_t *waiters, size_t *owed) {
    ASYNC__ASSERT(waiters->first && !waiters->first->prev);
    if (!waiters->first || waiters->first->prev) __builtin_unreachable();
    async_waker_t after = offer(waiters, owed);
    async__unlock_and_wake(&channel->lock, after);
    return ASYNC_READY;
}

static ASYNC__INLINE async_poll_t offer_and_unlock(async__channel_t *channel,
                                                   async__list_t *waiters, size_t *owed) {
    if (ASYNC__EXPECT(waiters->first, 0)) return wake_and_unlock(channel, waiters, owed);
    async__unlock(&channel->lock);
    return ASYNC_READY;
}

static ASYNC__INLINE async_poll_t push_and_unlock(async__channel_t *channel, const void *item,
                                                  size_t size) {
    ASYNC__ASSERT(channel->length < channel->capacity);
    char *slot = (char *)channel->storage + index_after_head(channel, channel->length++) * size;
    copy_item(slot, item, size);
    return offer_and_unlock(channel, &channel->receivers, &channel->owed_items);
}

/* Wakes whoever can go on, where that may be several. */
static ASYNC__NOINLINE async_poll_t settle_and_unlock(async__channel_t *channel) {
    async__wakes_t wakes = {0};
    while (channel->senders.first && check_room(channel) != ASYNC_EFULL) {
        channel->owed_slots++;
        async__wakes_add(&wakes, &channel->senders, async__waiter_first(&channel->senders));
    }
    if (check_items(channel) == ASYNC_ECLOSED) async__wakes_add_all(&wakes, &channel->receivers);
    async__unlock_and_flush(&channel->lock, &wakes);
    return ASYNC_READY;
}

static ASYNC__INLINE void pop(async__channel_t *channel, void *item, size_t size) {
    ASYNC__ASSERT(channel->length > channel->owed_items);
    const char *slot = (const char *)channel->storage + channel->head * size;
    size_t next = channel->head + 1;
    channel->head = ASYNC__EXPECT(next == channel->capacity, 0) ? 0 : next;
    channel->length--;
    copy_item(item, slot, size);
}

static ASYNC__INLINE async_poll_t pop_and_unlock(async__channel_t *channel, void *item,
                                                 size_t size) {
    pop(channel, item, size);
    if (ASYNC__UNLIKELY(channel->closed)) return settle_and_unlock(channel);
    return offer_and_unlock(channel, &channel->senders, &channel->owed_slots);
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static ASYNC__NOINLINE size_t pop_many_and_unlock(async__channel_t *channel, char *items,
                                                  size_t most) {
    size_t size = channel->item_size;
    size_t count = smaller(most, channel->length - channel->owed_items);
    size_t unwrapped = smaller(count, channel->capacity - channel->head);
    __builtin_memcpy(items, slot_at(channel, channel->head), unwrapped * size);
    __builtin_memcpy(items + unwrapped * size, channel->storage, (count - unwrapped) * size);
    channel->head = index_after_head(channel, count);
    channel->length -= count;
    settle_and_unlock(channel);
    return count;
}

int async__channel_try_send(async__channel_t *channel, const void *item, size_t size) {
    lock_for_items(channel, size);
    int error = check_room(channel);
    if (error)
        async__unlock(&channel->lock);
    else
        push_and_unlock(channel, item, size);
    return error;
}

int async__channel_try_receive(async__channel_t *channel, void *item, size_t size) {
    lock_for_items(channel, size);
    int error = check_items(channel);
    if (error)
        async__unlock(&channel->lock);
    else
        pop_and_unlock(channel, item, size);
    return error;
}

bool async__channel_close(async__channel_t *channel) {
    async__lock(&channel->lock);
    bool first = !channel->closed;
    channel->closed = true;
    settle_and_unlock(channel);
    return first;
}

bool async__channel_is_closed(async__channel_t *channel) {
    async__lock(&channel->lock);
    bool closed = channel->closed;
    async__unlock(&channel->lock);
    return closed;
}

size_t async__channel_length(async__channel_t *channel) {
    async__lock(&channel->lock);
    size_t length = channel->length;
    async__unlock(&channel->lock);
    return length;
}

size_t async__channel_capacity(const async__channel_t *channel) { return channel->capacity; }

/* Ends a poll that has unlocked and is Ready. */
static inline async_poll_t finish(async_future_t *future, async_waiter_t *waiter,
                                  async_waker_t spare, int error) {
    async_waker_drop(spare);
    if (future->step == HAS_WAITED) async__waker_clear(&waiter->waker_);
    future->error = error;
    return ASYNC_READY;
}

static inline async_poll_t wait_and_unlock(async__channel_t *channel, async__list_t *waiters,
                                           async_future_t *future, async_waiter_t *waiter,
                                           async_waker_t spare) {
    if (future->step == FRESH) *waiter = (async_waiter_t){0};
    future->step = HAS_WAITED;
    async__waiter_enqueue(waiters, waiter, &spare);
    async__unlock_and_drop(&channel->lock, &spare);
    return ASYNC_PENDING;
}

/* Once the channel is closed and empty, a wake may have come with nothing owed. */
static inline void return_item(async__channel_t *channel) {
    if (channel->length > 0) channel->owed_items--;
}

static ASYNC__INLINE async_poll_t start_waiting(async__channel_t *channel, async__list_t *waiters,
                                                async_future_t *future, async_waiter_t *waiter,
                                                async_context_t *cx) {
    future->step = HAS_WAITED;
    async__waiter_start(waiters, waiter, &cx->waker);
    async__unlock(&channel->lock);
    return ASYNC_PENDING;
}

static ASYNC__NOINLINE async_poll_t send_in_general(async_channel_send_t *self,
                                                    async_context_t *cx) {
    async__channel_t *channel = self->channel_;
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    async_waker_t spare = async_waker_clone(cx->waker);
    lock_for_items(channel, self->size_);
    if (self->future.step == HAS_WAITED && async__waiter_take_wake(&self->waiter_))
        channel->owed_slots--;
    int error = check_room(channel);
    if (error == ASYNC_EFULL)
        return wait_and_unlock(channel, &channel->senders, &self->future, &self->waiter_, spare);
    if (error)
        async__unlock(&channel->lock);
    else
        push_and_unlock(channel, self->item_, self->size_);
    return finish(&self->future, &self->waiter_, spare, error);
}

/* The quick polls are those that need no clone of a waker, on an open channel: the first, and the
 * one after a wake. With no operating system there are none. Where speed comes before size, each
 * has a second, `usual` copy, for an item of a pointer's size and a budget that is neither spent
 * nor unlimited. */
static inline bool is_usual(size_t size, const async_context_t *cx) {
    if (!ASYNC__INLINE_FORM) return false;
    return ASYNC__LIKELY(size == sizeof(void *)) && ASYNC__LIKELY((int32_t)cx->budget > 0);
}

static ASYNC__INLINE bool lock_if_open(async__channel_t *channel, size_t size) {
    if (!async__try_lock(&channel->lock)) return false;
    if (ASYNC__LIKELY(channel->item_size == size) && ASYNC__LIKELY(!channel->closed)) return true;
    async__unlock(&channel->lock);
    return false;
}

static ASYNC__INLINE void charge(async_context_t *cx, bool usual) {
    if (usual)
        cx->budget--;
    else
        async__context_charge(cx);
}

static ASYNC__INLINE async_poll_t unlock_and_send(async_channel_send_t *self, async_context_t *cx) {
    async__unlock(&self->channel_->lock);
    return send_in_general(self, cx);
}

static ASYNC__INLINE async_poll_t send_quickly(async_channel_send_t *self, async_context_t *cx,
                                               bool usual) {
    async__channel_t *channel = self->channel_;
    size_t size = usual ? sizeof(void *) : self->size_;
    if (cx->budget == 0 || !lock_if_open(channel, size)) return send_in_general(self, cx);
    if (ASYNC__EXPECT(self->future.step != FRESH, 0)) {
        if (!async__waiter_is_woken(&self->waiter_)) return unlock_and_send(self, cx);
        channel->owed_slots--;
    } else if (ASYNC__EXPECT(check_room(channel), 0)) {
        if (!async__waker_is_plain(&cx->waker)) return unlock_and_send(self, cx);
        return start_waiting(channel, &channel->senders, &self->future, &self->waiter_, cx);
    }
    charge(cx, usual);
    return push_and_unlock(channel, self->item_, size);
}

static ASYNC__NOINLINE async_poll_t send_unusual(async_channel_send_t *self, async_context_t *cx) {
    return send_quickly(self, cx, false);
}

static async_poll_t send_poll(async_channel_send_t *self, async_context_t *cx) {
    if (is_usual(self->size_, cx)) return send_quickly(self, cx, true);
    return ASYNC_HOSTED ? send_unusual(self, cx) : send_in_general(self, cx);
}

static async_poll_t send_drop(async_channel_send_t *self, async_context_t *cx) {
    async__channel_t *channel = self->channel_;
    (void)cx;
    if (self->future.step == FRESH) return ASYNC_READY;
    if (async__lock_and_leave(&channel->lock, &channel->senders, &self->waiter_))
        channel->owed_slots--;
    settle_and_unlock(channel);
    async__waker_clear(&self->waiter_.waker_);
    return ASYNC_READY;
}

ASYNC__EXPORTED_LEAF(async_channel_send_t, send_poll, send_drop);

static ASYNC__NOINLINE async_poll_t receive_in_general(async_channel_receive_t *self,
                                                       async_context_t *cx) {
    async__channel_t *channel = self->channel_;
    if (self->most_ == 0) return async_future_finish(&self->future, ASYNC_EINVAL);
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    async_waker_t spare = async_waker_clone(cx->waker);
    lock_for_items(channel, self->size_);
    if (self->future.step == HAS_WAITED && async__waiter_take_wake(&self->waiter_))
        return_item(channel);
    int error = check_items(channel);
    if (error == ASYNC_EEMPTY)
        return wait_and_unlock(channel, &channel->receivers, &self->future, &self->waiter_, spare);
    if (error) {
        async__unlock(&channel->lock);
    } else if (self->most_ == 1) {
        pop_and_unlock(channel, self->items_, self->size_);
        self->out = 1;
    } else {
        self->out = pop_many_and_unlock(channel, self->items_, self->most_);
    }
    return finish(&self->future, &self->waiter_, spare, error);
}

static ASYNC__INLINE async_poll_t unlock_and_receive(async_channel_receive_t *self,
                                                     async_context_t *cx) {
    async__unlock(&self->channel_->lock);
    return receive_in_general(self, cx);
}

static ASYNC__INLINE async_poll_t receive_quickly(async_channel_receive_t *self,
                                                  async_context_t *cx, bool usual) {
    async__channel_t *channel = self->channel_;
    size_t size = usual ? sizeof(void *) : self->size_;
    if (ASYNC__EXPECT(self->most_ != 1, 0) || cx->budget == 0 || !lock_if_open(channel, size))
        return receive_in_general(self, cx);
    if (ASYNC__EXPECT(self->future.step != FRESH, 0)) {
        if (!async__waiter_is_woken(&self->waiter_)) return unlock_and_receive(self, cx);
        channel->owed_items--;
    } else if (ASYNC__EXPECT(check_items(channel), 0)) {
        if (!async__waker_is_plain(&cx->waker)) return unlock_and_receive(self, cx);
        return start_waiting(channel, &channel->receivers, &self->future, &self->waiter_, cx);
    }
    charge(cx, usual);
    self->out = 1;
    pop(channel, self->items_, size);
    return offer_and_unlock(channel, &channel->senders, &channel->owed_slots);
}

static ASYNC__NOINLINE async_poll_t receive_unusual(async_channel_receive_t *self,
                                                    async_context_t *cx) {
    return receive_quickly(self, cx, false);
}

static async_poll_t receive_poll(async_channel_receive_t *self, async_context_t *cx) {
    if (is_usual(self->size_, cx)) return receive_quickly(self, cx, true);
    return ASYNC_HOSTED ? receive_unusual(self, cx) : receive_in_general(self, cx);
}

static async_poll_t receive_drop(async_channel_receive_t *self, async_context_t *cx) {
    async__channel_t *channel = self->channel_;
    async_waker_t after = async_waker_noop();
    (void)cx;
    if (self->future.step == FRESH) return ASYNC_READY;
    if (async__lock_and_leave(&channel->lock, &channel->receivers, &self->waiter_)) {
        return_item(channel);
        after = offer(&channel->receivers, &channel->owed_items);
    }
    async__end_drop(&channel->lock, &self->waiter_, after);
    return ASYNC_READY;
}

ASYNC__EXPORTED_LEAF(async_channel_receive_t, receive_poll, receive_drop);
