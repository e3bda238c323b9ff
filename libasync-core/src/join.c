/* SPDX-License-Identifier: MIT */
/* The two joins. They tally their children the same way, and differ in how they find children to
 * poll. */
#include "siblings.h"
#include "tally.h"
#include <libasync/internal/wake.h>
#include <libasync/join.h>

/* Polls or drops one child, as the tally requires, and counts it if it ends. */
static void tally_advance(async__tally_t *tally, async_future_t *child, uint32_t budget,
                          async_context_t *cx) {
    if (advance_sibling(child, tally->stopping, budget, cx) == ASYNC_READY)
        tally_record(tally, child->error);
}

/* Advances every child that has not ended, and returns whether all have now. A child that was
 * finished before the join began is polled only to panic, so it is never skipped at first. */
static bool join_advance_all(async_join_t *self, uint32_t budget, async_context_t *cx) {
    bool first = self->future.step == 0;
    bool stopping = self->tally_.stopping;
    bool all_ended = true;
    self->future.step = 1;
    for (size_t i = 0; i < self->children_.count; i++) {
        async_future_t *child = async_futures_at(&self->children_, i);
        if (first || !async_future_is_done(child)) tally_advance(&self->tally_, child, budget, cx);
        if (self->tally_.stopping != stopping) return false;
        all_ended &= !child->ops || async_future_is_done(child);
    }
    return all_ended;
}

static async_poll_t join_poll(async_join_t *self, async_context_t *cx) {
    uint32_t budget = cx->budget;
    bool all_ended = !self->tally_.stopping && join_advance_all(self, budget, cx);
    if (self->tally_.stopping) all_ended = join_advance_all(self, budget, cx);
    if (!all_ended) return ASYNC_PENDING;
    self->out = self->tally_.succeeded;
    return async_future_finish(&self->future, tally_result(&self->tally_, self->children_.count));
}

static async_poll_t join_drop(async_join_t *self, async_context_t *cx) {
    self->tally_.stopping = true;
    return join_poll(self, cx);
}

ASYNC_WRAPPER(async_join_t, join_poll, join_drop, children_);

async_join_t async_join(async_futures_t children, async_join_mode_t mode) {
    return ASYNC_NEW(async_join_t, .children_ = children, .tally_ = {.mode = (uint8_t)mode});
}

/* In a join of many, each child's waker queues its node and passes the wake on. The lock guards the
 * queue, every node's `next_` and `queued_`, and the join's own waker.
 *
 * No wake is lost. The join stores its waker in the locked section in which it takes the queue, so
 * a node that is queued later wakes it. It clears a node's `queued_` before it polls that child, so
 * a wake during the poll queues the node again. */

enum { MANY_RUNNING, MANY_DROPS_BEGUN };

static async_waker_t node_mark(uintptr_t tag) {
    async_join_node_t *node = (async_join_node_t *)tag;
    async_join_many_t *join = node->join_;
    async__lock(&join->lock_);
    if (!node->queued_) {
        node->queued_ = true;
        node->next_ = NULL;
        *(join->first_woken_ ? &join->last_woken_->next_ : &join->first_woken_) = node;
        join->last_woken_ = node;
    }
    async_waker_t after = async__waker_mark(&join->waker_);
    async__unlock(&join->lock_);
    return after;
}

static const async_wake_target_t node_target = {.mark = node_mark};

static void many_advance(async_join_many_t *self, size_t index, uint32_t budget,
                         async_context_t *cx) {
    async_waker_t outer = cx->waker;
    cx->waker = async_waker(&node_target, (uintptr_t)&self->nodes_[index]);
    tally_advance(&self->tally_, async_futures_at(&self->children_, index), budget, cx);
    cx->waker = outer;
}

static bool many_is_live(const async_join_many_t *self, size_t index) {
    const async_future_t *child = async_futures_at(&self->children_, index);
    return child->ops && !async_future_is_done(child);
}

static void many_start_next(async_join_many_t *self, uint32_t budget, async_context_t *cx) {
    ASYNC__ASSERT(self->started_ < self->children_.count);
    size_t index = self->started_++;
    self->nodes_[index] = (async_join_node_t){.join_ = self};
    many_advance(self, index, budget, cx);
}

/* Takes only the nodes that are queued now, so that a child which wakes itself waits its turn. */
static void many_advance_woken(async_join_many_t *self, uint32_t budget, async_context_t *cx) {
    async_waker_t spare = async__clone_and_lock(&self->lock_, cx->waker);
    async__waker_swap(&self->waker_, &spare);
    async_join_node_t *next = self->first_woken_;
    self->first_woken_ = NULL;
    async__unlock_and_drop(&self->lock_, &spare);

    while (next) {
        async_join_node_t *node = next;
        async__lock(&self->lock_);
        next = node->next_;
        ASYNC__ASSERT(node->queued_ && node->join_ == self);
        node->queued_ = false;
        async__unlock(&self->lock_);
        size_t index = (size_t)(node - self->nodes_);
        if (many_is_live(self, index)) many_advance(self, index, budget, cx);
    }
}

static async_poll_t many_poll(async_join_many_t *self, async_context_t *cx) {
    async__tally_t *tally = &self->tally_;
    size_t count = self->children_.count;
    uint32_t budget = cx->budget;

    many_advance_woken(self, budget, cx);
    while (!tally->stopping && self->started_ < count &&
           self->started_ - tally->ended < self->window_)
        many_start_next(self, budget, cx);

    if (tally->stopping && self->future.step == MANY_RUNNING) {
        self->future.step = MANY_DROPS_BEGUN;
        for (size_t i = 0; i < self->started_; i++)
            if (many_is_live(self, i)) many_advance(self, i, budget, cx);
        while (self->started_ < count) many_start_next(self, budget, cx);
    }
    if (tally->ended < count) return ASYNC_PENDING;

    async__waker_clear(&self->waker_); /* every child has unregistered, so no wake is in flight */
    self->out = tally->succeeded;
    return async_future_finish(&self->future, tally_result(tally, count));
}

static async_poll_t many_drop(async_join_many_t *self, async_context_t *cx) {
    self->tally_.stopping = true;
    return many_poll(self, cx);
}

ASYNC_WRAPPER(async_join_many_t, many_poll, many_drop, children_);

async_join_many_t async_join_many(async_futures_t children, async_join_node_t *nodes,
                                  async_join_mode_t mode) {
    return ASYNC_NEW(async_join_many_t, .children_ = children, .tally_ = {.mode = (uint8_t)mode},
                     .nodes_ = nodes, .window_ = SIZE_MAX);
}

async_join_many_t async_join_windowed(async_join_many_t join, size_t window) {
    join.window_ = window;
    if (window == 0) join.tally_ = (async__tally_t){.error = ASYNC_EINVAL, .stopping = true};
    return join;
}
