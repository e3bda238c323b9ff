/* SPDX-License-Identifier: MIT */
/** @file
 * Lists of futures, as join and select take them.
 *
 * A list is a small value that borrows its futures, and its array if it has one. They must stay put
 * until the combinator is Ready. These calls may be made from anywhere.
 */
#ifndef LIBASYNC_FUTURES_H
#define LIBASYNC_FUTURES_H

#include <libasync/future.h>

ASYNC__BEGIN_DECLS

/** Some futures, in order. */
typedef struct async_futures_t {
    size_t count;   /**< How many. */
    size_t stride_; /* 0: they are in few_; 1: in pointers_; otherwise, this far apart in array_ */
    union {
        async_future_t *few_[3];
        async_future_t *const *pointers_;
        char *array_;
    };
} async_futures_t;

/** Two futures. Panics if they share an address, as two members of one union do. */
ASYNC__API async_futures_t async_futures2(async_future_t *a, async_future_t *b);

/** Three futures. Panics if two share an address. */
ASYNC__API async_futures_t async_futures3(async_future_t *a, async_future_t *b, async_future_t *c);

/** `count` distinct futures of any types, through an array of pointers. */
ASYNC__API async_futures_t async_futures_pointers(async_future_t *const *pointers, size_t count);

/** The first `count` elements of an array of one future type. */
#define async_futures_array(array, count) \
    ((void)sizeof((array)->future.ops), async__futures_array(array, sizeof *(array), count))

/** @cond PRIVATE */
ASYNC__API async_futures_t async__futures_array(void *array, size_t stride, size_t count);
/** @endcond */

/** The future at `index`, which is below `count`. */
static inline async_future_t *async_futures_at(const async_futures_t *futures, size_t index) {
    if (futures->stride_ == 0) return futures->few_[index];
    if (futures->stride_ == 1) return futures->pointers_[index];
    return (async_future_t *)(void *)(futures->array_ + index * futures->stride_);
}

ASYNC__END_DECLS

#endif
