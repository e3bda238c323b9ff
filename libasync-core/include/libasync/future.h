/* SPDX-License-Identifier: MIT */
/** @file
 * Futures: operations that advance when polled, in memory that the caller owns.
 *
 * A future does nothing until it is polled. It may be copied until then, and must stay put from
 * then until a poll or a drop returns Ready, when its memory is free again. One thread at a time
 * may poll or drop it. A leaf future is a struct and two functions:
 *
 *     typedef struct {
 *         ASYNC_FUTURE(int);
 *         button_t *button;
 *     } press_t;
 *
 *     static async_poll_t press_poll(press_t *self, async_context_t *cx) {
 *         if (!async_waker_slot_register(&self->button->slot, cx->waker)) return ASYNC_PENDING;
 *         self->out = self->button->number;
 *         return ASYNC_READY;
 *     }
 *
 *     static async_poll_t press_drop(press_t *self, async_context_t *cx) { ... }
 *
 *     ASYNC_LEAF(press_t, press_poll, press_drop);
 */
#ifndef LIBASYNC_FUTURE_H
#define LIBASYNC_FUTURE_H

#include <libasync/context.h>
#include <libasync/error.h>

ASYNC__BEGIN_DECLS

/** The answer to a poll or a drop. */
typedef enum async_poll_t {
    ASYNC_PENDING, /**< Not yet. The waker of this call will be woken. */
    ASYNC_READY    /**< Finished: `error` is set, and nothing refers to the future. */
} async_poll_t;

/** The header that every future starts with. */
typedef struct async_future_t async_future_t;

/** The constant part of a future's type. ASYNC_LEAF() and ASYNC_FN() define it. */
typedef struct async_future_ops_t {
    async_poll_t (*poll)(async_future_t *future, async_context_t *cx); /**< Never blocks. */
    async_poll_t (*drop)(async_future_t *future, async_context_t *cx); /**< Polled, too. */
    const char *name;                                                  /**< The type's name. */
    const char *file;                                                  /**< A coroutine's source. */
    uint16_t inside_, inside_at_; /* for dumps: what it waits on, and that member's offset */
    ASYNC__SPARE(2)
} async_future_ops_t;

/** The header that every future starts with. */
struct async_future_t {
    const async_future_ops_t *ops; /**< NULL in a zeroed slot. */
    int error;                     /**< ASYNC_EINPROGRESS, then 0 or a negative code. */
    uint32_t step; /**< 0 at first. A leaf may keep its own state here, short of `UINT32_MAX`. */
};

/** @cond PRIVATE */
#define ASYNC__STEP_DONE UINT32_MAX

/* The union lets `slot.error` name the header's member. The arrays' sizes say whether `out`
 * follows, and whether a success leaves something to release. */
#define ASYNC__HEADER(has_out) ASYNC__HEADER_OF(has_out, 0)
#define ASYNC__HEADER_OF(has_out, owned)  \
    ASYNC__EXTENSION union {              \
        async_future_t future;            \
        ASYNC__EXTENSION struct {         \
            const void *async__ops;       \
            int error;                    \
        };                                \
        char async__shape[1 + (has_out)]; \
        char async__owned[1 + (owned)];   \
    }

/* The member is nothing, a pointer to a future, an async_futures_t, a pointer to a task, or a
 * future. */
enum {
    ASYNC__INSIDE_NONE,
    ASYNC__INSIDE_ONE,
    ASYNC__INSIDE_MANY,
    ASYNC__INSIDE_TASK,
    ASYNC__INSIDE_HERE
};

#define ASYNC__INSIDE(type, member) \
    .inside_ = _Generic(&((type *)NULL)->member, async_future_t **: ASYNC__INSIDE_ONE,  \
                        struct async_futures_t *: ASYNC__INSIDE_MANY,                     \
                        async_task_t **: ASYNC__INSIDE_TASK),                      \
    .inside_at_ = offsetof(type, member)

#define ASYNC__OPS(linkage, type, on_poll, on_drop, ...)                                  \
    static async_poll_t async__poll_##type(async_future_t *future, async_context_t *cx) { \
        return on_poll((type *)(void *)future, cx);                                       \
    }                                                                                     \
    static async_poll_t async__drop_##type(async_future_t *future, async_context_t *cx) { \
        return on_drop((type *)(void *)future, cx);                                       \
    }                                                                                     \
    linkage const async_future_ops_t async__ops_##type = {.poll = async__poll_##type,     \
                                                          .drop = async__drop_##type,     \
                                                          .name = ASYNC__TEXT(#type),     \
                                                          __VA_ARGS__}

struct async_futures_t;

#define ASYNC__FUTURE_INIT(ops) \
    { (ops), ASYNC_EINPROGRESS, 0 }
#define ASYNC__NEW(type, ...) \
    ((type){.future = ASYNC__FUTURE_INIT(&async__ops_##type), __VA_ARGS__})

/* For a constructor that sets only the members which a first poll reads. */
#define ASYNC__START(slot, type)                                                      \
    ((slot).future.ops = &async__ops_##type, (slot).future.error = ASYNC_EINPROGRESS, \
     (slot).future.step = 0)

/* Heads a constructor that is defined in its header, so that an await stores straight into its slot
 * and, knowing `ops`, calls the poll with no checks. The source file that defines `home` as
 * ASYNC__HERE, before any #include, makes the exported function from the same text.
 *
 * Programs keep their copy of it. So once it is released, neither what it stores nor what that
 * means may change, and it touches nothing but its own future. */
#define ASYNC__CONSTRUCTOR(home) ASYNC__SECOND(home, ASYNC__ONLY_INLINE, ~)
#define ASYNC__HERE ~,
#define ASYNC__SECOND(first, ...) ASYNC__SECOND_(first, __VA_ARGS__)
#define ASYNC__SECOND_(first, second, ...) second

/* An optimiser is left to choose, since GCC at -O1 refuses a pointer to what it must inline. */
#ifdef __OPTIMIZE__
#define ASYNC__ONLY_INLINE extern inline __attribute__((gnu_inline))
#else
#define ASYNC__ONLY_INLINE extern inline __attribute__((gnu_inline, always_inline))
#endif

/* ASYNC_LEAF() and ASYNC_WRAPPER() for a future with such a constructor, which needs its `ops`. */
#define ASYNC__EXPORTED_LEAF(type, poll, drop) ASYNC__OPS(, type, poll, drop, .file = NULL)
#define ASYNC__EXPORTED_WRAPPER(type, poll, drop, member) \
    ASYNC__OPS(, type, poll, drop, ASYNC__INSIDE(type, member))

ASYNC__API void async__future_init(void *slot, size_t size, const async_future_ops_t *ops);
ASYNC__API ASYNC__NORETURN void async__future_misused(const async_future_t *future);

/* Callers would take either of these two kinds of code for a success. */
static inline int async__final_error(int error) {
    if (error > 0) return ASYNC_EINVAL;
    return error == ASYNC_EINPROGRESS ? ASYNC_EAGAIN : error;
}

static ASYNC__INLINE async_poll_t async__future_end(async_future_t *future, int unless_set) {
    if (ASYNC__EXPECT(future->error == ASYNC_EINPROGRESS, 1)) future->error = unless_set;
    future->step = ASYNC__STEP_DONE;
    return ASYNC_READY;
}
/** @endcond */

/** The first members of a future that yields a `type`: `future`, `error` and `out`. */
#define ASYNC_FUTURE(type) \
    ASYNC__HEADER(1);      \
    type out

/**
 * ASYNC_FUTURE() for a result that its owner must release, such as a connection or a guard. It is
 * refused by async_any_t, where a success that came during a drop could not be found.
 */
#define ASYNC_FUTURE_OWNED(type) \
    ASYNC__HEADER_OF(1, 1);      \
    type out

/** The first members of a future with no result: `future` and `error`. */
#define ASYNC_FUTURE_VOID ASYNC__HEADER(0)

/**
 * Makes `type` a future, given two functions of `(type *, async_context_t *)`. Neither is called
 * again after one has returned Ready, and `poll` is not called once `drop` has been. If they leave
 * `error` alone, it becomes 0 after a poll and ASYNC_ECANCELED after a drop. A drop that comes too
 * late to undo the operation sets `error` and `out` as the poll would have.
 */
#define ASYNC_LEAF(type, poll, drop) ASYNC__OPS(static, type, poll, drop, .file = NULL)

/**
 * ASYNC_LEAF() for a future that runs others, so that a dump goes on into them. `member`, in the
 * first 64 KiB of `type`, is an `async_future_t *` or an async_futures_t.
 */
#define ASYNC_WRAPPER(type, poll, drop, member) \
    ASYNC__OPS(static, type, poll, drop, ASYNC__INSIDE(type, member))

/** The `drop` for a leaf that holds nothing. */
static inline async_poll_t async_no_drop(void *self, async_context_t *cx) {
    (void)self;
    (void)cx;
    return ASYNC_READY;
}

/** `ASYNC_NEW(type, .field = value, ...)`: a new future. Fields that are not named are zero. */
#define ASYNC_NEW(...) ASYNC__NEW(__VA_ARGS__, )

/** Makes `slot` a new, zeroed future of `type` in place, so that a big one needs no stack. */
#define ASYNC_INIT(slot, type) \
    async__future_init(_Generic(&(slot), type * : &(slot)), sizeof(type), &async__ops_##type)

/** Whether a poll or a drop of `future` has returned Ready. */
static inline bool async_future_is_done(const async_future_t *future) {
    return future->step == ASYNC__STEP_DONE;
}

/** Whether `future` finished with no error. False for a zeroed or unfinished one. */
static inline bool async_future_succeeded(const async_future_t *future) {
    return async_future_is_done(future) && future->error == 0;
}

/** async_future_succeeded() for a pointer to any future type: whether `out` is the owner's. */
#define async_succeeded(slot) async_future_succeeded(&(slot)->future)

/**
 * Cancels `future`. If this is Pending, call it again when woken, and never poll again. It is
 * allowed on a future that is zeroed, unpolled or finished. Afterwards `error` is ASYNC_ECANCELED,
 * or the operation's own result if the drop came too late.
 */
static inline async_poll_t async_future_drop(async_future_t *future, async_context_t *cx);

/** @cond PRIVATE */
#if ASYNC__BOARD
#include <libasync/internal/small/future.h>
#else
#include <libasync/internal/fast/future.h>
#endif
/** @endcond */

/** Advances `future`. Polling one that is zeroed or finished panics. */
static inline async_poll_t async_future_poll(async_future_t *future, async_context_t *cx) {
    return async__future_poll(future, cx);
}

/** @cond PRIVATE */
/* Calls are always inlined. The function is not: GCC at -O1 refuses a pointer to such a one. */
#define async_future_poll(...) async__future_poll(__VA_ARGS__)
/** @endcond */

/**
 * For a leaf's poll or drop: `return async_future_finish(&self->future, code);`. A positive code
 * becomes ASYNC_EINVAL, and ASYNC_EINPROGRESS becomes ASYNC_EAGAIN.
 */
static inline async_poll_t async_future_finish(async_future_t *future, int error) {
    future->error = async__final_error(error);
    return ASYNC_READY;
}

ASYNC__END_DECLS

#endif
