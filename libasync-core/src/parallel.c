/* SPDX-License-Identifier: MIT */
/* The parallel join, and run-on, which is such a join of one.
 *
 * Each node is a future round one child, and runs as a task of the join's group. The nodes keep the
 * tally and abort the group themselves, so the task that awaits the join is woken only at the end.
 * Nodes end on any thread, so the lock guards the tally. Once the group has finished, no node runs
 * elsewhere, and the join reads the tally without the lock.
 */
#include "generator.h"
#include "siblings.h"
#include "tally.h"
#include <libasync/internal/traffic.h>
#include <libasync/parallel.h>

const char async__in_generator = 0;

enum { JOIN_NEW, JOIN_STARTED };

static bool record_end(async_join_parallel_t *join, int error) {
    async__lock(&join->lock_);
    bool decides = tally_record(&join->tally_, error);
    async__unlock(&join->lock_);
    return decides;
}

static async_poll_t node_advance(async_parallel_node_t *self, bool dropping, async_context_t *cx) {
    async_join_parallel_t *join = self->join_;
    const struct async__binding_t *outer = cx->locals_;
    cx->locals_ = join->locals_;
    bool watched = async__traffic_watch(cx, join->locals_ != NULL);
    async_poll_t poll =
        dropping ? async_future_drop(self->child_, cx) : async_future_poll(self->child_, cx);
    (void)async__traffic_watch(cx, watched);
    cx->locals_ = outer;
    if (poll == ASYNC_READY && record_end(join, self->child_->error))
        async_group_abort(&join->group_);
    return poll;
}

static async_poll_t node_poll(async_parallel_node_t *self, async_context_t *cx) {
    return node_advance(self, false, cx);
}

static async_poll_t node_drop(async_parallel_node_t *self, async_context_t *cx) {
    return node_advance(self, true, cx);
}

ASYNC_WRAPPER(async_parallel_node_t, node_poll, node_drop, child_);

static void prepare(async_join_parallel_t *self, const async_context_t *cx) {
    self->future.step = JOIN_STARTED;
    self->locals_ = async_context_lookup(cx, &async__in_generator) ? NULL : cx->locals_;
    self->group_ = async_group(0);
    for (size_t i = 0; i < self->children_.count; i++)
        self->nodes_[i] = (async_parallel_node_t){
            .future_ = ASYNC__FUTURE_INIT(&async__ops_async_parallel_node_t),
            .child_ = async_futures_at(&self->children_, i),
            .join_ = self};
}

static void spawn_all(async_join_parallel_t *self) {
    for (; self->spawned_ < self->children_.count; self->spawned_++) {
        async_parallel_node_t *node = &self->nodes_[self->spawned_];
        self->refusal_ =
            async_group_spawn(&self->group_, self->executor_, &node->task_, &node->future_);
        if (self->refusal_) return;
    }
}

static async_poll_t finish(async_join_parallel_t *self) {
    ASYNC__ASSERT(async_future_is_done(&self->group_.future));
    int error = tally_result(&self->tally_, self->children_.count);
    if (error == ASYNC_ECANCELED && self->refusal_) error = self->refusal_;
    self->out = self->tally_.succeeded;
    return async_future_finish(&self->future, error);
}

static async_poll_t parallel_drop(async_join_parallel_t *self, async_context_t *cx) {
    if (self->future.step == JOIN_NEW) prepare(self, cx);
    async__lock(&self->lock_);
    self->tally_.stopping = true;
    async__unlock(&self->lock_);

    uint32_t budget = cx->budget;
    bool all_ended = async_future_drop(&self->group_.future, cx) == ASYNC_READY;
    for (size_t i = self->spawned_; i < self->children_.count; i++)
        all_ended &= advance_sibling(&self->nodes_[i].future_, true, budget, cx) == ASYNC_READY;
    return all_ended ? finish(self) : ASYNC_PENDING;
}

static async_poll_t parallel_poll(async_join_parallel_t *self, async_context_t *cx) {
    if (self->future.step == JOIN_NEW) {
        prepare(self, cx);
        spawn_all(self);
    }
    if (self->refusal_) return parallel_drop(self, cx);
    if (async_future_poll(&self->group_.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return finish(self);
}

ASYNC_LEAF(async_join_parallel_t, parallel_poll, parallel_drop);

async_join_parallel_t async_join_parallel(async_executor_t *executor, async_futures_t children,
                                          async_parallel_node_t *nodes, async_join_mode_t mode) {
    return ASYNC_NEW(async_join_parallel_t, .executor_ = executor, .children_ = children,
                     .nodes_ = nodes, .tally_ = {.mode = (uint8_t)mode});
}

/* A future may be moved until it is polled, so the join learns these addresses only then. */
static async_future_t *join_of(async_run_on_t *self) {
    if (!self->join_.nodes_) {
        self->join_.children_ = async_futures_pointers(&self->child_, 1);
        self->join_.nodes_ = &self->node_;
    }
    return &self->join_.future;
}

static async_poll_t run_on_poll(async_run_on_t *self, async_context_t *cx) {
    if (async_future_poll(join_of(self), cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async_future_finish(&self->future, self->join_.error);
}

static async_poll_t run_on_drop(async_run_on_t *self, async_context_t *cx) {
    if (async_future_drop(join_of(self), cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async_future_finish(&self->future, self->join_.error);
}

ASYNC_LEAF(async_run_on_t, run_on_poll, run_on_drop);

async_run_on_t async_run_on(async_executor_t *executor, async_future_t *child) {
    return ASYNC_NEW(async_run_on_t, .child_ = child,
                     .join_ = ASYNC_NEW(async_join_parallel_t, .executor_ = executor,
                                        .tally_ = {.mode = ASYNC_JOIN_ALL}));
}
