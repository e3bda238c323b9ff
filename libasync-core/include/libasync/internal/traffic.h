/* SPDX-License-Identifier: MIT */
/* How an idle limit hears that bytes have moved below it.
 *
 * A limit puts a binding in the context whose key is that binding's own address, which no user can
 * name, and whose value is a flag. Whatever moves bytes sets each such flag up the chain.
 *
 * On a host the context also says whether a flag may still be clear. So an operation under no
 * limit, or under one that already knows of traffic, costs next to nothing and keeps its tail call.
 */
#ifndef LIBASYNC_INTERNAL_TRAFFIC_H
#define LIBASYNC_INTERNAL_TRAFFIC_H

#include <libasync/adapters.h>
#include <libasync/internal/port.h>

#if ASYNC_HOSTED
/* For a function that is called mainly when traffic is watched. */
#define ASYNC__IF_WATCHED ASYNC__NOINLINE

/* 0, or the largest value if traffic is watched. So `n > floor` tests that and `n` at once. */
static inline uintptr_t async__traffic_floor(const async_context_t *cx) { return cx->watched_; }

/* Returns what to put back once the child has been polled. */
static inline bool async__traffic_watch(async_context_t *cx, bool watched) {
    bool was = cx->watched_;
    cx->watched_ = watched ? UINTPTR_MAX : 0;
    return was;
}
#else
/* One path takes less code than two. */
#define ASYNC__IF_WATCHED inline

static inline uintptr_t async__traffic_floor(const async_context_t *cx) {
    (void)cx;
    return UINTPTR_MAX;
}

static inline bool async__traffic_watch(async_context_t *cx, bool watched) {
    (void)cx, (void)watched;
    return false;
}
#endif

static inline bool async__traffic_is_watched(const async_context_t *cx) {
    return ASYNC__UNLIKELY(async__traffic_floor(cx));
}

static inline async__binding_t async__traffic_binding(const async__binding_t *place,
                                                      ASYNC__ATOMIC(uintptr_t) *flag) {
    async__binding_t binding = {NULL, place, flag};
    return binding;
}

/* For a future that has moved bytes other than through async_read() or async_write(). */
static inline void async__traffic_note(const async_context_t *cx) {
    for (const async__binding_t *binding = cx->locals_; binding; binding = binding->outer)
        if (binding->key == binding)
            async__store((ASYNC__ATOMIC(uintptr_t) *)binding->value, 1, RELAXED);
}

#endif
