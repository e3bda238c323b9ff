/* SPDX-License-Identifier: MIT */
/* The accept loop and the stop. served.c has the life of each client. */
#include "served.h"
#include <libasync/internal/wake.h>

#define PAUSE_NS ASYNC_MS(50)

/* Any future, for the await forms. */
#define ERASED(pointer) (*(async_ready_t *)(void *)(pointer))

/* What `wait_` holds. */
enum { WAIT_PAUSE, WAIT_SLOT, WAIT_CLIENT };

static const char server_key;

static bool is_exhaustion(int error) {
    return error == ASYNC_EMFILE || error == ASYNC_ENOMEM || error == ASYNC_EFULL;
}

/* A slot is taken before the accept only if it had to be waited for. Otherwise it is taken after,
 * when one that has been used before may be free again. Nobody else takes any. */
static int admit(async_serve_t *self, async_context_t *cx) {
    void *slot = self->next_slot_ ? self->next_slot_ : async_slab_try_acquire(&self->slab_);
    ASYNC__ASSERT(slot);
    self->next_slot_ = NULL;
    async__served_t *client = async__served_init(self, slot, &self->accept_.out.stream);
    int error = async_spawn_with(
        cx->executor, &client->task, &client->future,
        &(async_spawn_options_t){.group = &self->clients_, .hooks = &self->slab_.hooks});
    if (error) self->refused_ = client;
    return error;
}

/* Acts on the wait that has just ended, and sets up the next. Returns 0, or why it cannot go on. */
static int next_wait(async_serve_t *self, async_context_t *cx) {
    int error = self->wait_.error;
    if (is_exhaustion(error)) {
        if (!self->exhausted_ && self->options_.on_error)
            self->options_.on_error(self->options_.shared, NULL, error);
        self->exhausted_ = true;
        self->pause_ = async_sleep(PAUSE_NS);
        self->waiting_for_ = WAIT_PAUSE;
        return 0;
    }
    if (error) return error;
    if (self->waiting_for_ == WAIT_SLOT) self->next_slot_ = self->acquire_.out;
    if (self->waiting_for_ == WAIT_CLIENT) {
        self->exhausted_ = false;
        error = admit(self, cx);
        if (error) return error;
    }
    if (self->next_slot_ || async_slab_available(&self->slab_) > 0) {
        self->accept_ = async_tcp_accept(self->listener_);
        self->waiting_for_ = WAIT_CLIENT;
    } else {
        self->acquire_ = async_slab_acquire(&self->slab_);
        self->waiting_for_ = WAIT_SLOT;
    }
    return 0;
}

/* `until` goes first, so that a flood of clients cannot leave it without budget. */
static int accept_until_stopped(void *server, async_context_t *cx) {
    async_serve_t *self = server;
    async_future_t *until = self->options_.until;
    if (until && async_future_poll(until, cx) == ASYNC_READY) return until->error;
    while (async_future_poll(&self->wait_.future, cx) == ASYNC_READY) {
        int error = next_wait(self, cx);
        if (error) return error;
    }
    return ASYNC_EINPROGRESS;
}

static int prepare(async_serve_t *self, const async_context_t *cx) {
    const async__slots_t *slots = &self->slots_;
    size_t buffers_at = self->options_.buffers_at;
    if (slots->count > slots->room / slots->size || self->options_.idle_ns < 0) return ASYNC_EINVAL;
    if (buffers_at &&
        (buffers_at < slots->served_at + offsetof(served_members_t, shared) + sizeof(void *) ||
         buffers_at > slots->size))
        return ASYNC_EINVAL;
    if (!cx->executor) return ASYNC_ENOEXECUTOR;
    self->stream_ops_ = async__served_stream_ops(self->options_.idle_ns != 0);
    self->binding_ = (async__binding_t){.key = &server_key, .value = self};
    self->wait_ = async_ready(0);
    self->waiting_for_ = WAIT_PAUSE;
    return async_slab_init(&self->slab_, slots->first, slots->size, slots->count);
}

static bool is_stopping(const async_serve_t *server) {
    return async__load(&server->stopping_, ACQUIRE);
}

static void tell_handlers(async_serve_t *self) {
    async__store(&self->stopping_, 1, RELEASE);
    async_wait_list_wake_all(&self->stop_waiters_);
}

ASYNC_FN(async_serve_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(prepare(self, cx));
    AWAIT(self->accepting_, async_poll_fn(accept_until_stopped, NULL, self));
    self->outcome_ = self->accepting_.error;
    AWAIT_DROP(self->wait_);
    AWAIT(self->close_, async_close(self->listener_));
    tell_handlers(self);
    AWAIT(self->grace_, async_timeout(self->options_.grace_ns, &self->clients_.future));
    ASYNC_FAIL(self->outcome_);
    ASYNC_FINALLY {
        tell_handlers(self);
        async_group_abort(&self->clients_);
        AWAIT_DROP(self->wait_);
        AWAIT(self->close_, async_close(self->listener_));
        if (self->refused_) AWAIT_DROP(*self->refused_);
        if (self->options_.until) AWAIT_DROP(ERASED(self->options_.until));
        AWAIT_DROP(self->clients_);
    }
    ASYNC_END;
}

/* The two kinds of listener are laid out alike, and each socket knows its own kind. */
async_serve_t async__serve(void *listener, const async__slots_t *slots,
                           const async_serve_options_t *options) {
    return ASYNC_NEW(async_serve_t, .listener_ = listener, .slots_ = *slots, .options_ = *options,
                     .clients_ = async_group(0));
}

bool async_context_is_stopping(const async_context_t *cx) {
    const async_serve_t *server = async_context_lookup(cx, &server_key);
    return server && is_stopping(server);
}

static async_poll_t stopping_drop(async_stopping_t *self, async_context_t *cx) {
    (void)cx;
    if (self->server_) async_wait_list_remove(&self->server_->stop_waiters_, &self->waiter_);
    return ASYNC_READY;
}

/* It registers before it looks, and the server sets the flag before it wakes, so none is missed. */
ASYNC__NOINLINE static async_poll_t stopping_register(async_stopping_t *self, async_context_t *cx) {
    if (!self->server_) self->server_ = async_context_lookup(cx, &server_key);
    if (!self->server_) return ASYNC_PENDING;
    async_wait_list_register(&self->server_->stop_waiters_, &self->waiter_, cx->waker);
    self->registered_ = async__waker_is_plain(&cx->waker) ? cx->waker : async_waker_noop();
    if (!is_stopping(self->server_) || !async_context_spend(cx)) return ASYNC_PENDING;
    return stopping_drop(self, cx);
}

/* It is polled at each request of a handler that races it. Only the stop takes it off the list. */
static async_poll_t stopping_poll(async_stopping_t *self, async_context_t *cx) {
    const async_waker_t *known = &self->registered_;
    bool registered =
        known->target && known->target == cx->waker.target && known->tag == cx->waker.tag;
    return registered && !is_stopping(self->server_) ? ASYNC_PENDING : stopping_register(self, cx);
}

ASYNC_LEAF(async_stopping_t, stopping_poll, stopping_drop);

async_stopping_t async_stopping(void) { return ASYNC_NEW(async_stopping_t, .server_ = NULL); }
