/* SPDX-License-Identifier: MIT */
/* The resolver's slots, and the future of a look-up.
 *
 * The lock guards the resolver and each slot's `waker_`, `result_` and `abandoned_`, and is taken
 * before the blocking pool's. The rest of a slot is its job's until there is a result.
 *
 * `available_` counts the free slots that nobody is owed: a release wakes the first waiter instead
 * of adding to it. `users_` counts the futures that wait or hold a slot, and the slots that were
 * abandoned to their jobs. Closing waits for it to reach 0.
 */
#include "host_name.h"
#include <libasync/internal/backend.h>
#include <libasync/internal/fork.h>
#include <libasync/internal/job.h>
#include <libasync/internal/wake.h>
#include <string.h>

enum { RESOLVE_NEW, RESOLVE_QUEUED, RESOLVE_SUBMITTED };

int async_resolver_init(async_resolver_t *resolver, async_blocking_pool_t *pool,
                        async_resolver_slot_t *slots, size_t count) {
    *resolver = (async_resolver_t){0};
    if (!pool || !slots || count == 0) return ASYNC_EINVAL;
    resolver->pool_ = pool;
    resolver->generation_ = async__generation;
    resolver->available_ = count;
    for (size_t i = 0; i < count; i++) {
        slots[i] = (async_resolver_slot_t){.resolver_ = resolver};
        async__list_push(&resolver->free_, &slots[i].link_);
    }
    return 0;
}

/* Under the lock: counts a user out, and passes on its claim to a free slot, if it has one. Only an
 * open resolver has waiters, and only a closed one a closer. */
static async_waker_t leave(async_resolver_t *resolver, bool has_claim) {
    resolver->users_--;
    async_waiter_t *next = has_claim ? async__waiter_first(&resolver->waiters_) : NULL;
    if (next) return async__waiter_wake(&resolver->waiters_, next);
    resolver->available_ += has_claim;
    return resolver->users_ == 0 ? async__waker_mark(&resolver->closer_) : async_waker_noop();
}

/* Under the lock. */
static async_waker_t release(async_resolver_slot_t *slot) {
    async__list_push(&slot->resolver_->free_, &slot->link_);
    return leave(slot->resolver_, true);
}

static int job_run(async_blocking_job_t *job) {
    async_resolver_slot_t *slot = ASYNC_CONTAINER_OF(job, async_resolver_slot_t, job_);
    return async__host_look_up(slot->host_, slot->addresses_);
}

static void job_complete(async_blocking_job_t *job, int result) {
    async_resolver_slot_t *slot = ASYNC_CONTAINER_OF(job, async_resolver_slot_t, job_);
    async_resolver_t *resolver = slot->resolver_;
    async__lock(&resolver->lock_);
    slot->result_ = result;
    async_waker_t after = slot->abandoned_ ? release(slot) : async__waker_mark(&slot->waker_);
    async__unlock_and_wake(&resolver->lock_, after);
}

/* Gives up the future's slot or its place in the queue. */
static async_poll_t resolve_drop(async_resolve_t *self, async_context_t *cx) {
    async_resolver_t *resolver = self->resolver_;
    async_resolver_slot_t *slot = self->slot_;
    async_waker_t after = async_waker_noop();
    (void)cx;
    if (self->future.step == RESOLVE_NEW) return ASYNC_READY;
    async__lock(&resolver->lock_);
    async_waker_t stale = slot ? async__waker_take(&slot->waker_) : async_waker_noop();
    if (!slot)
        after = leave(resolver, async__waiter_leave(&resolver->waiters_, &self->waiter_));
    else if (slot->result_ != ASYNC_EINPROGRESS || async__job_cancel(resolver->pool_, &slot->job_))
        after = release(slot);
    else
        slot->abandoned_ = true;
    async__unlock_and_wake(&resolver->lock_, after);
    async_waker_drop(stale);
    async__waker_clear(&self->waiter_.waker_);
    return ASYNC_READY;
}

/* Takes a slot or queues for one. Returns false if the resolver is closed. */
static bool acquire(async_resolve_t *self, async_context_t *cx) {
    async_resolver_t *resolver = self->resolver_;
    async_waker_t spare = async__clone_and_lock(&resolver->lock_, cx->waker);
    bool open = resolver->pool_ && !resolver->closed_;
    if (open) {
        resolver->users_ += self->future.step == RESOLVE_NEW;
        self->future.step = RESOLVE_QUEUED;
        bool owed = async__waiter_take_wake(&self->waiter_);
        if (owed || resolver->available_ > 0) {
            resolver->available_ -= !owed;
            async__link_t *link = async__list_pop(&resolver->free_);
            self->slot_ = ASYNC_CONTAINER_OF(link, async_resolver_slot_t, link_);
        } else {
            async__waiter_enqueue(&resolver->waiters_, &self->waiter_, &spare);
        }
    }
    async__unlock_and_drop(&resolver->lock_, &spare);
    return open;
}

static void submit(async_resolve_t *self) {
    static const async__job_ops_t ops = {job_run, job_complete};
    async_resolver_slot_t *slot = self->slot_;
    self->future.step = RESOLVE_SUBMITTED;
    memcpy(slot->host_, self->host_, strlen(self->host_) + 1);
    slot->result_ = ASYNC_EINPROGRESS;
    slot->abandoned_ = false;
    int error = async__job_submit(self->resolver_->pool_, &slot->job_, &ops);
    if (error) slot->result_ = error;
}

static int await_result(async_resolver_slot_t *slot, async_context_t *cx) {
    async_waker_t spare = async__clone_and_lock(&slot->resolver_->lock_, cx->waker);
    int result = slot->result_;
    async__waker_swap(&slot->waker_, &spare);
    async__unlock_and_drop(&slot->resolver_->lock_, &spare);
    return result;
}

static void deliver(async_resolve_t *self, const async_address_t *addresses, size_t count) {
    for (size_t i = 0; i < count; i++) {
        async_address_t address = addresses[i];
        address.port = self->port_;
        self->out = async__host_keep(self->addresses_, self->out, self->capacity_, address);
    }
}

/* Returns the outcome if no look-up is needed, and otherwise ASYNC_EINPROGRESS. */
static int answer_at_once(async_resolve_t *self, async_reactor_t *reactor) {
    async_address_t address;
    if (!async__host_is_valid(self->host_) || !self->addresses_ || self->capacity_ == 0)
        return ASYNC_EINVAL;
    int error = async__host_read_numeric(self->host_, &address);
    if (error == ASYNC_EINVAL) {
        const async__network_t *network =
            reactor && reactor->backend_ ? reactor->backend_->network : NULL;
        if (!network || !network->resolve)
            return self->resolver_ ? ASYNC_EINPROGRESS : ASYNC_ENOTSUP;
        for (size_t i = 0; network->resolve(reactor, self->host_, i, &address); i++)
            deliver(self, &address, 1);
        return self->out > 0 ? 0 : ASYNC_ENOTFOUND;
    }
    if (!error) deliver(self, &address, 1);
    return error;
}

static int advance(async_resolve_t *self, async_context_t *cx) {
    if (self->future.step == RESOLVE_NEW) {
        if (!async_context_spend(cx)) return ASYNC_EINPROGRESS;
        if (!self->resolver_) self->resolver_ = async_context_resolver(cx);
        int error = answer_at_once(self, cx->reactor);
        if (error != ASYNC_EINPROGRESS) return error;
        if (async__is_inherited(self->resolver_->generation_)) return ASYNC_ESHUTDOWN;
    }
    if (!self->slot_) {
        if (!acquire(self, cx)) return ASYNC_ECLOSED;
        if (!self->slot_) return ASYNC_EINPROGRESS;
        submit(self);
    }
    int result = await_result(self->slot_, cx);
    if (result < 0) return result;
    deliver(self, self->slot_->addresses_, (size_t)result);
    return 0;
}

static async_poll_t resolve_poll(async_resolve_t *self, async_context_t *cx) {
    self->error = advance(self, cx);
    return self->error == ASYNC_EINPROGRESS ? ASYNC_PENDING : resolve_drop(self, cx);
}

ASYNC_LEAF(async_resolve_t, resolve_poll, resolve_drop);

async_resolve_t async_resolve(async_resolver_t *resolver, const char *host, uint16_t port,
                              async_address_t *addresses, size_t capacity) {
    return ASYNC_NEW(async_resolve_t, .resolver_ = resolver, .host_ = host, .addresses_ = addresses,
                     .capacity_ = capacity, .port_ = port);
}

/* A look-up uses its host and its addresses only during a poll, and fills the addresses only in the
 * last. So they can be on the stack, which keeps 640 bytes out of the futures that call this. */
int async__host_poll_text(async_resolve_t *resolve, const char *text,
                          async_address_t addresses[ASYNC_MAX_ADDRESSES], async_context_t *cx) {
    char host[ASYNC_HOST_NAME_SIZE];
    uint16_t port = 0;
    if (async_address_split(text, host, sizeof host, &port) ||
        (strchr(host, ':') && async__host_read_numeric(host, addresses) == ASYNC_EINVAL)) {
        (void)async_future_drop(&resolve->future, cx);
        return ASYNC_EBADADDRESS;
    }
    if (!resolve->future.ops) *resolve = async_resolve(NULL, NULL, port, NULL, ASYNC_MAX_ADDRESSES);
    resolve->host_ = host;
    resolve->addresses_ = addresses;
    (void)async_future_poll(&resolve->future, cx);
    resolve->host_ = NULL;
    resolve->addresses_ = NULL;
    return resolve->error ? resolve->error : (int)resolve->out;
}

/* Ready once the resolver has no users. */
typedef struct {
    ASYNC_FUTURE_VOID;
    async_resolver_t *resolver;
} drain_t;

static bool set_closer(async_resolver_t *resolver, async_waker_t waker) {
    async__lock(&resolver->lock_);
    bool drained = resolver->users_ == 0;
    if (!drained) async__waker_swap(&resolver->closer_, &waker);
    async__unlock_and_drop(&resolver->lock_, &waker);
    return drained;
}

static async_poll_t drain_poll(drain_t *self, async_context_t *cx) {
    return set_closer(self->resolver, async_waker_clone(cx->waker)) ? ASYNC_READY : ASYNC_PENDING;
}

static async_poll_t drain_drop(drain_t *self, async_context_t *cx) {
    (void)cx;
    if (set_closer(self->resolver, async_waker_noop())) self->error = 0;
    return ASYNC_READY;
}

ASYNC_LEAF(drain_t, drain_poll, drain_drop);

int async_resolver_close(async_resolver_t *resolver, int64_t timeout_ns) {
    if (async__is_inherited(resolver->generation_)) return 0;
    if (async__current_get()) return ASYNC_EDEADLK;
    async__wakes_t wakes = {0};
    async__lock(&resolver->lock_);
    resolver->closed_ = true;
    async__wakes_add_all(&wakes, &resolver->waiters_);
    async__unlock_and_flush(&resolver->lock_, &wakes);

    drain_t drain = ASYNC_NEW(drain_t, .resolver = resolver);
    async_timeout_t timeout = async_timeout(timeout_ns, &drain.future);
    int error = async_block_on(&timeout.future);
    return error == ASYNC_ETIMEDOUT ? ASYNC_EBUSY : error;
}
