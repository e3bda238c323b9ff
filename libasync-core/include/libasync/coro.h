/* SPDX-License-Identifier: MIT */
/** @file
 * Coroutines: futures written as straight-line code.
 *
 *     typedef struct {
 *         ASYNC_CORO(int);
 *         int left;
 *         async_sleep_t sleep;
 *     } countdown_t;
 *
 *     ASYNC_FN(countdown_t) {
 *         ASYNC_BEGIN;
 *         for (; self->left > 0; self->left--) AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(1)));
 *         ASYNC_RETURN(42);
 *         ASYNC_FINALLY { puts("over"); }
 *         ASYNC_END;
 *     }
 *
 * The body sees `self` and the context `cx`. Whatever lives across an await is a field of `self`.
 * A slot, the field that holds an awaited future, is evaluated more than once.
 *
 * Dropping a coroutine drops the child that it is awaiting and then runs ASYNC_FINALLY.
 *
 * Define `ASYNC_NO_SHORT_NAMES` to have only `ASYNC_AWAIT` and its kin, without `AWAIT`. A
 * program that has defined `AWAIT_CLOSE`, `AWAIT_EACH`, `AWAIT_UNTIL`, `AWAIT_UNTIL_WITHIN` or
 * `AWAIT_INTO_WITHIN` before it includes these headers keeps its own.
 */
#ifndef LIBASYNC_CORO_H
#define LIBASYNC_CORO_H

#include <libasync/future.h>
#include <libasync/internal/coro.h>

/** The first members of a coroutine that returns a `type`. */
#define ASYNC_CORO(type) \
    ASYNC__FRAME(1);     \
    type out

/** ASYNC_CORO() for a result that its owner must release: see ASYNC_FUTURE_OWNED(). */
#define ASYNC_CORO_OWNED(type)       \
    ASYNC__HEADER_OF(1, 1);          \
    async_future_t *async__awaiting; \
    type out

/** The first members of a coroutine with no result. Only this kind may fall off its end. */
#define ASYNC_CORO_VOID ASYNC__FRAME(0)

/** Heads the body of the coroutine `type`, which is private to the source file. */
#define ASYNC_FN(type) ASYNC__FN(static ASYNC__UNUSED, type)

/** In a header: lets other files use ASYNC_NEW() and ASYNC_INIT() on `type`. */
#define ASYNC_DECLARE(type) extern const async_future_ops_t async__ops_##type

/** Heads the body of a coroutine that was declared with ASYNC_DECLARE(). */
#define ASYNC_EXTERN_FN(type) ASYNC__FN(, type)

/* clang-format off */

/** The first statement of a body. */
#define ASYNC_BEGIN                                                 \
    (void)cx;                                                       \
async__dispatch:                                                    \
    switch ((uint64_t)(self->future.step >> ASYNC__STEP_SHIFT)) {   \
    default:                                                        \
        if (self->future.step == ASYNC__STEP_EXIT) break;           \
        ASYNC_PANIC("await in a switch: use if");                   \
        {                                                           \
            enum { async__not_allowed_in_ASYNC_FINALLY };           \
        case ASYNC__POINT_START:                                    \
            (void)async__not_allowed_in_ASYNC_FINALLY

/**
 * Optional, before ASYNC_END. The block after it runs exactly once: on return, on failure and on a
 * drop, even before the first poll. It sees the outcome in `self->error`. It may await, and a drop
 * lets it finish; it may not return, fail or use a `TRY` form.
 */
#define ASYNC_FINALLY \
            break;    \
        }             \
        {             \
        case ASYNC__POINT_EXIT:

/** The last statement of a body. Reaching it without a result, where one is due, panics. */
#define ASYNC_END                                                     \
        }                                                             \
    }                                                                 \
    if (!(self->future.step & ASYNC__STEP_EXITING)) {                 \
        if (ASYNC__HAS_OUT(self))                                     \
            ASYNC_PANIC("no result: end with ASYNC_RETURN");          \
        async__frame_exit(&self->future, 0);                          \
        goto async__dispatch;                                         \
    }                                                                 \
    ASYNC__CHECKS_OFF                                                 \
    return async__suspend(ASYNC_READY)

/* clang-format on */

/** Ends the body with `error` set to `code`, a negative code, as async_future_finish() does. */
#define ASYNC_FAIL(code)                           \
    do {                                           \
        (void)async__not_allowed_in_ASYNC_FINALLY; \
        async__frame_exit(&self->future, (code));  \
        goto async__dispatch;                      \
    } while (0)

/** Ends the body with a result. */
#define ASYNC_RETURN(...)          \
    do {                           \
        self->out = (__VA_ARGS__); \
        ASYNC_FAIL(0);             \
    } while (0)

/** Ends the body of a coroutine that has no result. */
#define ASYNC_RETURN_VOID                                                                       \
    do {                                                                                        \
        _Static_assert(!ASYNC__HAS_OUT(self), "this coroutine has a result: use ASYNC_RETURN"); \
        ASYNC_FAIL(0);                                                                          \
    } while (0)

/** Evaluates a plain call that returns an error code, and fails with it if it is negative. */
#define ASYNC_TRY(...)                                                    \
    do {                                                                  \
        int async__error = (__VA_ARGS__);                                 \
        if (ASYNC__EXPECT(async__error < 0, 0)) ASYNC_FAIL(async__error); \
    } while (0)

/** Lets the other tasks run before going on. */
#define ASYNC_YIELD           \
    do {                      \
        async__wake_self(cx); \
        ASYNC__SUSPEND(0);    \
    } while (0)

/**
 * `AWAIT(slot, future)` stores a new future in `slot` and runs it to its end. `AWAIT(slot)` does so
 * for one that is already there. The outcome is in `slot.error` and `slot.out`.
 */
#define ASYNC_AWAIT(...)                         \
    do {                                         \
        ASYNC__FILL(__VA_ARGS__);                \
        ASYNC__AWAIT(ASYNC__FIRST(__VA_ARGS__)); \
    } while (0)

/** As ASYNC_AWAIT(), but the child's error becomes this coroutine's. */
#define ASYNC_AWAIT_TRY(...)                          \
    do {                                              \
        ASYNC_AWAIT(__VA_ARGS__);                     \
        ASYNC_TRY((ASYNC__FIRST(__VA_ARGS__)).error); \
    } while (0)

/** `AWAIT_INTO(variable, slot, future)`: ASYNC_AWAIT_TRY(), then `variable = slot.out`. From an
 * async_any_t, the two must be of one type. */
#define ASYNC_AWAIT_INTO(variable, ...)     \
    do {                                    \
        ASYNC_AWAIT_TRY(__VA_ARGS__);       \
        ASYNC__TAKE(variable, __VA_ARGS__); \
    } while (0)

/** Drops the future in `slot`, which may be zeroed or finished, and waits for the drop to end. */
#define ASYNC_AWAIT_DROP(slot)                                           \
    do {                                                                 \
        if (async_future_drop(&(slot).future, cx) == ASYNC_READY) break; \
        self->async__awaiting = &(slot).future;                          \
        ASYNC__SUSPEND(ASYNC__STEP_DROPPING);                            \
    } while (0)

#ifndef ASYNC_NO_SHORT_NAMES
#define AWAIT ASYNC_AWAIT           /**< Short for ASYNC_AWAIT(). */
#define AWAIT_TRY ASYNC_AWAIT_TRY   /**< Short for ASYNC_AWAIT_TRY(). */
#define AWAIT_INTO ASYNC_AWAIT_INTO /**< Short for ASYNC_AWAIT_INTO(). */
#define AWAIT_DROP ASYNC_AWAIT_DROP /**< Short for ASYNC_AWAIT_DROP(). */
#endif

#endif
