/* SPDX-License-Identifier: MIT */
#include "siblings.h"
#include <libasync/select.h>

#define NO_WINNER SIZE_MAX

enum { RACING, DROPPING };

/* Drops the arms that are left. If the select itself was dropped, a late finisher can still win. */
static async_poll_t select_drop(async_select_t *self, async_context_t *cx) {
    uint32_t budget = cx->budget;
    bool pending = false;
    self->future.step = DROPPING;
    for (size_t i = 0; i < self->arms_.count; i++) {
        async_future_t *arm = async_futures_at(&self->arms_, i);
        if (!arm->ops || async_future_is_done(arm)) continue;
        if (advance_sibling(arm, true, budget, cx) == ASYNC_PENDING)
            pending = true;
        else if (self->out == NO_WINNER && arm->error != ASYNC_ECANCELED)
            self->out = i;
        else if (arm->error == 0)
            self->late++;
    }
    if (pending) return ASYNC_PENDING;
    if (self->out == NO_WINNER) return async_future_finish(&self->future, ASYNC_ECANCELED);

    async_future_t *winner = async_futures_at(&self->arms_, self->out);
    self->error = winner->error;
    if (self->handlers_ && self->handlers_[self->out])
        self->handlers_[self->out](winner, self->data_);
    return ASYNC_READY;
}

static async_poll_t select_poll(async_select_t *self, async_context_t *cx) {
    size_t count = self->arms_.count;
    if (count == 0) return async_future_finish(&self->future, ASYNC_EEMPTY);
    if (self->future.step == DROPPING) return select_drop(self, cx);

    uint32_t budget = cx->budget;
    for (size_t left = count, i = self->first_; left > 0; left--, i = i + 1 < count ? i + 1 : 0) {
        if (advance_sibling(async_futures_at(&self->arms_, i), false, budget, cx) == ASYNC_READY) {
            self->out = i;
            return select_drop(self, cx);
        }
    }
    return ASYNC_PENDING;
}

ASYNC_WRAPPER(async_select_t, select_poll, select_drop, arms_);

async_select_t async_select(async_futures_t arms) {
    return ASYNC_NEW(async_select_t, .out = NO_WINNER, .arms_ = arms);
}

async_select_t async_select_rotating(async_select_t select, size_t *turn) {
    if (select.arms_.count > 0) select.first_ = (*turn)++ % select.arms_.count;
    return select;
}

async_select_t async_select_handled(async_select_t select, async_select_handler_t *const *handlers,
                                    void *data) {
    select.handlers_ = handlers;
    select.data_ = data;
    return select;
}
