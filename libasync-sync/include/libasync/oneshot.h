/* SPDX-License-Identifier: MIT */
/** @file
 * Oneshots: one value, sent once and received once.
 *
 *     typedef ASYNC_ONESHOT(long) answer_t;
 *     static answer_t answer;
 *
 *     async_oneshot_send(&answer, &count);
 *     AWAIT_TRY(self->receive, async_oneshot_receive(&answer, &self->count));
 *
 * A oneshot holds its value and is valid when zeroed. A pointer to the wrong type is a compile
 * error. The calls are macros that evaluate each argument once, and every one may be made from any
 * thread or interrupt handler.
 *
 * It stays put from its first use. It is free again, or may be zeroed for another value, once its
 * receive is Ready and no call is still to come, even if the send or close that woke the receive
 * has not returned. Where the sender may outlive the receiver's memory, use a promise.
 */
#ifndef LIBASYNC_ONESHOT_H
#define LIBASYNC_ONESHOT_H

#include <libasync/future.h>
#include <libasync/internal/typed.h>

ASYNC__BEGIN_DECLS

/** @cond PRIVATE */
typedef struct async__oneshot_t {
    async__lock_t lock;
    uint8_t state;
    bool awaited;
    async_waker_t waker;
    ASYNC__SPARE(1)
} async__oneshot_t;
/** @endcond */

/** The type of a oneshot of `type`. Each use is a new type, so name it with `typedef`. */
#define ASYNC_ONESHOT(type)        \
    struct {                       \
        type value_;               \
        async__oneshot_t oneshot_; \
    }

/**
 * `async_oneshot_send(oneshot, value)` stores a copy of `*value` and returns 0. After another send
 * or a close it returns ASYNC_ECLOSED, and the value is still the caller's.
 */
#define async_oneshot_send(oneshot, ...) \
    async__oneshot_send(oneshot, ASYNC__ITEM(&(oneshot)->value_, __VA_ARGS__))

/** See async_oneshot_receive(). */
typedef struct async_oneshot_receive_t {
    ASYNC_FUTURE_VOID;
    void *oneshot_, *value_;
    size_t size_;
} async_oneshot_receive_t;

/**
 * Waits for the value and moves it to `*value`. Fails with ASYNC_ECLOSED if the oneshot is closed
 * with none sent, ASYNC_ECONSUMED if it was already taken, and ASYNC_EBUSY if another receive is
 * waiting. Dropped: has taken nothing, and leaves the oneshot open for another receive.
 */
#define async_oneshot_receive(oneshot, value) \
    async__oneshot_receive(oneshot, ASYNC__ITEM(&(oneshot)->value_, value))

/** As async_oneshot_receive(), but returns its code, and ASYNC_EEMPTY instead of waiting. */
#define async_oneshot_try_receive(oneshot, value) \
    async__oneshot_try_receive(oneshot, ASYNC__ITEM(&(oneshot)->value_, value))

/**
 * For either side: refuses later sends, and fails the receive unless a value was already sent,
 * which is kept. Returns whether the oneshot was still open, with nothing sent.
 */
#define async_oneshot_close(oneshot) async__oneshot_close(&(oneshot)->oneshot_)

/** @cond PRIVATE */
ASYNC__API int async__oneshot_send(void *typed, const void *value, size_t size);
ASYNC__API ASYNC__MUST_USE async_oneshot_receive_t async__oneshot_receive(void *typed, void *value,
                                                                          size_t size);
ASYNC__API int async__oneshot_try_receive(void *typed, void *value, size_t size);
ASYNC__API bool async__oneshot_close(async__oneshot_t *oneshot);
ASYNC__EXPORTED extern const async_future_ops_t async__ops_async_oneshot_receive_t;

#if ASYNC__INLINE_FORM || defined(ASYNC__ONESHOT_HOME)
ASYNC__CONSTRUCTOR(ASYNC__ONESHOT_HOME)
async_oneshot_receive_t async__oneshot_receive(void *typed, void *value, size_t size) {
    return ASYNC_NEW(async_oneshot_receive_t, .oneshot_ = typed, .value_ = value, .size_ = size);
}
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
