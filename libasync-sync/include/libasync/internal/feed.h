/* SPDX-License-Identifier: MIT */
/* What a broadcast and a latest share: a count of the values so far, and who waits for the next. */
#ifndef LIBASYNC_INTERNAL_FEED_H
#define LIBASYNC_INTERNAL_FEED_H

#include <libasync/internal/typed.h>

typedef struct async__feed_t {
    async__lock_t lock;
    bool closed;
    uint64_t count;
    async__list_t waiters;
    ASYNC__SPARE(2)
} async__feed_t;

/* clang-format off */
#define ASYNC__FEED_INIT(count) {{0}, false, count, {NULL, NULL}, ASYNC__SPARE_INIT}
/* clang-format on */

#endif
