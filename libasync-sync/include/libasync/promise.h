/* SPDX-License-Identifier: MIT */
/** @file
 * Promises: a value or an error from a thread or a C callback, which holds only an id.
 *
 *     typedef ASYNC_PROMISES(long) lookups_t;
 *     static ASYNC_PROMISE_SLOT(long) slots[8];
 *     static lookups_t lookups = ASYNC_PROMISES_INIT(slots);
 *
 *     static void on_found(void *data, long value) {
 *         async_promise_resolve(&lookups, async_promise_id_from_pointer(data), &value);
 *     }
 *
 *     self->promise = async_promise(&lookups, &self->value);
 *     if (self->promise.id) look_up(on_found, async_promise_id_to_pointer(self->promise.id));
 *     AWAIT_TRY(self->promise);
 *
 * The value waits in the table, so the waiter may be cancelled and freed at any time: its id goes
 * stale, and completing it does nothing. A pointer to the wrong type is a compile error. The calls
 * are macros that evaluate each argument once, and every one but async_promises_init() may be made
 * from any thread or interrupt handler.
 *
 * A table stays put from its first use. It and its slots are free again once every promise is Ready
 * and no call is still to come, even if the call that completed the last one has not returned.
 */
#ifndef LIBASYNC_PROMISE_H
#define LIBASYNC_PROMISE_H

#include <libasync/future.h>
#include <libasync/internal/typed.h>

ASYNC__BEGIN_DECLS

/**
 * Names one promise of one table, by its slot's index and generation. 0 is never valid. The
 * generation has every bit that the index does not need, and only its wrapping repeats an id.
 */
typedef uintptr_t async_promise_id_t;

/** `id` as the data pointer of a C callback. It points to nothing. */
static inline void *async_promise_id_to_pointer(async_promise_id_t id) { return (void *)id; }

/** The id that async_promise_id_to_pointer() was given. */
static inline async_promise_id_t async_promise_id_from_pointer(const void *pointer) {
    return (async_promise_id_t)pointer;
}

/** @cond PRIVATE */
typedef struct async__promise_slot_t {
    async_promise_id_t id;
    struct async__promise_slot_t *next;
    async_waker_t waker;
    int error;
} async__promise_slot_t;

typedef struct async__promises_t {
    async__lock_t lock;
    void *slots;
    size_t value_size, slot_size, count, touched;
    uintptr_t index_mask;
    async__promise_slot_t *first_free, *last_free;
    ASYNC__SPARE(2)
} async__promises_t;
/** @endcond */

/** The type of the room for one promise of `type`. A table needs an array, of any contents. */
#define ASYNC_PROMISE_SLOT(type)     \
    struct {                         \
        type value_;                 \
        async__promise_slot_t slot_; \
    }

/** The type of a table of promises of `type`. Each use is a new type, so name it with `typedef`. */
#define ASYNC_PROMISES(type)         \
    struct {                         \
        async__promises_t promises_; \
        type *item_;                 \
    }

/**
 * The initialiser of a table over the whole `array` of slots. Slots of another type are a warning
 * in C, and a panic at the first promise if their values are of another size.
 */
/* clang-format off */
#define ASYNC_PROMISES_INIT(array)                                                       \
    {{{0}, (array), sizeof (array)->value_, sizeof *(array), ASYNC__LENGTH(array), 0, 0, \
      NULL, NULL, ASYNC__SPARE_INIT}, &(array)[0].value_}
/* clang-format on */

/**
 * Prepares `table` over `count` slots. Returns ASYNC_EINVAL if there are none, or their total size
 * overflows. Making a promise of a zeroed table panics.
 */
#define async_promises_init(table, slots, count)                                                 \
    async__promises_init(&(table)->promises_, slots,                                             \
                         ASYNC__SIZE_IF_SAME((table)->item_, &(slots)->value_), sizeof *(slots), \
                         count)

/** See async_promise(). */
typedef struct async_promise_t {
    ASYNC_FUTURE_VOID;
    async_promise_id_t id; /**< Give this to whoever completes it. 0 if the table was full. */
    async__promises_t *table_;
    void *result_;
} async_promise_t;

/**
 * Reserves a slot at once, so it must be awaited or dropped. It may be completed, and moved, before
 * its first poll. When it is Ready the slot is free, and `error` is 0 with the value in `*result`,
 * the rejection's code, ASYNC_EBROKEN if it was abandoned, or ASYNC_EFULL if there was no slot.
 *
 * Dropped: frees the slot and makes the id stale. If it had been completed by then, `error` and
 * `*result` are set as by a poll, so no value is lost.
 */
#define async_promise(table, result) \
    async__promise(&(table)->promises_, ASYNC__ITEM((table)->item_, result))

/**
 * `async_promise_resolve(table, id, value)` completes a promise with a copy of `*value`. Returns
 * false, and the value is still the caller's, if `id` is stale, unknown or already completed.
 */
#define async_promise_resolve(table, id, ...) \
    async__promise_resolve(&(table)->promises_, id, ASYNC__ITEM((table)->item_, __VA_ARGS__))

/**
 * As async_promise_resolve(), but fails the promise with the negative code `error`. Any other
 * number becomes ASYNC_EINVAL, and ASYNC_EINPROGRESS becomes ASYNC_EAGAIN.
 */
#define async_promise_reject(table, id, error) async__promise_reject(&(table)->promises_, id, error)

/** Rejects with ASYNC_EBROKEN, for when no answer will ever come. */
#define async_promise_abandon(table, id) async_promise_reject(table, id, ASYNC_EBROKEN)

/** @cond PRIVATE */
ASYNC__API int async__promises_init(async__promises_t *table, void *slots, size_t value_size,
                                    size_t slot_size, size_t count);
ASYNC__API ASYNC__MUST_USE async_promise_t async__promise(async__promises_t *table, void *result,
                                                          size_t size);
ASYNC__API bool async__promise_resolve(async__promises_t *table, async_promise_id_t id,
                                       const void *value, size_t size);
ASYNC__API bool async__promise_reject(async__promises_t *table, async_promise_id_t id, int error);
/** @endcond */

ASYNC__END_DECLS

#endif
