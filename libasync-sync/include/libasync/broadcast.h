/* SPDX-License-Identifier: MIT */
/** @file
 * Broadcasts: every receiver gets every item, from a ring that keeps the newest ones.
 *
 *     typedef ASYNC_BROADCAST(int) news_t;
 *     static int storage[16];
 *     static news_t news = ASYNC_BROADCAST_INIT(storage);
 *
 *     async_broadcast_send(&news, &number);
 *
 *     self->cursor = async_broadcast_subscribe(&news);
 *     AWAIT_TRY(self->op, async_broadcast_receive(&news, &self->cursor, &self->number));
 *
 * A send never waits: in a full ring it replaces the oldest item, and a receiver that had not read
 * that item is told so. Items are copied under a lock, once for each receiver, and nobody hears
 * when one is replaced, so they should own nothing. A pointer to the wrong item type is a compile
 * error. The calls are macros that evaluate each argument once.
 *
 * A broadcast stays put from its first use. It and its storage are free again once every future on
 * it is Ready and no call is still to come, even if the call that woke the last one has not
 * returned. Every call but async_broadcast_init() may be made from any thread or interrupt handler.
 */
#ifndef LIBASYNC_BROADCAST_H
#define LIBASYNC_BROADCAST_H

#include <libasync/future.h>
#include <libasync/internal/feed.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

/** @cond PRIVATE */
typedef struct async__broadcast_t {
    async__feed_t feed;
    void *storage;
    size_t item_size, capacity, tail;
} async__broadcast_t;
/** @endcond */

/** The type of a broadcast of `type`. Each use is a new type, so name it with `typedef`. */
#define ASYNC_BROADCAST(type)          \
    struct {                           \
        async__broadcast_t broadcast_; \
        type *item_;                   \
    }

/**
 * The initialiser of a broadcast over the whole of `array`. An array of another type is a warning
 * in C, and a panic at the first send or receive if its items are of another size.
 */
/* clang-format off */
#define ASYNC_BROADCAST_INIT(array) \
    {{ASYNC__FEED_INIT(0), (array), sizeof *(array), ASYNC__LENGTH(array), 0}, (array)}
/* clang-format on */

/**
 * Prepares `broadcast` to keep exactly `capacity` items at `storage`. Returns ASYNC_EINVAL if there
 * are none, or their total size overflows. Sending or receiving on a zeroed broadcast panics.
 */
#define async_broadcast_init(broadcast, storage, capacity)                                    \
    async__broadcast_init(&(broadcast)->broadcast_, ASYNC__ITEM((broadcast)->item_, storage), \
                          capacity)

/**
 * A receiver's place in one broadcast, which keeps no record of it: it needs no closing, and a copy
 * is another receiver at the same place. A zeroed one is before the first item ever sent.
 */
typedef struct async_broadcast_cursor_t {
    uint64_t missed; /**< How many items the latest ASYNC_ELAGGED skipped. */
    uint64_t seen_;
} async_broadcast_cursor_t;

/** Returns an async_broadcast_cursor_t that will receive the items sent from now on. */
#define async_broadcast_subscribe(broadcast) async__broadcast_subscribe(&(broadcast)->broadcast_)

/**
 * `async_broadcast_send(broadcast, item)` appends a copy of `*item` and returns 0, with or without
 * receivers, or ASYNC_ECLOSED after a close. It wakes each waiting receiver under the lock, which
 * on a board masks interrupts.
 */
#define async_broadcast_send(broadcast, ...) \
    async__broadcast_send(&(broadcast)->broadcast_, ASYNC__ITEM((broadcast)->item_, __VA_ARGS__))

/** See async_broadcast_receive(). */
typedef struct async_broadcast_receive_t {
    ASYNC_FUTURE_VOID;
    async__broadcast_t *broadcast_;
    async_broadcast_cursor_t *cursor_;
    void *item_;
    size_t size_;
    async_waiter_t waiter_;
} async_broadcast_receive_t;

/**
 * Waits for the item at `*cursor`, copies it to `*item` and advances the cursor. It borrows both
 * until it is Ready. If that item has been replaced, it copies nothing, moves the cursor to the
 * oldest item kept, sets the cursor's `missed` and fails with ASYNC_ELAGGED: receive again to go
 * on. Fails with ASYNC_ECLOSED once the broadcast is closed and the cursor is past its last item.
 * Dropped: has changed neither the cursor nor the item.
 */
#define async_broadcast_receive(broadcast, cursor, item)       \
    async__broadcast_receive(&(broadcast)->broadcast_, cursor, \
                             ASYNC__ITEM((broadcast)->item_, item))

/** As async_broadcast_receive(), but returns its code, and ASYNC_EEMPTY instead of waiting. */
#define async_broadcast_try_receive(broadcast, cursor, item)       \
    async__broadcast_try_receive(&(broadcast)->broadcast_, cursor, \
                                 ASYNC__ITEM((broadcast)->item_, item))

/**
 * Refuses later sends. Receivers still get the items that the ring keeps. Returns whether this call
 * was the first to close it.
 */
#define async_broadcast_close(broadcast) async__broadcast_close(&(broadcast)->broadcast_)

/** @cond PRIVATE */
ASYNC__API int async__broadcast_init(async__broadcast_t *broadcast, void *storage, size_t size,
                                     size_t capacity);
ASYNC__API ASYNC__MUST_USE async_broadcast_cursor_t
async__broadcast_subscribe(async__broadcast_t *broadcast);
ASYNC__API int async__broadcast_send(async__broadcast_t *broadcast, const void *item, size_t size);
ASYNC__API ASYNC__MUST_USE async_broadcast_receive_t async__broadcast_receive(
    async__broadcast_t *broadcast, async_broadcast_cursor_t *cursor, void *item, size_t size);
ASYNC__API int async__broadcast_try_receive(async__broadcast_t *broadcast,
                                            async_broadcast_cursor_t *cursor, void *item,
                                            size_t size);
ASYNC__API bool async__broadcast_close(async__broadcast_t *broadcast);
/** @endcond */

ASYNC__END_DECLS

#endif
