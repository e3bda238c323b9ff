/* SPDX-License-Identifier: MIT */
/* kqueue on macOS and the BSDs, edge-triggered: a socket's filters are added once and never
 * modified. The reactor's `capacity_` holds the id of the process that owns the queue. */
#include "../native.h"
#include "backends.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

#include <sys/event.h> /* after sys/types.h */

enum { BATCH_SIZE = 256, INTERRUPT_IDENT = 0, FILTER_COUNT = 2 };

/* Some systems refuse a longer one. Whoever parks waits again for the rest. */
#define LONGEST_WAIT_NS ASYNC_SECONDS(24 * 60 * 60)

static int change_interrupt(async_reactor_t *reactor, unsigned short flags, unsigned notes) {
    struct kevent change;
    EV_SET(&change, INTERRUPT_IDENT, EVFILT_USER, flags, notes, 0, NULL);
    return kevent((int)reactor->fd_, &change, 1, NULL, 0, NULL) < 0 ? async__last_error() : 0;
}

/* A forked child has no share of the queue, and may have given its number to something else. */
static void kqueue_close(async_reactor_t *reactor) {
    if (reactor->capacity_ == (size_t)getpid()) close((int)reactor->fd_);
}

static int kqueue_open(async_reactor_t *reactor, const async_reactor_options_t *options) {
    (void)options;
    reactor->capacity_ = (size_t)getpid();
    reactor->fd_ = kqueue();
    if (reactor->fd_ < 0) return async__last_error();
    int error = fcntl((int)reactor->fd_, F_SETFD, FD_CLOEXEC)
                    ? async__last_error()
                    : change_interrupt(reactor, EV_ADD | EV_CLEAR, 0);
    if (error) kqueue_close(reactor);
    return error;
}

/* EV_EOF may come with bytes still buffered, so it only prompts an attempt. It prompts both sides,
 * since a pipe has a filter for just one. */
static unsigned events_of(const struct kevent *event) {
    if (event->flags & (EV_EOF | EV_ERROR))
        return ASYNC__EVENT_READ | ASYNC__EVENT_WRITE | ASYNC__EVENT_EXCEPTION;
    return event->filter == EVFILT_READ ? ASYNC__EVENT_READ : ASYNC__EVENT_WRITE;
}

static int kqueue_dispatch(async_reactor_t *reactor, int64_t timeout_ns) {
    struct kevent batch[BATCH_SIZE];
    int64_t wait_ns = timeout_ns < LONGEST_WAIT_NS ? timeout_ns : LONGEST_WAIT_NS;
    if (wait_ns < 0) wait_ns = 0;
    struct timespec timeout = {.tv_sec = (time_t)(wait_ns / ASYNC_SECONDS(1)),
                               .tv_nsec = (long)(wait_ns % ASYNC_SECONDS(1))};
    int count = kevent((int)reactor->fd_, NULL, 0, batch, BATCH_SIZE,
                       timeout_ns == ASYNC_FOREVER ? NULL : &timeout);
    if (count < 0) return errno == EINTR ? 0 : async__last_error();
    for (int i = 0; i < count; i++)
        if (batch[i].udata) async__socket_signal(batch[i].udata, events_of(&batch[i]));
    return 0;
}

static void kqueue_interrupt(async_reactor_t *reactor) {
    (void)change_interrupt(reactor, 0, NOTE_TRIGGER);
}

/* Applies `action` to the filters that the access mode allows, and returns the first error.
 * EV_RECEIPT has each change answered by itself, and keeps the call from taking events.
 *
 * The BSDs say EPIPE to a write filter on a pipe whose reader has gone. No write to that will ever
 * block, so it needs no filter. */
static int change_filters(async_reactor_t *reactor, async__socket_t *socket, int mode,
                          unsigned short action) {
    struct kevent changes[FILTER_COUNT], receipts[FILTER_COUNT];
    unsigned short flags = action | EV_RECEIPT;
    uintptr_t ident = (uintptr_t)socket->fd;
    unsigned short count = 0;
    if (mode != O_WRONLY) EV_SET(&changes[count++], ident, EVFILT_READ, flags, 0, 0, socket);
    if (mode != O_RDONLY) EV_SET(&changes[count++], ident, EVFILT_WRITE, flags, 0, 0, socket);
    int answered = kevent((int)reactor->fd_, changes, count, receipts, count, NULL);
    if (answered < 0) return async__last_error();
    for (int i = 0; i < answered; i++)
        if (receipts[i].data != EPIPE && receipts[i].data != 0)
            return async__error_from_system((int)receipts[i].data);
    return 0;
}

/* Closing would do, but a socket that has connected moves on while open. A filter that was never
 * added answers ENOENT, which is as good. */
static int kqueue_detach(async_reactor_t *reactor, async__socket_t *socket) {
    (void)change_filters(reactor, socket, O_RDWR, EV_DELETE);
    return 0;
}

static int kqueue_attach(async_reactor_t *reactor, async__socket_t *socket) {
    bool maybe_one_way = socket->kind == ASYNC__KIND_PIPE || socket->kind == ASYNC__KIND_WATCH;
    int status = maybe_one_way ? fcntl((int)socket->fd, F_GETFL) : O_RDWR;
    if (status < 0) return async__last_error();

    /* After a failed attach the socket may be freed at once, with no wait for the batch in
     * progress. So the filters stay silent until both are known to be there. */
    int error = change_filters(reactor, socket, status & O_ACCMODE, EV_ADD | EV_CLEAR | EV_DISABLE);
    if (error)
        (void)kqueue_detach(reactor, socket);
    else
        (void)change_filters(reactor, socket, status & O_ACCMODE, EV_ENABLE | EV_CLEAR);
    return error;
}

/* A read also stops short at urgent data, of which the BSDs' read filter gives no sign. */
static int kqueue_perform(async__socket_t *socket, async__request_t *request) {
    int error = async__native_perform(socket, request);
    request->drained = false;
    return error;
}

const async__backend_t async__kqueue_backend = {
    .name = "kqueue",
    .network = &async__native_network,
    .open = kqueue_open,
    .close = kqueue_close,
    .wait = kqueue_dispatch,
    .interrupt = kqueue_interrupt,
    .attach = kqueue_attach,
    .detach = kqueue_detach,
    .perform = kqueue_perform,
};
