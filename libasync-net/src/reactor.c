/* SPDX-License-Identifier: MIT */
/* The reactor: choosing a back end, being a park, and keeping released sockets out of event
 * batches.
 *
 * The lock guards `waiting_`, `socket_count_` and `releasing_`. While `waiting_` is set, a batch
 * may hold the address of a socket that has since been detached, so its release waits on
 * `releasing_`. It is also the right to wait, which async__reactor_assist() may borrow.
 */
#include "backends/backends.h"
#include "native.h"
#include "pace.h"
#include "socket.h"
#include <libasync/host.h>
#include <libasync/internal/wake.h>
#include <string.h>

/* In the order that "auto" tries them. */
static const async__backend_t *const backends[] = {
#if defined(ASYNC__WITH_IO_URING) && defined(ASYNC__WITH_EPOLL)
    &async__io_uring_one_thread_backend,
#endif
#ifdef ASYNC__WITH_EPOLL
    &async__epoll_backend,
#endif
#ifdef ASYNC__WITH_IO_URING
    &async__io_uring_backend,
#endif
#ifdef ASYNC__WITH_KQUEUE
    &async__kqueue_backend,
#endif
#ifdef ASYNC__WITH_POLL
    &async__poll_backend,
#endif
    NULL};

static async_reactor_t *reactor_of(async_park_t *park) {
    return ASYNC_CONTAINER_OF(park, async_reactor_t, park);
}

static int64_t reactor_now(async_park_t *park) {
    (void)park;
    return async_host_now();
}

/* Returns whether the caller is now the one who waits. */
static ASYNC__INLINE bool begin_wait(async_reactor_t *reactor, bool even_without_sockets) {
    async__lock(&reactor->lock_);
    bool begun = !reactor->waiting_ && (even_without_sockets || reactor->socket_count_ > 0);
    ASYNC__ASSERT(reactor->waiting_ || !reactor->releasing_.first);
    if (begun) reactor->waiting_ = true;
    async__unlock(&reactor->lock_);
    return begun;
}

static ASYNC__INLINE int finish_wait(async_reactor_t *reactor, int64_t timeout_ns) {
    int error = reactor->backend_->wait(reactor, timeout_ns);

    async__wakes_t wakes = {0};
    async__lock(&reactor->lock_);
    reactor->waiting_ = false;
    async__wakes_add_all(&wakes, &reactor->releasing_);
    async__unlock_and_flush(&reactor->lock_, &wakes);
    return error;
}

ASYNC__NOINLINE static int look_if_due(async_reactor_t *reactor) {
    if (pace_leaves_out(reactor, async_host_now())) return 0;
    int result = begin_wait(reactor, false) ? finish_wait(reactor, 0) : 0;
    pace_note_look(reactor, async_host_now());
    return pace_note_wait(reactor, result);
}

static int reactor_park(async_park_t *park, int64_t timeout_ns) {
    async_reactor_t *reactor = reactor_of(park);
    if (async__is_inherited(reactor->generation_)) return ASYNC_ESHUTDOWN;
    bool interrupted = async__load(&reactor->interrupted_, RELAXED) &&
                       async__exchange(&reactor->interrupted_, 0, ACQUIRE);
    bool needed = timeout_ns > 0 || interrupted;
    if (!needed && pace_is_quiet(reactor)) return look_if_due(reactor);
    int result = begin_wait(reactor, needed) ? finish_wait(reactor, timeout_ns) : 0;
    return pace_note_wait(reactor, result);
}

/* The flag makes the next look at the drivers consume the interruption, even with no sockets. */
static void reactor_unpark(async_park_t *park) {
    async_reactor_t *reactor = reactor_of(park);
    if (async__is_inherited(reactor->generation_)) return;
    reactor->backend_->interrupt(reactor);
    async__store(&reactor->interrupted_, 1, RELEASE);
}

/* The borrowed wait may swallow an unpark that was meant for the reactor's executor, so it makes
 * another. A lasting error is that executor's to report. A reactor that keeps to another thread is
 * left to that thread, which signals the socket as usual. */
void async__reactor_assist(async_reactor_t *reactor, async_context_t *cx) {
    if (cx->reactor == reactor || reactor->backend_->network != &async__native_network) return;
    if (reactor->backend_->may_wait && !reactor->backend_->may_wait(reactor)) return;
    if (begin_wait(reactor, true)) {
        (void)finish_wait(reactor, 0);
        reactor_unpark(&reactor->park);
    }
    async_waker_wake_by_ref(cx->waker);
}

int async__reactor_open(async_reactor_t *reactor, const async__backend_t *backend,
                        const async_reactor_options_t *options) {
    static const async_park_ops_t park_ops = {reactor_now, reactor_park, reactor_unpark};
    *reactor = (async_reactor_t){.park = {.ops = &park_ops, .reactor = reactor}, .fd_ = -1};
    reactor->generation_ = async__generation;
    int error = backend->open(reactor, options);
    if (!error) reactor->backend_ = backend;
    return error;
}

int async_reactor_init(async_reactor_t *reactor, const async_reactor_options_t *options) {
    static const async_reactor_options_t defaults = {0};
    if (!options) options = &defaults;
    bool any = !options->backend || strcmp(options->backend, "auto") == 0;
    int error = ASYNC_ENOBACKEND;
    *reactor = (async_reactor_t){0};
    for (size_t i = 0; error && backends[i]; i++)
        if (any || strcmp(options->backend, backends[i]->name) == 0)
            error = async__reactor_open(reactor, backends[i], options);
    reactor->paced_ = options->pace_idle_sockets;
    return error;
}

const char *async_reactor_backend(const async_reactor_t *reactor) {
    return reactor->backend_ ? reactor->backend_->name : "none";
}

size_t async_reactor_socket_count(async_reactor_t *reactor) {
    if (async__is_inherited(reactor->generation_)) return 0;
    async__lock(&reactor->lock_);
    size_t count = reactor->socket_count_;
    async__unlock(&reactor->lock_);
    return count;
}

int async_reactor_close(async_reactor_t *reactor) {
    if (async_reactor_socket_count(reactor) > 0) return ASYNC_EBUSY;
    if (reactor->backend_) reactor->backend_->close(reactor);
    reactor->backend_ = NULL;
    return 0;
}

struct async_blocking_pool_t *async_context_blocking_pool(const async_context_t *cx) {
    return cx->reactor ? cx->reactor->blocking_pool_ : NULL;
}

struct async_resolver_t *async_context_resolver(const async_context_t *cx) {
    return cx->reactor ? cx->reactor->resolver_ : NULL;
}

int async__reactor_attach(async_reactor_t *reactor, async__socket_t *socket) {
    if (async__is_inherited(reactor->generation_)) return ASYNC_ESHUTDOWN;
    int error = reactor->backend_->attach(reactor, socket);
    if (error) return error;
    async__lock(&reactor->lock_);
    reactor->socket_count_++;
    async__unlock(&reactor->lock_);
    return 0;
}

async_poll_t async__reactor_forget(async_reactor_t *reactor, async_waiter_t *waiter,
                                   async_context_t *cx) {
    async_waker_t spare = async__clone_and_lock(&reactor->lock_, cx->waker);
    bool first = !async__waiter_is_queued(waiter);
    bool forgotten = async__waiter_take_wake(waiter) || !reactor->waiting_;
    if (forgotten) reactor->socket_count_--;
    if (async__end_poll(&reactor->lock_, forgotten, &reactor->releasing_, waiter, &spare) ==
        ASYNC_READY)
        return ASYNC_READY;
    if (first) reactor_unpark(&reactor->park);
    return ASYNC_PENDING;
}
