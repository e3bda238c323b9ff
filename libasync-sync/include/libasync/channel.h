/* SPDX-License-Identifier: MIT */
/** @file
 * Channels: bounded FIFO queues of any item type, for any number of senders and receivers.
 *
 *     typedef ASYNC_CHANNEL(int) ints_t;
 *     static int storage[16];
 *     static ints_t ints = ASYNC_CHANNEL_INIT(storage);
 *
 *     AWAIT_TRY(self->send, async_channel_send(&ints, &self->number));
 *     AWAIT_TRY(self->receive, async_channel_receive(&ints, &self->number));
 *
 * Waiters are served in FIFO order: a slot or an item that comes free is kept for the first, and no
 * later call can take it. Items are copied, and only in the poll that is Ready. A pointer to the
 * wrong item type is a compile error. The calls are macros that evaluate each argument once.
 *
 * A channel stays put from its first use. It and its storage are free again once every future on it
 * is Ready and no call is still to come, even if the call that woke the last one has not returned.
 * Every call but async_channel_init() may be made from any thread or interrupt handler.
 */
#ifndef LIBASYNC_CHANNEL_H
#define LIBASYNC_CHANNEL_H

#include <libasync/future.h>
#include <libasync/internal/typed.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

/** @cond PRIVATE */
typedef struct async__channel_t {
    async__lock_t lock;
    bool closed;
    void *storage;
    size_t item_size, capacity, head, length, owed_slots, owed_items;
    async__list_t senders, receivers;
    ASYNC__SPARE(4)
} async__channel_t;
/** @endcond */

/** The type of a channel of `type`. Each use is a new type, so name it with `typedef`. */
#define ASYNC_CHANNEL(type)        \
    struct {                       \
        async__channel_t channel_; \
        type *item_;               \
    }

/**
 * The initialiser of a channel over the whole of `array`. An array of another type is a warning in
 * C, and a panic at the first send or receive if its items are of another size.
 */
/* clang-format off */
#define ASYNC_CHANNEL_INIT(array)                                                \
    {{{0}, false, (array), sizeof *(array), ASYNC__LENGTH(array), 0, 0, 0, 0,    \
      {NULL, NULL}, {NULL, NULL}, ASYNC__SPARE_INIT}, (array)}
/* clang-format on */

/**
 * Prepares `channel` over `capacity` items at `storage`. Returns ASYNC_EINVAL if there are none, or
 * their total size overflows. Sending or receiving on a zeroed channel panics.
 */
#define async_channel_init(channel, storage, capacity) \
    async__channel_init(&(channel)->channel_, ASYNC__ITEM((channel)->item_, storage), capacity)

/** See async_channel_send(). */
typedef struct async_channel_send_t {
    ASYNC_FUTURE_VOID;
    async__channel_t *channel_;
    const void *item_;
    size_t size_;
    async_waiter_t waiter_;
} async_channel_send_t;

/** See async_channel_receive() and async_channel_receive_many(). `out` counts the items taken. */
typedef struct async_channel_receive_t {
    ASYNC_FUTURE(size_t);
    async__channel_t *channel_;
    void *items_;
    size_t size_, most_;
    async_waiter_t waiter_;
} async_channel_receive_t;

/**
 * Waits for room and appends a copy of `*item`, which it borrows until it is Ready. Fails with
 * ASYNC_ECLOSED if the channel is closed first. Dropped: has sent nothing, and hands its turn on.
 */
#define async_channel_send(channel, item) \
    async__channel_send(&(channel)->channel_, ASYNC__ITEM((channel)->item_, item))

/**
 * Waits for the oldest item and moves it to `*item`. Fails with ASYNC_ECLOSED once the channel is
 * closed and empty. Dropped: has taken nothing, and hands its turn on.
 */
#define async_channel_receive(channel, item) async_channel_receive_many(channel, item, 1)

/**
 * As async_channel_receive(), but once there is an item it takes all that no other receiver is
 * owed, up to `most`. `out` is their number. A `most` of 0 is ASYNC_EINVAL. They are copied under
 * the lock, which on a board masks interrupts.
 */
#define async_channel_receive_many(channel, items, most) \
    async__channel_receive(&(channel)->channel_, ASYNC__ITEM((channel)->item_, items), most)

/**
 * `async_channel_try_send(channel, item)` appends a copy of `*item` and returns 0. Otherwise it
 * returns ASYNC_ECLOSED, or ASYNC_EFULL if there is no room that a waiting sender is not owed.
 */
#define async_channel_try_send(channel, ...) \
    async__channel_try_send(&(channel)->channel_, ASYNC__ITEM((channel)->item_, __VA_ARGS__))

/**
 * Moves the oldest item to `*item` and returns 0. Otherwise it returns ASYNC_ECLOSED if the channel
 * is closed and empty, or ASYNC_EEMPTY if there is no item that a waiting receiver is not owed.
 */
#define async_channel_try_receive(channel, item) \
    async__channel_try_receive(&(channel)->channel_, ASYNC__ITEM((channel)->item_, item))

/**
 * Fails every send that is not yet Ready, and every later one. Receivers still get the items that
 * were sent. Returns whether this call was the first to close it.
 */
#define async_channel_close(channel) async__channel_close(&(channel)->channel_)

/** Whether `channel` has been closed. It may still hold items. */
#define async_channel_is_closed(channel) async__channel_is_closed(&(channel)->channel_)

/** How many items `channel` holds, counting those that a woken receiver is owed. */
#define async_channel_length(channel) async__channel_length(&(channel)->channel_)

/** How many items `channel` can hold. */
#define async_channel_capacity(channel) async__channel_capacity(&(channel)->channel_)

/** @cond PRIVATE */
ASYNC__API int async__channel_init(async__channel_t *channel, void *storage, size_t size,
                                   size_t capacity);
ASYNC__API ASYNC__MUST_USE async_channel_send_t async__channel_send(async__channel_t *channel,
                                                                    const void *item, size_t size);
ASYNC__API ASYNC__MUST_USE async_channel_receive_t async__channel_receive(async__channel_t *channel,
                                                                          void *items, size_t size,
                                                                          size_t most);
ASYNC__API int async__channel_try_send(async__channel_t *channel, const void *item, size_t size);
ASYNC__API int async__channel_try_receive(async__channel_t *channel, void *item, size_t size);
ASYNC__API bool async__channel_close(async__channel_t *channel);
ASYNC__API bool async__channel_is_closed(async__channel_t *channel);
ASYNC__API size_t async__channel_length(async__channel_t *channel);
ASYNC__API size_t async__channel_capacity(const async__channel_t *channel);
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_channel_send_t;
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_channel_receive_t;

#if ASYNC__INLINE_FORM || defined(ASYNC__CHANNEL_HOME)
ASYNC__CONSTRUCTOR(ASYNC__CHANNEL_HOME)
async_channel_send_t async__channel_send(async__channel_t *channel, const void *item, size_t size) {
    async_channel_send_t send;
    ASYNC__START(send, async_channel_send_t);
    send.channel_ = channel;
    send.item_ = item;
    send.size_ = size;
    return send;
}

ASYNC__CONSTRUCTOR(ASYNC__CHANNEL_HOME)
async_channel_receive_t async__channel_receive(async__channel_t *channel, void *items, size_t size,
                                               size_t most) {
    async_channel_receive_t receive;
    ASYNC__START(receive, async_channel_receive_t);
    receive.out = 0;
    receive.channel_ = channel;
    receive.items_ = items;
    receive.size_ = size;
    receive.most_ = most;
    return receive;
}
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
