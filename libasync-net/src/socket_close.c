/* SPDX-License-Identifier: MIT */
/* Taking a socket off its reactor, in three stages: its operations leave, the back end lets go, and
 * the event batch in progress ends. The release side's `ready` says that it is worth looking again.
 */
#include "socket.h"
#include <libasync/internal/wake.h>

enum { STAGE_NEW, STAGE_EVICTING, STAGE_FORGETTING };

/* Owns the release side and fails the waiting operations. */
static int begin(async__socket_t *socket, async__release_t *release, async_context_t *cx) {
    async__side_t *side = &socket->sides[ASYNC__SIDE_RELEASE];
    async__lock(&socket->lock);
    uint8_t phase = socket->phase;
    if (phase != SOCKET_LOOSE && phase != SOCKET_BOUND) {
        async__unlock(&socket->lock);
        if (phase == SOCKET_CLOSED) return 0;
        if (phase == SOCKET_RELEASING) return ASYNC_EBUSY;
        async_waker_wake_by_ref(cx->waker);
        return ASYNC_EINPROGRESS;
    }
    socket->phase = SOCKET_RELEASING;
    if (phase == SOCKET_BOUND) socket_stamp(socket, false);
    side->ready = true;
    async_waker_t reader = async__waker_mark(&socket->sides[ASYNC__SIDE_READ].waker);
    async_waker_t writer = async__waker_mark(&socket->sides[ASYNC__SIDE_WRITE].waker);
    async__unlock(&socket->lock);
    async__wake_after(reader);
    async__wake_after(writer);
    release->stage = STAGE_EVICTING;
    return 0;
}

static bool is_in_use(const async__socket_t *socket) {
    return socket->sides[ASYNC__SIDE_READ].owner || socket->sides[ASYNC__SIDE_WRITE].owner;
}

/* Returns true once no operation and no request of the back end's is left. */
static bool evict(async__socket_t *socket, async_context_t *cx) {
    async__side_t *side = &socket->sides[ASYNC__SIDE_RELEASE];
    async_waker_t spare = async_waker_clone(cx->waker);
    bool evicted = false;
    async__lock(&socket->lock);
    while (side->ready && !evicted) {
        side->ready = false;
        if (is_in_use(socket)) break;
        async_reactor_t *reactor = socket->reactor;
        async__unlock(&socket->lock);
        evicted = !reactor || reactor->backend_->detach(reactor, socket) == 0;
        async__lock(&socket->lock);
    }
    bool in_kernel = !evicted && !is_in_use(socket);
    async_waker_t stale = async__waker_take(&side->waker);
    if (!evicted) side->waker = async__waker_take(&spare);
    async__unlock(&socket->lock);
    async_waker_drop(stale);
    async_waker_drop(spare);
    if (in_kernel) async__reactor_assist(socket->reactor, cx);
    return evicted;
}

/* The registration and the waiting operations are the parent's: only the descriptor is ours. A
 * release that the parent had begun may have closed that already. */
static int release_inherited(async__socket_t *socket) {
    if (socket->phase == SOCKET_LOOSE || socket->phase == SOCKET_BOUND)
        socket->network->close(socket);
    *socket = (async__socket_t){0};
    return 0;
}

int async__socket_release(async__socket_t *socket, async__release_t *release, bool keep_open,
                          async_context_t *cx) {
    if (socket_is_inherited(socket)) return keep_open ? ASYNC_ESHUTDOWN : release_inherited(socket);
    if (release->stage == STAGE_NEW) {
        int error = begin(socket, release, cx);
        if (release->stage == STAGE_NEW) return error;
    }
    if (release->stage == STAGE_EVICTING) {
        if (!evict(socket, cx)) return ASYNC_EINPROGRESS;
        if (!keep_open) socket->network->close(socket);
        release->stage = STAGE_FORGETTING;
    }
    if (socket->reactor &&
        async__reactor_forget(socket->reactor, &release->waiter, cx) == ASYNC_PENDING)
        return ASYNC_EINPROGRESS;

    async__lock(&socket->lock);
    ASYNC__ASSERT(socket->phase == SOCKET_RELEASING);
    ASYNC__ASSERT(!is_in_use(socket));
    socket->reactor = NULL;
    async__store(&socket->generation, 0, RELAXED);
    socket->phase = keep_open ? SOCKET_LOOSE : SOCKET_CLOSED;
    socket->sides[ASYNC__SIDE_READ].ready = socket->sides[ASYNC__SIDE_WRITE].ready = true;
    async__unlock(&socket->lock);
    return 0;
}

static async_poll_t close_poll(async_close_t *self, async_context_t *cx) {
    self->error = async__socket_release(self->socket_, &self->release_, false, cx);
    return self->error == ASYNC_EINPROGRESS ? ASYNC_PENDING : ASYNC_READY;
}

ASYNC_LEAF(async_close_t, close_poll, close_poll);

async_close_t async__socket_close(void *socket) {
    return ASYNC_NEW(async_close_t, .socket_ = socket);
}
