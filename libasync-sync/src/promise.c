/* SPDX-License-Identifier: MIT */
/* Promises. The table's lock guards every slot, and nothing in the table points to a future.
 *
 * A slot's `error` is ASYNC_EINPROGRESS until its promise is completed, and never while it is free.
 * Freeing it moves `id` on to the next generation. Slots are used in rotation, so that a generation
 * wraps as late as it can.
 */
#include "item.h"
#include <libasync/internal/wake.h>
#include <libasync/promise.h>

int async__promises_init(async__promises_t *table, void *slots, size_t value_size, size_t slot_size,
                         size_t count) {
    size_t bytes;
    if (!slots || __builtin_mul_overflow(slot_size, count, &bytes) || bytes == 0)
        return ASYNC_EINVAL;
    *table = (async__promises_t){
        .slots = slots, .value_size = value_size, .slot_size = slot_size, .count = count};
    return 0;
}

static void *value_of(const async__promises_t *table, async_promise_id_t id) {
    return (char *)table->slots + (id & table->index_mask) * table->slot_size;
}

static async__promise_slot_t *slot_of(const async__promises_t *table, async_promise_id_t id) {
    return after_item(value_of(table, id), table->value_size, _Alignof(async__promise_slot_t));
}

/* Generation 0 is skipped, which keeps every id from being 0. */
static async_promise_id_t next_generation(const async__promises_t *table, async_promise_id_t id) {
    do id += table->index_mask + 1;
    while (id <= table->index_mask);
    return id;
}

static async__promise_slot_t *touch_slot(async__promises_t *table) {
    while (table->index_mask < table->count - 1) table->index_mask = table->index_mask << 1 | 1;
    size_t index = table->touched++;
    async__promise_slot_t *slot = slot_of(table, index);
    *slot = (async__promise_slot_t){.id = next_generation(table, index)};
    return slot;
}

static async__promise_slot_t *take_slot(async__promises_t *table) {
    if (table->touched < table->count) return touch_slot(table);
    async__promise_slot_t *slot = table->first_free;
    if (slot) table->first_free = slot->next;
    return slot;
}

static void free_slot(async__promises_t *table, async__promise_slot_t *slot) {
    slot->id = next_generation(table, slot->id);
    slot->error = ASYNC_ECANCELED;
    slot->next = NULL;
    *(table->first_free ? &table->last_free->next : &table->first_free) = slot;
    table->last_free = slot;
}

static bool complete(async__promises_t *table, async_promise_id_t id, int error, const void *value,
                     size_t size) {
    async_waker_t after = async_waker_noop();
    async__lock(&table->lock);
    async__promise_slot_t *slot =
        (id & table->index_mask) < table->touched ? slot_of(table, id) : NULL;
    bool pending = slot && slot->id == id && slot->error == ASYNC_EINPROGRESS;
    if (pending) {
        if (!error) copy_item(value_of(table, id), value, size);
        slot->error = error;
        after = async__waker_mark(&slot->waker);
    }
    async__unlock_and_wake(&table->lock, after);
    return pending;
}

bool async__promise_resolve(async__promises_t *table, async_promise_id_t id, const void *value,
                            size_t size) {
    return complete(table, id, 0, value, size);
}

bool async__promise_reject(async__promises_t *table, async_promise_id_t id, int error) {
    return complete(table, id, error ? async__final_error(error) : ASYNC_EINVAL, NULL, 0);
}

static async__promise_slot_t *lock_own_slot(const async_promise_t *self) {
    async__lock(&self->table_->lock);
    async__promise_slot_t *slot = slot_of(self->table_, self->id);
    if (slot->id == self->id) return slot;
    async__unlock(&self->table_->lock);
    ASYNC_PANIC("this promise has lost its slot: await or drop only one copy of it");
}

/* Takes whatever result there is, and frees the slot. */
static void collect(async_promise_t *self, async__promise_slot_t *slot) {
    async__promises_t *table = self->table_;
    if (!slot->error) copy_item(self->result_, value_of(table, self->id), table->value_size);
    self->error = slot->error == ASYNC_EINPROGRESS ? ASYNC_ECANCELED : slot->error;
    free_slot(table, slot);
}

static async_poll_t promise_poll(async_promise_t *self, async_context_t *cx) {
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    if (!self->id) return async_future_finish(&self->future, ASYNC_EFULL);
    async_waker_t spare = async_waker_clone(cx->waker);
    async__promise_slot_t *slot = lock_own_slot(self);
    bool pending = slot->error == ASYNC_EINPROGRESS;
    if (pending)
        async__waker_swap(&slot->waker, &spare);
    else
        collect(self, slot);
    async__unlock_and_drop(&self->table_->lock, &spare);
    return pending ? ASYNC_PENDING : ASYNC_READY;
}

static async_poll_t promise_drop(async_promise_t *self, async_context_t *cx) {
    (void)cx;
    if (!self->id) return ASYNC_READY;
    async__promise_slot_t *slot = lock_own_slot(self);
    async_waker_t waker = async__waker_take(&slot->waker);
    collect(self, slot);
    async__unlock_and_drop(&self->table_->lock, &waker);
    return ASYNC_READY;
}

ASYNC_LEAF(async_promise_t, promise_poll, promise_drop);

async_promise_t async__promise(async__promises_t *table, void *result, size_t size) {
    if (table->value_size != size)
        ASYNC_PANIC("this table has no slots of its value type: call async_promises_init first");
    async_promise_id_t id = 0;
    async__lock(&table->lock);
    async__promise_slot_t *slot = take_slot(table);
    if (slot) {
        ASYNC__ASSERT(slot->error != ASYNC_EINPROGRESS && async_waker_is_noop(slot->waker));
        slot->error = ASYNC_EINPROGRESS;
        id = slot->id;
    }
    async__unlock(&table->lock);
    return ASYNC_NEW(async_promise_t, .id = id, .table_ = table, .result_ = result);
}
