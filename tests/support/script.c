/* SPDX-License-Identifier: MIT */
#include "script.h"

enum { POLLING, DROPPING };

static async_poll_t wait_for_script(script_t *script, async_context_t *cx) {
    (void)async_waker_slot_remove(&script->slot);
    assert_false(async_waker_slot_register(&script->slot, cx->waker));
    return ASYNC_PENDING;
}

static async_poll_t take_result(scripted_t *self) {
    if (self->script->error == 0) self->out = self->script->value;
    return async_future_finish(&self->future, self->script->error);
}

static async_poll_t scripted_poll(scripted_t *self, async_context_t *cx) {
    assert_int_equal(self->future.step, POLLING);
    self->script->polls++;
    if (!self->script->ready) return wait_for_script(self->script, cx);
    (void)async_waker_slot_remove(&self->script->slot);
    return take_result(self);
}

static async_poll_t scripted_drop(scripted_t *self, async_context_t *cx) {
    self->future.step = DROPPING;
    if (self->script->slow_drop) return wait_for_script(self->script, cx);
    (void)async_waker_slot_remove(&self->script->slot);
    self->script->drops++;
    return self->script->late ? take_result(self) : ASYNC_READY;
}

ASYNC_LEAF(scripted_t, scripted_poll, scripted_drop);

scripted_t scripted(script_t *script) { return ASYNC_NEW(scripted_t, .script = script); }

void script_succeed(script_t *script, int value) {
    script->value = value;
    script_fail(script, 0);
}

void script_fail(script_t *script, int error) {
    script->ready = true;
    script->error = error;
    (void)async_waker_slot_wake(&script->slot);
}

void script_release(script_t *script) {
    script->slow_drop = false;
    (void)async_waker_slot_wake(&script->slot);
}
