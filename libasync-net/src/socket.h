/* SPDX-License-Identifier: MIT */
/* The life of a socket, whatever its kind and back end.
 *
 *     CLOSED --open--> LOOSE --first operation--> BINDING --> BOUND --release--> RELEASING
 *        ^               ^                                                          |
 *        +---- close ----+----------------------- a finished connect ---------------+
 *
 * The socket's lock guards its phase, flags and sides. An operation owns its side from its
 * first poll to its last, and a release waits until both are unowned, so the owner of a side may
 * use the descriptor and the reactor without the lock. A side that is ready or unowned has no
 * waker.
 */
#ifndef LIBASYNC_PRIVATE_SOCKET_H
#define LIBASYNC_PRIVATE_SOCKET_H

#include <libasync/internal/assert.h>
#include <libasync/internal/backend.h>
#include <libasync/internal/fork.h>
#include <libasync/internal/port.h>
#include <libasync/internal/wake.h>

enum { SOCKET_CLOSED, SOCKET_LOOSE, SOCKET_BINDING, SOCKET_BOUND, SOCKET_RELEASING };

/* A socket is `direct` if it is bound, is TCP, and its operations are the plain system calls. Any
 * other has this flag in its `generation`, so that one comparison says "direct, and not inherited".
 */
#define SOCKET_INDIRECT (UINTPTR_MAX / 2 + 1)

/* It changes only under the lock. */
static ASYNC__INLINE bool socket_is_direct(const async__socket_t *socket) {
    return async__load(&socket->generation, RELAXED) == async__generation;
}

/* Makes the socket this process's. */
static inline void socket_stamp(async__socket_t *socket, bool direct) {
    async__store(&socket->generation, async__generation | (direct ? 0 : SOCKET_INDIRECT), RELAXED);
}

/* Whether a parent process had bound it, or subscribed it to a signal. It needs no lock. */
static inline bool socket_is_inherited(const async__socket_t *socket) {
    return async__is_inherited(async__load(&socket->generation, RELAXED) & ~SOCKET_INDIRECT);
}

/* Under the lock. Pass the result to async__wake_after(). */
static ASYNC__INLINE async_waker_t mark_ready(async__side_t *side) {
    side->ready = true;
    return async__waker_mark_in_line(&side->waker);
}

/* async__socket_signal() of the usual event, which has only something to read. */
static ASYNC__INLINE void socket_signal_read(async__socket_t *socket) {
    async__side_t *side = &socket->sides[ASYNC__SIDE_READ];
    if (async__single_threaded()) {
        async__wake_after(mark_ready(side));
        return;
    }
    async__lock(&socket->lock);
    async__unlock_and_wake(&socket->lock, mark_ready(side));
}

/* Polls the operation `future` and, when that is Ready, sets its `error`. */
async_poll_t async__socket_poll(async__socket_t *socket, async_future_t *future,
                                async__request_t *request, async_context_t *cx);

/* The same for its drop. */
async_poll_t async__socket_drop(async__socket_t *socket, async_future_t *future,
                                async__request_t *request, async_context_t *cx);

/* Ends an operation that owns `side`, after an attempt that did not block. */
async_poll_t async__socket_end(async__socket_t *socket, async__side_t *side, async_future_t *future,
                               int error);

/* Takes the socket off its reactor and leaves it closed or, with `keep_open`, loose. Returns 0,
 * ASYNC_EINPROGRESS to be called again when woken, or ASYNC_EBUSY. */
int async__socket_release(async__socket_t *socket, async__release_t *release, bool keep_open,
                          async_context_t *cx);

/* Makes a socket on the reactor's network, or leaves it closed. The options may be NULL. */
int async__socket_create(async__socket_t *socket, async_reactor_t *reactor,
                         async__endpoint_t endpoint);

bool async__socket_is_closed(async__socket_t *socket);

/* Whether an operation has shown that nothing more will come. */
bool async__socket_peer_has_ended(async__socket_t *socket);

int async__socket_address(async__socket_t *socket, bool peer, async_address_t *address);

/* The `step` of a future that uses a socket. Dropping an unpolled one must not touch the socket. */
enum { STEP_UNPOLLED, STEP_POLLED, STEP_RELEASING };

static inline async_poll_t operation_poll(async__socket_t *socket, async_future_t *future,
                                          async__request_t request, async_context_t *cx) {
    future->step = STEP_POLLED;
    return async__socket_poll(socket, future, &request, cx);
}

static inline async_poll_t operation_drop(async__socket_t *socket, async_future_t *future,
                                          async__request_t request, async_context_t *cx) {
    if (future->step == STEP_UNPOLLED) return ASYNC_READY;
    return async__socket_drop(socket, future, &request, cx);
}

int async__reactor_attach(async_reactor_t *reactor, async__socket_t *socket);

/* For a drop or a close that waits for the kernel to give a request back, which takes a few waits.
 * If its task is not on that reactor, perhaps nobody is: this waits once without blocking, unless
 * another thread is waiting, and has the task polled again. */
void async__reactor_assist(async_reactor_t *reactor, async_context_t *cx);

/* For a socket that has been detached: Ready once no event batch can refer to it. */
async_poll_t async__reactor_forget(async_reactor_t *reactor, async_waiter_t *waiter,
                                   async_context_t *cx);

static inline async_fd_t socket_descriptor(const async__socket_t *socket) {
    return async__socket_is_closed((async__socket_t *)socket) ? -1 : socket->fd;
}

#endif
