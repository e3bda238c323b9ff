/* SPDX-License-Identifier: MIT */
#include "connection.h"
#include "native.h"

async_poll_t async__accept_poll(async_future_t *future, async__socket_t *listener,
                                async_stream_t *out, async_context_t *cx) {
    async__request_t request = {.operation = ASYNC__OP_ACCEPT,
                                .guess = future->step == STEP_UNPOLLED,
                                .accepted = socket_of(out)};
    async_poll_t poll = operation_poll(listener, future, request, cx);
    connection_enable(out, future->error);
    return poll;
}

async_poll_t async__accept_drop(async_future_t *future, async__socket_t *listener,
                                async_context_t *cx) {
    return operation_drop(listener, future, (async__request_t){.operation = ASYNC__OP_ACCEPT}, cx);
}

static const async__request_t connect_request = {.operation = ASYNC__OP_CONNECT};

/* The socket is bound only while it connects, so that `out` can be moved and bind elsewhere. */
static async_poll_t connect_release(async_future_t *future, async_stream_t *out,
                                    async__release_t *release, async_context_t *cx) {
    if (future->step != STEP_RELEASING) {
        future->step = STEP_RELEASING;
        release->outcome = future->error;
        future->error = ASYNC_EINPROGRESS;
    }
    if (async__socket_release(socket_of(out), release, release->outcome == 0, cx))
        return ASYNC_PENDING;
    return async_future_finish(future, connection_enable(out, release->outcome));
}

/* When nothing listens on a local port, the system may pick that very port for the client, and TCP
 * then joins the socket to itself. */
static bool is_joined_to_itself(async__socket_t *socket, const async__endpoint_t *endpoint) {
    async_address_t local, peer;
    return endpoint->kind == ASYNC__KIND_TCP && socket->network == &async__native_network &&
           async__socket_address(socket, false, &local) == 0 &&
           local.port == endpoint->address.port &&
           async__socket_address(socket, true, &peer) == 0 && async_address_equal(local, peer);
}

async_poll_t async__connect_poll(async_future_t *future, async_stream_t *out,
                                 async__release_t *release, async__endpoint_t endpoint,
                                 async_context_t *cx) {
    if (future->step == STEP_UNPOLLED) {
        int error = async__socket_create(socket_of(out), cx->reactor, endpoint);
        if (error) return async_future_finish(future, error);
    }
    if (future->step == STEP_RELEASING) return connect_release(future, out, release, cx);
    if (operation_poll(socket_of(out), future, connect_request, cx) == ASYNC_PENDING)
        return ASYNC_PENDING;
    if (!future->error && is_joined_to_itself(socket_of(out), &endpoint)) {
        async__native_reset_on_close(socket_of(out)); /* the server will want its port back */
        future->error = ASYNC_ECONNREFUSED;
    }
    return connect_release(future, out, release, cx);
}

async_poll_t async__connect_drop(async_future_t *future, async_stream_t *out,
                                 async__release_t *release, async_context_t *cx) {
    if (future->step == STEP_UNPOLLED) return ASYNC_READY;
    if (future->step == STEP_POLLED &&
        operation_drop(socket_of(out), future, connect_request, cx) == ASYNC_PENDING)
        return ASYNC_PENDING;
    return connect_release(future, out, release, cx);
}

static int usefulness(int error) {
    switch (error) {
    case 0: return 0;
    /* This machine cannot use that kind of address, which says nothing of the server. */
    case ASYNC_ENOTSUP:
    case ASYNC_EADDRNOTAVAIL: return 1;
    case ASYNC_EUNREACHABLE: return 2;
    default: return 3;
    /* The host answered. */
    case ASYNC_ECONNREFUSED:
    case ASYNC_ECONNRESET: return 4;
    /* An address went untried for want of something here, so another go may succeed. */
    case ASYNC_EMFILE:
    case ASYNC_ENOMEM:
    case ASYNC_EFULL: return 5;
    }
}

int async__connect_error_to_report(int so_far, int latest) {
    return usefulness(latest) > usefulness(so_far) ? latest : so_far;
}

void async__connection_move(async_stream_t *to, async_stream_t *from) {
    if (socket_of(from)->reactor)
        ASYNC_PANIC("moved a socket that is in use: move it before its first I/O");
    to->ops =
        from->ops ? &async__socket_stream_ops : NULL; /* not a server's, which needs its slot */
    *socket_of(to) = *socket_of(from);
    from->ops = NULL;
    *socket_of(from) = (async__socket_t){0};
}
