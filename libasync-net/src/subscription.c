/* SPDX-License-Identifier: MIT */
#include "subscription.h"
#include "native.h"
#include "socket.h"

/* Of two closes at once, the one that gets the first route goes on, and the other returns false. */
static bool leave_routes(subscription_t parts, bool inherited) {
    if (!async__signal_unsubscribe(&parts.routes[0], inherited)) return false;
    for (size_t i = 1; i < parts.count; i++)
        (void)async__signal_unsubscribe(&parts.routes[i], inherited);
    return true;
}

static int join_routes(subscription_t parts, const int *numbers, const async_fd_t wakeup[2]) {
    int error = 0;
    for (size_t i = 0; i < parts.count && !error; i++) {
        parts.routes[i].wakeup[0] = wakeup[0];
        parts.routes[i].wakeup[1] = wakeup[1];
        error = async__signal_subscribe(&parts.routes[i], numbers[i]);
    }
    if (error) (void)leave_routes(parts, false);
    return error;
}

/* The socket closes its own descriptor and a wake-up pipe closes as a pair, hence the duplicate. */
int async__subscription_open(subscription_t parts, const int *numbers, uint8_t pipe_type) {
    async_fd_t wakeup[2], reader;
    int error = async__wakeup_open(wakeup);
    if (error) return error;
    error = async__platform_duplicate(wakeup[0], &reader);
    if (!error) {
        error = join_routes(parts, numbers, wakeup);
        if (error) async__platform_close(reader);
    }
    if (error) {
        async__wakeup_close(wakeup);
        return error;
    }
    async__socket_open(parts.socket, &async__native_network, reader, ASYNC__KIND_PIPE);
    parts.socket->pipe.type = pipe_type;
    socket_stamp(parts.socket, false);
    return 0;
}

/* `outcome` notes that this close is the one that left the routes. */
async_poll_t async__subscription_close(subscription_t parts, async_future_t *future,
                                       async__release_t *release, async_context_t *cx) {
    if (!release->outcome && !leave_routes(parts, socket_is_inherited(parts.socket)))
        return async_future_finish(future, async__socket_is_closed(parts.socket) ? 0 : ASYNC_EBUSY);
    release->outcome = ASYNC_EINPROGRESS;
    async_fd_t wakeup[2] = {parts.routes->wakeup[0], parts.routes->wakeup[1]};
    future->error = async__socket_release(parts.socket, release, false, cx);
    if (future->error == ASYNC_EINPROGRESS) return ASYNC_PENDING;
    release->outcome = 0;
    async__wakeup_close(wakeup);
    return ASYNC_READY;
}
