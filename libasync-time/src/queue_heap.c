/* SPDX-License-Identifier: MIT */
/* The timer queue of a board: a pairing heap, with no recursion.
 *
 * A timer's children are a list through `sibling`, and none is earlier than it. `back` is the
 * address of the pointer to the timer, so the root, a first child and a later one leave alike.
 */
#include "queue.h"

static void attach(async__timer_t **place, async__timer_t *timer) {
    *place = timer;
    if (timer) timer->back = place;
}

/* Makes one tree of two. The caller sets the new root's `sibling` and `back`. */
static async__timer_t *meld(async__timer_t *a, async__timer_t *b) {
    if (!a || !b) return a ? a : b;
    async__timer_t *parent = b->deadline_ns < a->deadline_ns ? b : a;
    async__timer_t *child = parent == a ? b : a;
    attach(&child->sibling, parent->child);
    attach(&parent->child, child);
    return parent;
}

/* Melds siblings in pairs from the front, and then the pairs from the back. */
static async__timer_t *meld_all(async__timer_t *list) {
    async__timer_t *pairs = NULL;
    while (list) {
        async__timer_t *second = list->sibling;
        async__timer_t *rest = second ? second->sibling : NULL;
        async__timer_t *pair = meld(list, second);
        pair->sibling = pairs;
        pairs = pair;
        list = rest;
    }
    async__timer_t *tree = NULL;
    while (pairs) {
        async__timer_t *rest = pairs->sibling;
        tree = meld(pairs, tree);
        pairs = rest;
    }
    return tree;
}

void async__queue_insert(async__queue_t *queue, async__timer_t *timer) {
    ASYNC__ASSERT(timer->deadline_ns >= 0 && timer->deadline_ns < ASYNC_FOREVER);
    timer->child = timer->sibling = NULL;
    attach(&queue->root, meld(queue->root, timer));
}

void async__queue_remove(async__queue_t *queue, async__timer_t *timer) {
    (void)queue;
    ASYNC__ASSERT(timer_is_queued(timer) && *timer->back == timer);
    async__timer_t *subtree = meld_all(timer->child);
    if (subtree) attach(&subtree->sibling, timer->sibling);
    attach(timer->back, subtree ? subtree : timer->sibling);
    timer->back = NULL;
}
