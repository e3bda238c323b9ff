/* SPDX-License-Identifier: MIT */
/** @file
 * The any-slot: one field for every small future that a coroutine awaits.
 *
 *     async_any_t op;
 *
 *     AWAIT_INTO(self->size, self->op, async_read(stream, self->buffer, sizeof self->buffer));
 *     AWAIT_TRY(self->op, async_write_all(stream, self->buffer, self->size));
 *
 * Every await form takes it. A future that is too big for it, or whose result must be released, is
 * a compile error: give that one a field of its own.
 */
#ifndef LIBASYNC_ANY_H
#define LIBASYNC_ANY_H

#include <libasync/future.h>

ASYNC__BEGIN_DECLS

/**
 * Room for one future at a time, with its `future` and `error`. It is empty when zeroed, and free
 * again when its future is Ready. Filling it before then panics.
 */
typedef struct async_any_t {
    ASYNC__EXTENSION union {
        /** @cond PRIVATE */
        ASYNC__HEADER(0);
        /** @endcond */
        int64_t align_;
        unsigned char bytes_[16 + 20 * sizeof(void *)];
    };
} async_any_t;

/**
 * `ASYNC_PUT(slot, future)` stores a new future in any slot, and is an expression. An await cannot
 * stand inside a `switch`, so choose with this there, and `AWAIT(slot)` after it.
 */
#define ASYNC_PUT(slot, ...) ASYNC__STORE(slot, __VA_ARGS__)

/**
 * The future in an async_any_t, as its `type`: `ASYNC_AS(self->op, async_read_t).out`. It panics if
 * the slot holds another type, or nothing. Types are told apart by name, so with
 * `ASYNC_NO_PANIC_TEXT` only an empty slot is caught.
 */
#define ASYNC_AS(slot, type) \
    (*(type *)async__any_as(&(slot), ASYNC__TEXT(#type), ASYNC__TEXT(__FILE__), __LINE__))

/** @cond PRIVATE */
ASYNC__API void *async__any_as(async_any_t *slot, const char *type, const char *file, int line);
ASYNC__API ASYNC__NORETURN void async__any_in_use(void);

/* The future is made before the slot is looked at, so one that fills the same slot is caught. The
 * barrier keeps the accesses to one occupant, whose type is another, from passing those to the
 * next. */
static ASYNC__INLINE void *async__any_admit(async_any_t *slot, void *future) {
    if (slot->future.ops && !async_future_is_done(&slot->future)) async__any_in_use();
    __asm__("" : "+m"(*slot));
    return future;
}

static ASYNC__INLINE void async__any_store(async_any_t *slot, void *future, size_t size) {
    __builtin_memcpy(slot, async__any_admit(slot, future), size);
}

#define ASYNC__IF_ANY(slot, yes, no) _Generic(&(slot), async_any_t * : yes, default : no)

/* `slot`, as the type of the future. */
#define ASYNC__VIEW(slot, ...) \
    (*ASYNC__IF_ANY(slot, (__typeof__(__VA_ARGS__) *)(void *)&(slot), &(slot)))

/* The size of the future, having checked that an any-slot may hold it. */
#define ASYNC__CHECKED_SIZE(slot, ...)                                                           \
    ASYNC__EXTENSION({                                                                           \
        typedef __typeof__(*ASYNC__IF_ANY(slot, (__typeof__(__VA_ARGS__) *)0,                    \
                                          (async_any_t *)0)) async__held;                        \
        _Static_assert(sizeof(((async__held *)0)->async__owned) == 1,                            \
                       "its result would leak from an async_any_t: give it a field of its own"); \
        _Static_assert(sizeof(async__held) <= sizeof(async_any_t) &&                             \
                           __alignof__(async__held) <= __alignof__(async_any_t),                 \
                       "too big for an async_any_t: give it a field of its own");                \
        sizeof(async__held);                                                                     \
    })

#ifdef __cplusplus
#define ASYNC__STORE(slot, ...) ((void)((slot) = (__VA_ARGS__)))
#else
/* GCC stores each member straight into the slot only for an assignment. Clang does so for a copy.
 */
#if ASYNC__INLINE_FORM && !defined(__clang__)
/* clang-format off */
#define ASYNC__STORE_ANY(slot, ...)                                                              \
    (void)((void)ASYNC__CHECKED_SIZE(slot, __VA_ARGS__),                                         \
           ((struct __attribute__((may_alias)) { __typeof__(__VA_ARGS__) held; } *)              \
                (void *)&(slot))->held =                                                         \
               *(__typeof__(__VA_ARGS__) *)async__any_admit(                                     \
                   (async_any_t *)(void *)&(slot), (__typeof__(__VA_ARGS__)[1]){(__VA_ARGS__)}))
/* clang-format on */
#else
#define ASYNC__STORE_ANY(slot, ...)                                                               \
    async__any_store((async_any_t *)(void *)&(slot), (__typeof__(__VA_ARGS__)[1]){(__VA_ARGS__)}, \
                     ASYNC__CHECKED_SIZE(slot, __VA_ARGS__))
#endif

/* Both branches are compiled, and one is evaluated. */
#define ASYNC__STORE(slot, ...)                              \
    ASYNC__IF_ANY(slot, ASYNC__STORE_ANY(slot, __VA_ARGS__), \
                  (void)(ASYNC__VIEW(slot, __VA_ARGS__) = (__VA_ARGS__)))
#endif
/** @endcond */

ASYNC__END_DECLS

#endif
