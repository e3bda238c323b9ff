/* SPDX-License-Identifier: MIT */
/* Operations on a socket: owning a side, waiting for it to be ready, and attempting. */
#include "socket.h"
#include "native.h"
#include <libasync/internal/wake.h>

/* A short read shows an empty buffer only on a socket that we made, or accepted from one. An
 * adopted one may stop short at a record or a message, so every socket starts as `exceptional`. */
void async__socket_open(async__socket_t *socket, const async__network_t *network, async_fd_t fd,
                        uint8_t kind) {
    *socket = (async__socket_t){.network = network,
                                .fd = fd,
                                .phase = SOCKET_LOOSE,
                                .kind = kind,
                                .exceptional = true,
                                .sides = {{.ready = true}, {.ready = true}}};
}

void async__socket_signal(async__socket_t *socket, unsigned events) {
    if (events == ASYNC__EVENT_READ) {
        socket_signal_read(socket);
        return;
    }
    async_waker_t reader = async_waker_noop();
    async_waker_t writer = async_waker_noop();
    async_waker_t releaser = async_waker_noop();
    async__lock(&socket->lock);
    if (events & ASYNC__EVENT_EXCEPTION) socket->exceptional = true;
    if (events & ASYNC__EVENT_READ) reader = mark_ready(&socket->sides[ASYNC__SIDE_READ]);
    if (events & ASYNC__EVENT_WRITE) writer = mark_ready(&socket->sides[ASYNC__SIDE_WRITE]);
    if (events & ASYNC__EVENT_RELEASE) releaser = mark_ready(&socket->sides[ASYNC__SIDE_RELEASE]);
    async__unlock(&socket->lock);
    async__wake_after(reader);
    async__wake_after(writer);
    async__wake_after(releaser);
}

static async__side_t *side_of(async__socket_t *socket, const async__request_t *request) {
    return &socket->sides[async__request_side(request)];
}

/* These three are entered with the lock held, and release it. */

static async_poll_t end_operation(async__socket_t *socket, async__side_t *side,
                                  async_future_t *future, int error) {
    ASYNC__ASSERT(side->owner == future);
    async_waker_t stale = async__waker_take(&side->waker);
    async_waker_t releaser = async_waker_noop();
    side->owner = NULL;
    if (error == ASYNC_ECONNRESET) socket->ended = true;
    if (socket->phase == SOCKET_RELEASING)
        releaser = mark_ready(&socket->sides[ASYNC__SIDE_RELEASE]);
    async__unlock(&socket->lock);
    async_waker_drop(stale);
    async__wake_after(releaser);
    return async_future_finish(future, error);
}

static async_poll_t refuse(async__socket_t *socket, async_future_t *future, int error) {
    async__unlock(&socket->lock);
    return async_future_finish(future, error);
}

static async_poll_t retry_soon(async__socket_t *socket, async_context_t *cx) {
    async__unlock(&socket->lock);
    async_waker_wake_by_ref(cx->waker);
    return ASYNC_PENDING;
}

/* These two are for a socket that has a reactor, under its lock. */

static bool is_watched(const async__socket_t *socket, unsigned side) {
    return !socket->reactor->backend_->watch || (socket->state.wanted & 1U << side);
}

/* A direct read that comes up short trusts an event to follow. A write first waits in general. */
static bool can_be_direct(const async__socket_t *socket) {
    return socket->phase == SOCKET_BOUND && socket->kind == ASYNC__KIND_TCP &&
           socket->reactor->backend_->perform == async__native_perform &&
           is_watched(socket, ASYNC__SIDE_READ);
}

/* Under the lock, which it releases for the system call, and with the side owned. */
ASYNC__NOINLINE static int watch(async__socket_t *socket, unsigned side) {
    async__unlock(&socket->lock);
    int error = socket->reactor->backend_->watch(socket, side);
    async__lock(&socket->lock);
    if (error) {
        socket->sides[side].ready = true;
        return error;
    }
    socket->state.wanted |= (uint8_t)(ASYNC__EVENT_READ | 1U << side);
    socket_stamp(socket, can_be_direct(socket));
    return 0;
}

/* Under the lock, which it releases for the system call. */
static int bind_to(async__socket_t *socket, async_reactor_t *reactor) {
    if (!reactor) return ASYNC_ENOREACTOR;
    if (reactor->backend_->network != socket->network) return ASYNC_ENOTSUP;
    ASYNC__ASSERT(socket->phase == SOCKET_LOOSE && !socket->reactor);
    socket->phase = SOCKET_BINDING;
    socket->reactor = reactor;
    socket->state = (async__socket_state_t){0};
    async__unlock(&socket->lock);
    int error = async__reactor_attach(reactor, socket);
    async__lock(&socket->lock);
    if (error) socket->reactor = NULL;
    socket->phase = error ? SOCKET_LOOSE : SOCKET_BOUND;
    if (!error) socket_stamp(socket, can_be_direct(socket));
    return error;
}

/* Under the lock, with the side owned: withdraws the operation from the back end. */
static async_poll_t withdraw(async__socket_t *socket, async_future_t *future,
                             async__request_t *request, async_waker_t *waker, int reason,
                             async_context_t *cx) {
    async__side_t *side = side_of(socket, request);
    ASYNC__ASSERT(side->owner == future);
    const async__backend_t *backend = socket->reactor ? socket->reactor->backend_ : NULL;
    int error = ASYNC_ECANCELED;
    if (backend && backend->cancel && socket->phase != SOCKET_BINDING) {
        do {
            side->ready = false;
            async__unlock(&socket->lock);
            error = backend->cancel(socket, request);
            async__lock(&socket->lock);
        } while (error == ASYNC_EAGAIN && side->ready);
        if (error == ASYNC_EAGAIN) {
            async__waker_swap(&side->waker, waker);
            async__unlock(&socket->lock);
            async__reactor_assist(socket->reactor, cx);
            return ASYNC_PENDING;
        }
        side->ready = true;
    }
    /* A hang-up has used up the events of bytes that it did not read. */
    if (request->operation == ASYNC__OP_HANGUP) side->ready = true;
    return end_operation(socket, side, future, error == ASYNC_ECANCELED ? reason : error);
}

static async_poll_t attempt(async__socket_t *socket, async_future_t *future,
                            async__request_t *request, async_waker_t *waker, async_context_t *cx) {
    async__side_t *side = side_of(socket, request);
    async__lock(&socket->lock);
    if (side->owner != future) {
        if (socket->phase == SOCKET_CLOSED || socket->phase == SOCKET_RELEASING)
            return refuse(socket, future, ASYNC_ECLOSED);
        if (side->owner) return refuse(socket, future, ASYNC_EBUSY);
        side->owner = future;
        if (request->operation == ASYNC__OP_HANGUP) side->ready = true;
    }
    if (ASYNC__UNLIKELY(socket->phase < SOCKET_BOUND)) {
        if (socket->phase == SOCKET_BINDING) return retry_soon(socket, cx);
        int error = bind_to(socket, cx->reactor);
        if (error) return end_operation(socket, side, future, error);
    }

    while (socket->phase == SOCKET_BOUND) {
        if (!side->ready && request->operation != ASYNC__OP_SHUTDOWN) {
            if (!is_watched(socket, async__request_side(request))) {
                int error = watch(socket, async__request_side(request));
                if (error) return end_operation(socket, side, future, error);
                continue;
            }
            async__waker_swap(&side->waker, waker);
            async__unlock(&socket->lock);
            return ASYNC_PENDING;
        }
        ASYNC__ASSERT(!side->ready || !side->waker.target);
        if (cx->budget == 0) return retry_soon(socket, cx);
        side->ready = false;
        async__unlock(&socket->lock);
        request->foreign = cx->reactor != socket->reactor;
        int error = socket->reactor->backend_->perform(socket, request);
        async__lock(&socket->lock);
        if (error == ASYNC_EAGAIN) continue;
        async__context_charge(cx);
        if (request->operation == ASYNC__OP_ACCEPT && !error)
            request->accepted->exceptional = socket->exceptional;
        if (request->operation == ASYNC__OP_READ && !error && request->read->out == 0)
            socket->ended = true;
        if (!request->drained || socket->exceptional ||
            !is_watched(socket, async__request_side(request)))
            side->ready = true;
        return end_operation(socket, side, future, error);
    }
    return withdraw(socket, future, request, waker, ASYNC_ECLOSED, cx);
}

async_poll_t async__socket_poll(async__socket_t *socket, async_future_t *future,
                                async__request_t *request, async_context_t *cx) {
    if (socket_is_inherited(socket)) return async_future_finish(future, ASYNC_ESHUTDOWN);
    async_waker_t spare = async_waker_clone(cx->waker);
    async_poll_t poll = attempt(socket, future, request, &spare, cx);
    async_waker_drop(spare);
    return poll;
}

async_poll_t async__socket_end(async__socket_t *socket, async__side_t *side, async_future_t *future,
                               int error) {
    async__lock(&socket->lock);
    side->ready = true;
    return end_operation(socket, side, future, error);
}

async_poll_t async__socket_drop(async__socket_t *socket, async_future_t *future,
                                async__request_t *request, async_context_t *cx) {
    if (socket_is_inherited(socket)) return async_future_finish(future, ASYNC_ECANCELED);
    async_waker_t spare = async_waker_clone(cx->waker);
    async__lock(&socket->lock);
    async_poll_t poll = side_of(socket, request)->owner == future
                            ? withdraw(socket, future, request, &spare, ASYNC_ECANCELED, cx)
                            : refuse(socket, future, ASYNC_ECANCELED);
    async_waker_drop(spare);
    return poll;
}

bool async__socket_is_closed(async__socket_t *socket) {
    if (socket_is_inherited(socket)) return socket->phase == SOCKET_CLOSED;
    async__lock(&socket->lock);
    bool closed = socket->phase == SOCKET_CLOSED;
    async__unlock(&socket->lock);
    return closed;
}

bool async__socket_peer_has_ended(async__socket_t *socket) {
    if (socket_is_inherited(socket)) return false;
    async__lock(&socket->lock);
    bool ended = socket->ended;
    async__unlock(&socket->lock);
    return ended;
}

int async__socket_address(async__socket_t *socket, bool peer, async_address_t *address) {
    if (async__socket_is_closed(socket)) return ASYNC_ECLOSED;
    return socket->network->address(socket, peer, address);
}

int async__socket_create(async__socket_t *socket, async_reactor_t *reactor,
                         async__endpoint_t endpoint) {
    static const async_socket_options_t defaults = {0};
    *socket = (async__socket_t){0};
    if (!reactor) return ASYNC_ENOREACTOR;
    if (!endpoint.options) endpoint.options = &defaults;
    int error = reactor->backend_->network->create(reactor, socket, &endpoint);
    socket->exceptional = false;
    return error;
}
