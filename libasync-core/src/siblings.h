/* SPDX-License-Identifier: MIT */
/* Advancing the children of one combinator.
 *
 * Each starts from the budget that the combinator was given, or an always-ready child would starve
 * those after it. The combinator is charged for the one that spent most. */
#ifndef LIBASYNC_SIBLINGS_H
#define LIBASYNC_SIBLINGS_H

#include <libasync/future.h>

static inline async_poll_t advance_sibling(async_future_t *child, bool dropping, uint32_t budget,
                                           async_context_t *cx) {
    uint32_t least = cx->budget;
    cx->budget = budget;
    async_poll_t poll = dropping ? async_future_drop(child, cx) : async_future_poll(child, cx);
    if (least < cx->budget) cx->budget = least;
    return poll;
}

#endif
