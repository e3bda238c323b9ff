/* SPDX-License-Identifier: MIT */
/* The machinery under the coroutine macros.
 *
 * A coroutine's `step` is its resume point (start, exit, or the line of an await) above two flags.
 * The child being awaited is resumed before the body is entered, so a resume point is just a label.
 */
#ifndef LIBASYNC_INTERNAL_CORO_H
#define LIBASYNC_INTERNAL_CORO_H

#include <libasync/any.h>

ASYNC__BEGIN_DECLS

#define ASYNC__STEP_EXITING 1U  /* the body is over; only ASYNC_FINALLY is left */
#define ASYNC__STEP_DROPPING 2U /* the child is being dropped, not polled */
#define ASYNC__STEP_SHIFT 2
#define ASYNC__POINT_START 0U
#define ASYNC__POINT_EXIT 1U
#define ASYNC__POINT_LINE 2U /* plus the line */
#define ASYNC__STEP_EXIT (ASYNC__POINT_EXIT << ASYNC__STEP_SHIFT | ASYNC__STEP_EXITING)

#define ASYNC__FRAME(has_out) \
    ASYNC__HEADER(has_out);   \
    async_future_t *async__awaiting

#define ASYNC__HAS_OUT(self) (sizeof((self)->async__shape) > 1)

/* Every coroutine starts like this. */
typedef struct async__frame_t {
    ASYNC__FRAME(0);
} async__frame_t;

/* What a body returns. A plain `return` would skip ASYNC_FINALLY, and cannot produce one. */
typedef struct async__use_ASYNC_RETURN_instead_of_return {
    async_poll_t poll;
} async__use_ASYNC_RETURN_instead_of_return;

static inline async__use_ASYNC_RETURN_instead_of_return async__suspend(async_poll_t poll) {
    async__use_ASYNC_RETURN_instead_of_return result = {poll};
    return result;
}

static inline void async__frame_exit(async_future_t *future, int error) {
    future->error = async__final_error(error);
    future->step = ASYNC__STEP_EXIT;
}

#if ASYNC__INLINE_FORM
/* async_waker_wake_by_ref(), less one call for an executor's waker. */
static ASYNC__INLINE void async__wake_self(const async_context_t *cx) {
    const async_wake_target_t *target = cx->waker.target;
    if (ASYNC__EXPECT(!target || !target->mark, 0)) {
        async_waker_wake_by_ref(cx->waker);
        return;
    }
    async_waker_t after = target->mark(cx->waker.tag);
    if (ASYNC__EXPECT(after.target, 0)) async_waker_wake(after);
}
#else
#define async__wake_self(cx) async_waker_wake_by_ref((cx)->waker)
#endif

/* ASYNC__FRAME_RESUME advances the awaited child. Ready means that the body may go on. */
#if ASYNC__BOARD
#include <libasync/internal/small/coro.h>
#else
#include <libasync/internal/fast/coro.h>
#endif

ASYNC__API async_poll_t async__frame_drop(async_future_t *future, async_context_t *cx);

/* A local that would live across an await is read uninitialised after the jump, and a bare `return`
 * is only a warning to GCC: make them errors. Clang decides which warnings apply where a function
 * starts. GCC needs -Wsystem-headers, or the checks vanish once this header is installed. */
/* clang-format off */
#if defined(__clang__)
#define ASYNC__CHECKS_ON                                              \
    _Pragma("clang diagnostic push")                                  \
    _Pragma("clang diagnostic error \"-Wconditional-uninitialized\"") \
    _Pragma("clang diagnostic error \"-Wuninitialized\"")
#define ASYNC__CHECKS_OFF _Pragma("clang diagnostic pop")
#elif defined(__GNUC__)
#define ASYNC__CHECKS_ON                                       \
    _Pragma("GCC diagnostic push")                             \
    _Pragma("GCC diagnostic warning \"-Wsystem-headers\"")     \
    _Pragma("GCC diagnostic error \"-Wjump-misses-init\"")     \
    _Pragma("GCC diagnostic error \"-Wmaybe-uninitialized\"")  \
    _Pragma("GCC diagnostic error \"-Wreturn-type\"")
#define ASYNC__CHECKS_OFF _Pragma("GCC diagnostic pop")
#else
#define ASYNC__CHECKS_ON
#define ASYNC__CHECKS_OFF
#endif

#define ASYNC__FN(linkage, type)                                                                  \
    static inline async__use_ASYNC_RETURN_instead_of_return async__body_##type(                   \
        type *self, async_context_t *cx);                                                         \
    static async_poll_t async__poll_##type(async_future_t *future, async_context_t *cx) {         \
        type *self = (type *)(void *)future;                                                      \
        if (ASYNC__FRAME_RESUME(future, cx, &self->async__awaiting) == ASYNC_PENDING)             \
            return ASYNC_PENDING;                                                                 \
        return async__body_##type(self, cx).poll;                                                 \
    }                                                                                             \
    linkage const async_future_ops_t async__ops_##type = {                                        \
        .poll = async__poll_##type, .drop = async__frame_drop, .name = ASYNC__TEXT(#type),        \
        .file = ASYNC__TEXT(__FILE__), ASYNC__INSIDE(type, async__awaiting)};                     \
    ASYNC__CHECKS_ON                                                                              \
    static inline async__use_ASYNC_RETURN_instead_of_return async__body_##type(                   \
        type *self, async_context_t *cx)

/* The second label is unreachable here. Inside a user's own switch on an int or an enum, where
 * resuming could not work, it collides with the first. */
#define ASYNC__SUSPEND(flags)                                                          \
    self->future.step = (ASYNC__POINT_LINE + __LINE__) << ASYNC__STEP_SHIFT | (flags)  \
                        | (self->future.step & ASYNC__STEP_EXITING);                   \
    return async__suspend(ASYNC_PENDING);                                              \
    case ASYNC__POINT_LINE + __LINE__:                                                 \
    case ASYNC__POINT_LINE + __LINE__ + (1ULL << 32):                                  \
    (void)0
/* clang-format on */

/* The first poll stands apart from the resumed ones so that the compiler can inline it. */
#define ASYNC__AWAIT(slot)                                               \
    do {                                                                 \
        if (async_future_poll(&(slot).future, cx) == ASYNC_READY) break; \
        self->async__awaiting = &(slot).future;                          \
        ASYNC__SUSPEND(0);                                               \
    } while (0)

#define ASYNC__FIRST(...) ASYNC__FIRST_(__VA_ARGS__, ~)
#define ASYNC__FIRST_(first, ...) first
#define ASYNC__NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth

/* (slot) does nothing; (slot, future) assigns. A bare compound literal may bring more commas. */
#define ASYNC__FILL(...)                                                              \
    ASYNC__NINTH(__VA_ARGS__, ASYNC__STORE, ASYNC__STORE, ASYNC__STORE, ASYNC__STORE, \
                 ASYNC__STORE, ASYNC__STORE, ASYNC__STORE, ASYNC__KEEP, ~)            \
    (__VA_ARGS__)
#define ASYNC__KEEP(slot) ((void)0)

/* Copies the result of (slot) or (slot, future). An any-slot shows no type at the call site, so
 * there a conversion is taken for a mistake. */
#define ASYNC__TAKE(variable, ...)                                                                \
    ASYNC__NINTH(__VA_ARGS__, ASYNC__TAKE_NEW, ASYNC__TAKE_NEW, ASYNC__TAKE_NEW, ASYNC__TAKE_NEW, \
                 ASYNC__TAKE_NEW, ASYNC__TAKE_NEW, ASYNC__TAKE_NEW, ASYNC__TAKE_KEPT, ~)          \
    (variable, __VA_ARGS__)
/* clang-format off */
#define ASYNC__TAKE_NEW(variable, slot, ...)                                                       \
    do {                                                                                           \
        _Static_assert(ASYNC__IF_ANY(slot, _Generic((variable), __typeof__((__VA_ARGS__).out): 1,  \
                                                    default: 0), 1),                               \
                       "the result is of another type: give the variable that of `out`");          \
        (variable) = ASYNC__VIEW(slot, __VA_ARGS__).out;                                           \
    } while (0)
/* clang-format on */
#define ASYNC__TAKE_KEPT(variable, slot)                                     \
    do {                                                                     \
        _Static_assert(ASYNC__IF_ANY(slot, 0, 1),                            \
                       "an async_any_t has no type: read it with ASYNC_AS"); \
        (variable) = (slot).out;                                             \
    } while (0)

/* An arm is `(slot, future)` or `(slot)`. These fill two or three, and list their headers. */
#define ASYNC__ARM(...) (ASYNC__FILL(__VA_ARGS__), &(ASYNC__FIRST(__VA_ARGS__)).future)
#define ASYNC__ARMS(...)                                                              \
    ASYNC__NINTH(__VA_ARGS__, ASYNC__ARMSN, ASYNC__ARMSN, ASYNC__ARMSN, ASYNC__ARMSN, \
                 ASYNC__ARMSN, ASYNC__ARMS3, ASYNC__ARMS2, ASYNC__ARMSN, ~)           \
    (__VA_ARGS__)
#define ASYNC__ARMSN(...) async__takes_two_or_three_arms
#define ASYNC__ARMS2(a, b) async_futures2(ASYNC__ARM a, ASYNC__ARM b)
#define ASYNC__ARMS3(a, b, c) async_futures3(ASYNC__ARM a, ASYNC__ARM b, ASYNC__ARM c)

ASYNC__END_DECLS

#endif
