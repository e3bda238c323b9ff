/* SPDX-License-Identifier: MIT */
/* Broadcasts: a feed and a ring, whose next item goes at `tail`. A cursor's item is found by
 * counting back from there, so any capacity works, with no division. */
#include "feed.h"
#include "item.h"
#include <libasync/broadcast.h>

int async__broadcast_init(async__broadcast_t *broadcast, void *storage, size_t size,
                          size_t capacity) {
    if (!is_storage(storage, size, capacity)) return ASYNC_EINVAL;
    *broadcast = (async__broadcast_t){.storage = storage, .item_size = size, .capacity = capacity};
    return 0;
}

/* The size is fixed before the first use, so this needs no lock. */
static void check_size(const async__broadcast_t *broadcast, size_t size) {
    if (ASYNC__LIKELY(broadcast->item_size == size)) return;
    ASYNC_PANIC("this broadcast has no storage of its item type: call async_broadcast_init first");
}

static char *slot_at(const async__broadcast_t *broadcast, size_t index) {
    ASYNC__ASSERT(index < broadcast->capacity);
    return (char *)broadcast->storage + index * broadcast->item_size;
}

async_broadcast_cursor_t async__broadcast_subscribe(async__broadcast_t *broadcast) {
    async__lock(&broadcast->feed.lock);
    uint64_t count = broadcast->feed.count;
    async__unlock(&broadcast->feed.lock);
    return (async_broadcast_cursor_t){.seen_ = count};
}

int async__broadcast_send(async__broadcast_t *broadcast, const void *item, size_t size) {
    check_size(broadcast, size);
    async__wakes_t wakes = {0};
    async__lock(&broadcast->feed.lock);
    if (!broadcast->feed.closed) {
        copy_item(slot_at(broadcast, broadcast->tail), item, size);
        if (++broadcast->tail == broadcast->capacity) broadcast->tail = 0;
    }
    return feed_publish_and_unlock(&broadcast->feed, &wakes, false) ? 0 : ASYNC_ECLOSED;
}

bool async__broadcast_close(async__broadcast_t *broadcast) {
    async__wakes_t wakes = {0};
    async__lock(&broadcast->feed.lock);
    return feed_publish_and_unlock(&broadcast->feed, &wakes, true);
}

static int take(const async__broadcast_t *broadcast, async_broadcast_cursor_t *cursor, void *item) {
    int error = feed_check(&broadcast->feed, cursor->seen_);
    if (error) return error;
    uint64_t unread = broadcast->feed.count - cursor->seen_;
    if (unread > broadcast->capacity) {
        cursor->missed = unread - broadcast->capacity;
        cursor->seen_ += cursor->missed;
        return ASYNC_ELAGGED;
    }
    size_t back = (size_t)unread, tail = broadcast->tail;
    size_t index = back <= tail ? tail - back : broadcast->capacity - (back - tail);
    copy_item(item, slot_at(broadcast, index), broadcast->item_size);
    cursor->seen_++;
    return 0;
}

int async__broadcast_try_receive(async__broadcast_t *broadcast, async_broadcast_cursor_t *cursor,
                                 void *item, size_t size) {
    check_size(broadcast, size);
    async__lock(&broadcast->feed.lock);
    int error = take(broadcast, cursor, item);
    async__unlock(&broadcast->feed.lock);
    return error;
}

static async_poll_t receive_poll(async_broadcast_receive_t *self, async_context_t *cx) {
    async__broadcast_t *broadcast = self->broadcast_;
    check_size(broadcast, self->size_);
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    async_waker_t spare = async__clone_and_lock(&broadcast->feed.lock, cx->waker);
    int error = take(broadcast, self->cursor_, self->item_);
    return feed_end_poll(&broadcast->feed, &self->future, &self->waiter_, &spare, error);
}

static async_poll_t receive_drop(async_broadcast_receive_t *self, async_context_t *cx) {
    (void)cx;
    return feed_drop(&self->broadcast_->feed, &self->future, &self->waiter_);
}

ASYNC_LEAF(async_broadcast_receive_t, receive_poll, receive_drop);

async_broadcast_receive_t async__broadcast_receive(async__broadcast_t *broadcast,
                                                   async_broadcast_cursor_t *cursor, void *item,
                                                   size_t size) {
    return ASYNC_NEW(async_broadcast_receive_t, .broadcast_ = broadcast, .cursor_ = cursor,
                     .item_ = item, .size_ = size);
}
