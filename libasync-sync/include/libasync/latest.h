/* SPDX-License-Identifier: MIT */
/** @file
 * Latests: the newest value of something, for any number of readers, who can await a change.
 *
 *     typedef ASYNC_LATEST(int) level_t;
 *     static level_t level = ASYNC_LATEST_INIT(20);
 *
 *     async_latest_set(&level, &number);
 *
 *     async_latest_get(&level, &number);
 *     AWAIT_TRY(self->op, async_latest_receive(&level, &self->cursor, &self->number));
 *
 * A latest holds its value. It is valid when zeroed, and then has none until the first set. Values
 * are copied under a lock, and nobody hears when one is replaced, so they should own nothing. A
 * pointer to the wrong type is a compile error. The calls are macros that evaluate each argument
 * once, and every one may be made from any thread or interrupt handler.
 *
 * It stays put from its first use. It is free again once every future on it is Ready and no call is
 * still to come, even if the call that woke the last one has not returned.
 */
#ifndef LIBASYNC_LATEST_H
#define LIBASYNC_LATEST_H

#include <libasync/future.h>
#include <libasync/internal/feed.h>
#include <libasync/wait.h>

ASYNC__BEGIN_DECLS

/** The type of a latest of `type`. Each use is a new type, so name it with `typedef`. */
#define ASYNC_LATEST(type)     \
    struct {                   \
        type value_;           \
        async__feed_t latest_; \
    }

/** The initialiser of a latest that starts with a value. Give a struct's in braces. */
/* clang-format off */
#define ASYNC_LATEST_INIT(...) {__VA_ARGS__, ASYNC__FEED_INIT(1)}
/* clang-format on */

/**
 * What a receiver has seen of one latest, which keeps no record of it: it needs no closing, and may
 * be copied. Start with a zeroed one, which has seen nothing and so gets the present value at once.
 */
typedef struct async_latest_cursor_t {
    uint64_t seen_;
} async_latest_cursor_t;

/**
 * `async_latest_set(latest, value)` stores a copy of `*value` and returns 0, with or without
 * receivers, or ASYNC_ECLOSED after a close. Every set is a change, even to an equal value. It
 * wakes each waiting receiver under the lock, which on a board masks interrupts.
 */
#define async_latest_set(latest, ...) \
    async__latest_set(latest, ASYNC__ITEM(&(latest)->value_, __VA_ARGS__))

/**
 * Copies the newest value to `*value` and returns 0, also after a close. If there has been none, it
 * returns ASYNC_EEMPTY, or ASYNC_ECLOSED once none can come.
 */
#define async_latest_get(latest, value) \
    async__latest_get(latest, ASYNC__ITEM(&(latest)->value_, value))

/** See async_latest_receive(). */
typedef struct async_latest_receive_t {
    ASYNC_FUTURE_VOID;
    void *latest_, *value_;
    async_latest_cursor_t *cursor_;
    size_t size_;
    async_waiter_t waiter_;
} async_latest_receive_t;

/**
 * Waits until the newest value is one that `*cursor` has not seen, copies it to `*value` and marks
 * it as seen. It borrows both until it is Ready. Fails with ASYNC_ECLOSED once the latest is closed
 * and the cursor has seen its last value. Dropped: has changed neither the cursor nor the value.
 */
#define async_latest_receive(latest, cursor, value) \
    async__latest_receive(latest, cursor, ASYNC__ITEM(&(latest)->value_, value))

/** As async_latest_receive(), but returns its code, and ASYNC_EEMPTY instead of waiting. */
#define async_latest_try_receive(latest, cursor, value) \
    async__latest_try_receive(latest, cursor, ASYNC__ITEM(&(latest)->value_, value))

/** Refuses later sets, and keeps the value. Returns whether this call was the first to close it. */
#define async_latest_close(latest) async__latest_close(&(latest)->latest_)

/** @cond PRIVATE */
ASYNC__API int async__latest_set(void *typed, const void *value, size_t size);
ASYNC__API int async__latest_get(void *typed, void *value, size_t size);
ASYNC__API ASYNC__MUST_USE async_latest_receive_t
async__latest_receive(void *typed, async_latest_cursor_t *cursor, void *value, size_t size);
ASYNC__API int async__latest_try_receive(void *typed, async_latest_cursor_t *cursor, void *value,
                                         size_t size);
ASYNC__API bool async__latest_close(async__feed_t *feed);
/** @endcond */

ASYNC__END_DECLS

#endif
