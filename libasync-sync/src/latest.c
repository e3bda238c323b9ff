/* SPDX-License-Identifier: MIT */
/* Latests. `typed` is the user's struct: the value, and then a feed, whose lock guards both. */
#include "feed.h"
#include "item.h"
#include <libasync/latest.h>

static async__feed_t *feed_of(void *typed, size_t size) {
    return after_item(typed, size, _Alignof(async__feed_t));
}

int async__latest_set(void *typed, const void *value, size_t size) {
    async__feed_t *feed = feed_of(typed, size);
    async__wakes_t wakes = {0};
    async__lock(&feed->lock);
    if (!feed->closed) copy_item(typed, value, size);
    return feed_publish_and_unlock(feed, &wakes, false) ? 0 : ASYNC_ECLOSED;
}

bool async__latest_close(async__feed_t *feed) {
    async__wakes_t wakes = {0};
    async__lock(&feed->lock);
    return feed_publish_and_unlock(feed, &wakes, true);
}

static int take(void *typed, async_latest_cursor_t *cursor, void *value, size_t size) {
    const async__feed_t *feed = feed_of(typed, size);
    int error = feed_check(feed, cursor->seen_);
    if (error) return error;
    copy_item(value, typed, size);
    cursor->seen_ = feed->count;
    return 0;
}

int async__latest_try_receive(void *typed, async_latest_cursor_t *cursor, void *value,
                              size_t size) {
    async__feed_t *feed = feed_of(typed, size);
    async__lock(&feed->lock);
    int error = take(typed, cursor, value, size);
    async__unlock(&feed->lock);
    return error;
}

int async__latest_get(void *typed, void *value, size_t size) {
    async_latest_cursor_t fresh = {0};
    return async__latest_try_receive(typed, &fresh, value, size);
}

static async_poll_t receive_poll(async_latest_receive_t *self, async_context_t *cx) {
    async__feed_t *feed = feed_of(self->latest_, self->size_);
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    async_waker_t spare = async__clone_and_lock(&feed->lock, cx->waker);
    int error = take(self->latest_, self->cursor_, self->value_, self->size_);
    return feed_end_poll(feed, &self->future, &self->waiter_, &spare, error);
}

static async_poll_t receive_drop(async_latest_receive_t *self, async_context_t *cx) {
    (void)cx;
    return feed_drop(feed_of(self->latest_, self->size_), &self->future, &self->waiter_);
}

ASYNC_LEAF(async_latest_receive_t, receive_poll, receive_drop);

async_latest_receive_t async__latest_receive(void *typed, async_latest_cursor_t *cursor,
                                             void *value, size_t size) {
    return ASYNC_NEW(async_latest_receive_t, .latest_ = typed, .value_ = value, .cursor_ = cursor,
                     .size_ = size);
}
