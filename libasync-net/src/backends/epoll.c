/* SPDX-License-Identifier: MIT */
/* Linux's epoll, edge-triggered. A socket is registered when it first has to wait, so one that
 * never does costs no call here. It asks for room to write only once a write has had to wait:
 * otherwise the registration itself, a half-close and each datagram sent would all end a wait. */
#include "../native.h"
#include "../socket.h"
#include "backends.h"
#include <errno.h>
#include <libasync/internal/clock.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { BATCH_SIZE = 256 };

enum { TO_READ = EPOLLIN | EPOLLRDHUP | EPOLLPRI, TO_DO_BOTH = TO_READ | EPOLLOUT };

static int control(async_reactor_t *reactor, int operation, async_fd_t fd, uint32_t events,
                   void *data) {
    struct epoll_event event = {.events = events | EPOLLET, .data.ptr = data};
    return epoll_ctl((int)reactor->fd_, operation, (int)fd, &event) ? async__last_error() : 0;
}

static int add(async_reactor_t *reactor, async_fd_t fd, uint32_t events, void *data) {
    return control(reactor, EPOLL_CTL_ADD, fd, events, data);
}

static void epoll_close(async_reactor_t *reactor) {
    if (reactor->interrupt_fd_ >= 0) close((int)reactor->interrupt_fd_);
    close((int)reactor->fd_);
}

static int epoll_open(async_reactor_t *reactor, const async_reactor_options_t *options) {
    (void)options;
    reactor->fd_ = epoll_create1(EPOLL_CLOEXEC);
    if (reactor->fd_ < 0) return async__last_error();
    reactor->interrupt_fd_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int error = reactor->interrupt_fd_ < 0 ? async__last_error()
                                           : add(reactor, reactor->interrupt_fd_, EPOLLIN, NULL);
    if (error) epoll_close(reactor);
    return error;
}

static int epoll_reopen(async_reactor_t *reactor) {
    async_reactor_t own = {0};
    int error = epoll_open(&own, NULL);
    if (error) return error;
    epoll_close(reactor);
    reactor->fd_ = own.fd_;
    reactor->interrupt_fd_ = own.interrupt_fd_;
    return 0;
}

static unsigned events_of(uint32_t flags) {
    unsigned events = 0;
    if (flags & (EPOLLIN | EPOLLRDHUP | EPOLLPRI | EPOLLHUP | EPOLLERR))
        events |= ASYNC__EVENT_READ;
    if (flags & (EPOLLOUT | EPOLLHUP | EPOLLERR)) events |= ASYNC__EVENT_WRITE;
    if (flags & (EPOLLRDHUP | EPOLLPRI | EPOLLHUP | EPOLLERR)) events |= ASYNC__EVENT_EXCEPTION;
    return events;
}

static int epoll_dispatch(async_reactor_t *reactor, int64_t timeout_ns) {
    struct epoll_event batch[BATCH_SIZE];
    int count = epoll_wait((int)reactor->fd_, batch, BATCH_SIZE, async__timeout_ms(timeout_ns));
    if (count == 0) return ASYNC__WAIT_EMPTY;
    if (count < 0) return errno == EINTR ? 0 : async__last_error();
    for (const struct epoll_event *event = batch; event < batch + count; event++) {
        async__socket_t *socket = event->data.ptr;
        if (!socket) continue;
        if (ASYNC__LIKELY(event->events == EPOLLIN))
            socket_signal_read(socket);
        else
            async__socket_signal(socket, events_of(event->events));
    }
    return 0;
}

/* Every write is an edge, so the counter is never read. */
static void epoll_interrupt(async_reactor_t *reactor) {
    (void)eventfd_write((int)reactor->interrupt_fd_, 1);
}

/* Only what may be no socket is registered at once. epoll says EPERM to what cannot be waited for,
 * such as a file or /dev/null. That is always ready, as it is to poll(), so it needs no events. */
static int epoll_attach(async_reactor_t *reactor, async__socket_t *socket) {
    if (socket->kind != ASYNC__KIND_PIPE && socket->kind != ASYNC__KIND_WATCH) return 0;
    socket->state.wanted = ASYNC__EVENT_READ | ASYNC__EVENT_WRITE;
    int error = add(reactor, socket->fd, TO_DO_BOTH, socket);
    return error && errno == EPERM ? 0 : error;
}

/* The kernel says which side came first, so the two need no lock: a reader leaves a writer's
 * registration alone, and a writer widens a reader's. */
static int epoll_watch(async__socket_t *socket, unsigned side) {
    bool writes = side == ASYNC__SIDE_WRITE;
    int error = add(socket->reactor, socket->fd, writes ? TO_DO_BOTH : TO_READ, socket);
    if (!error || errno != EEXIST) return error;
    return writes ? control(socket->reactor, EPOLL_CTL_MOD, socket->fd, TO_DO_BOTH, socket) : 0;
}

/* Closing would not do: a duplicate of the descriptor keeps its registration alive. */
static int epoll_detach(async_reactor_t *reactor, async__socket_t *socket) {
    if (socket->state.wanted)
        (void)epoll_ctl((int)reactor->fd_, EPOLL_CTL_DEL, (int)socket->fd, NULL);
    return 0;
}

const async__backend_t async__epoll_backend = {
    .name = "epoll",
    .network = &async__native_network,
    .open = epoll_open,
    .close = epoll_close,
    .reopen = epoll_reopen,
    .wait = epoll_dispatch,
    .interrupt = epoll_interrupt,
    .attach = epoll_attach,
    .detach = epoll_detach,
    .perform = async__native_perform,
    .watch = epoll_watch,
};
