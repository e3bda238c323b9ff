/* SPDX-License-Identifier: MIT */
/* What a timeout and an idle limit share. */
#ifndef LIBASYNC_SRC_LIMIT_H
#define LIBASYNC_SRC_LIMIT_H

#include "sleep.h"

/* Ends `limit` with the child's result, or `if_canceled` where its drop left it with none. */
static ASYNC__INLINE async_poll_t limit_wind_down(async_future_t *limit, async_sleep_t *sleep,
                                                  async_future_t *child, async_context_t *cx,
                                                  int if_canceled) {
    (void)async_future_drop(&sleep->future, cx);
    if (async_future_drop(child, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    bool canceled = !async_future_is_done(child) || child->error == ASYNC_ECANCELED;
    return async_future_finish(limit, canceled ? if_canceled : child->error);
}

#endif
