/* SPDX-License-Identifier: MIT */
/** @file
 * Generators: coroutines that hand out items one at a time, and may await between them.
 *
 *     typedef struct {
 *         ASYNC_GENERATOR(int);
 *         int left;
 *         async_any_t op;
 *     } countdown_t;
 *
 *     ASYNC_FN(countdown_t) {
 *         ASYNC_BEGIN;
 *         for (; self->left > 0; self->left--) {
 *             ASYNC_EMIT(self->left);
 *             AWAIT_TRY(self->op, async_sleep(ASYNC_SECONDS(1)));
 *         }
 *         ASYNC_END;
 *     }
 *
 * The consumer, another coroutine:
 *
 *     self->countdown = ASYNC_NEW(countdown_t, .left = 3);
 *     AWAIT_EACH(self->number, self->op, self->countdown) { printf("%d\n", self->number); }
 *     ASYNC_FINALLY { AWAIT_DROP(self->countdown); }
 *
 * A generator runs only while it is asked for an item, with the drivers, budget and locals of
 * whoever asks. Its waker is its own, and passes wakes to the one who is asking, if anyone is. So
 * the task that last asked may end, and another go on.
 *
 * It stays put from the first request until it has ended, failed or been dropped. Drop it as any
 * future, when no request is pending, and make none until that drop is Ready. Drop it before you
 * close a stream that it uses: the close would wait for a read that nobody polls.
 */
#ifndef LIBASYNC_GENERATOR_H
#define LIBASYNC_GENERATOR_H

#include <libasync/coro.h>

ASYNC__BEGIN_DECLS

/** @cond PRIVATE */
typedef struct async__generator_t {
    void *item; /* where an item goes: set as a request runs the body, and cleared by the emit */
    async__lock_t lock;
    bool asked;
    async_waker_t waker;
    ASYNC__SPARE(2)
} async__generator_t;
/** @endcond */

/**
 * The first members of a coroutine that hands out items of `type`. It ends by reaching ASYNC_END or
 * ASYNC_RETURN_VOID, and fails as any coroutine does.
 */
#define ASYNC_GENERATOR(type)                \
    ASYNC_CORO_VOID;                         \
    ASYNC__EXTENSION union {                 \
        async__generator_t async__generator; \
        type *async__item_type;              \
    }

/**
 * In a generator's body: assigns a value to the consumer's variable, and waits until the next item
 * is asked for. What the item points to may be the generator's own, and reused after that. It
 * panics if the generator was awaited or spawned, and so has no consumer.
 */
#define ASYNC_EMIT(...)                                                                   \
    do {                                                                                  \
        (void)async__not_allowed_in_ASYNC_FINALLY;                                        \
        if (!self->async__generator.item) ASYNC_PANIC("no consumer: use AWAIT_EACH");     \
        *(__typeof__(self->async__item_type))self->async__generator.item = (__VA_ARGS__); \
        self->async__generator.item = NULL;                                               \
        ASYNC__SUSPEND(0);                                                                \
    } while (0)

/** A request for an item. `out` is true if one came, and false at the generator's end. */
typedef struct async_generator_next_t {
    ASYNC_FUTURE(bool);
    async_future_t *body_;
    async__generator_t *generator_;
    void *item_;
    ASYNC__SPARE(1)
} async_generator_next_t;

/**
 * Runs `*generator` until it emits into `*item`, which must be of exactly its type, or is over.
 * `error` is the generator's if it failed or was dropped. The end or the error comes after its
 * ASYNC_FINALLY, and again for each later request. Any task may ask, one at a time: a request made
 * while another is pending fails with ASYNC_EBUSY. `generator` is evaluated twice.
 *
 * Dropped: has taken no item. The generator stays in the await that it had reached, and keeps its
 * place in any queue there, until it is asked again or dropped itself.
 */
#define async_generator_next(generator, item)                                   \
    async__generator_next(&(generator)->future, &(generator)->async__generator, \
                          ((void)ASYNC__CHECK_ITEM(generator, item), (item)))

/**
 * `AWAIT_EACH(variable, slot, generator) { ... }` runs the block for each item, which is in
 * `variable`. The generator's error becomes this coroutine's. `slot` is an async_any_t, which the
 * block may use too, or an async_generator_next_t. The block may await, `continue` and `break`.
 * Leaving early does not end the generator, so AWAIT_DROP() it in ASYNC_FINALLY.
 */
#define ASYNC_AWAIT_EACH(variable, slot, generator) \
    ASYNC__EACH(slot, async_generator_next(&(generator), &(variable)), ASYNC__EACH_LABEL(__LINE__))

#ifndef ASYNC_NO_SHORT_NAMES
#ifndef AWAIT_EACH
#define AWAIT_EACH ASYNC_AWAIT_EACH /**< Short for ASYNC_AWAIT_EACH(). */
#endif
#endif

/** @cond PRIVATE */
ASYNC__API ASYNC__MUST_USE async_generator_next_t
async__generator_next(async_future_t *body, async__generator_t *generator, void *item);

#define ASYNC__EACH_LABEL(line) ASYNC__EACH_LABEL_(line)
#define ASYNC__EACH_LABEL_(line) async__each_##line

/* clang-format off */
#define ASYNC__CHECK_ITEM(generator, item)                                                         \
    sizeof(struct {                                                                                \
        _Static_assert(_Generic((item), __typeof__((generator)->async__item_type): 1, default: 0), \
                       "the item is of another type: use that of ASYNC_GENERATOR");                \
        char unused;                                                                               \
    })

/* The user's block is the last `else`, so that `break` and `continue` are those of this loop. */
#define ASYNC__EACH(slot, next, answered)             \
    for (;;)                                          \
        if (true) {                                   \
            ASYNC_AWAIT_TRY(slot, next);              \
            if (!ASYNC__VIEW(slot, next).out) break;  \
            goto answered;                            \
        } else                                        \
        answered:
/* clang-format on */
/** @endcond */

ASYNC__END_DECLS

#endif
