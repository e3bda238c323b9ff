/* SPDX-License-Identifier: MIT */
/* kqueue on macOS and the BSDs, edge-triggered: a socket's filters are added once and never
 * modified. The reactor's `capacity_` holds the id of the process that owns the queue.
 *
 * A socket's `wanted` is the set of its filters, which is fixed once it is attached. A side's job
 * has a `result` while the filters have yet to be enabled; only the side's owner touches it.
 * The read side's `phase`, which is atomic, says that its filter has reported the peer's end. */
#include "../native.h"
#include "../platform/posix_fifo.h"
#include "backends.h"
#include <errno.h>
#include <fcntl.h>
#include <libasync/internal/port.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

#include <sys/event.h> /* after sys/types.h */

enum { BATCH_SIZE = 256, INTERRUPT_IDENT = 0 };

enum { READ_FILTER = 1, WRITE_FILTER = 2, TIMER_FILTER = 4 };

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
 * since a pipe may have a filter for just one. The timer stands in for an EV_EOF. */
static unsigned events_of(const struct kevent *event) {
    if ((event->flags & (EV_EOF | EV_ERROR)) || event->filter == EVFILT_TIMER)
        return ASYNC__EVENT_READ | ASYNC__EVENT_WRITE | ASYNC__EVENT_EXCEPTION;
    return event->filter == EVFILT_READ ? ASYNC__EVENT_READ : ASYNC__EVENT_WRITE;
}

/* poll cannot see a half-close behind unread bytes on every system, so the filter's word is kept.
 * A FIFO's would not hold once it has a new writer. */
static void deliver(const struct kevent *event) {
    async__socket_t *socket = event->udata;
    if ((event->flags & EV_EOF) && event->filter == EVFILT_READ &&
        !(socket->kind == ASYNC__KIND_PIPE && socket->pipe.type == PIPE_FIFO))
        async__store(&socket->state.jobs[ASYNC__SIDE_READ].phase, 1, RELAXED);
    async__socket_signal(socket, events_of(event));
}

static int kqueue_dispatch(async_reactor_t *reactor, int64_t timeout_ns) {
    struct kevent batch[BATCH_SIZE];
    int64_t wait_ns = timeout_ns < LONGEST_WAIT_NS ? timeout_ns : LONGEST_WAIT_NS;
    if (wait_ns < 0) wait_ns = 0;
    struct timespec timeout = {.tv_sec = (time_t)(wait_ns / ASYNC_SECONDS(1)),
                               .tv_nsec = (long)(wait_ns % ASYNC_SECONDS(1))};
    int count = kevent((int)reactor->fd_, NULL, 0, batch, BATCH_SIZE,
                       timeout_ns == ASYNC_FOREVER ? NULL : &timeout);
    if (count == 0) return ASYNC__WAIT_EMPTY;
    if (count < 0) return errno == EINTR ? 0 : async__last_error();
    for (int i = 0; i < count; i++)
        if (batch[i].udata) deliver(&batch[i]);
    return 0;
}

static void kqueue_interrupt(async_reactor_t *reactor) {
    (void)change_interrupt(reactor, 0, NOTE_TRIGGER);
}

/* Applies `action` to each of `filters`, and returns the system's number for the first error.
 * EV_RECEIPT has each change answered by itself, and keeps the call from taking events. */
static int change_filters(async__socket_t *socket, unsigned filters, unsigned short action) {
    struct kevent changes[3], receipts[3];
    unsigned short flags = action | EV_RECEIPT;
    uintptr_t ident = (uintptr_t)socket->fd;
    unsigned short count = 0;
    if (filters & READ_FILTER) EV_SET(&changes[count++], ident, EVFILT_READ, flags, 0, 0, socket);
    if (filters & WRITE_FILTER) EV_SET(&changes[count++], ident, EVFILT_WRITE, flags, 0, 0, socket);
    if (filters & TIMER_FILTER)
        EV_SET(&changes[count++], ident, EVFILT_TIMER, flags, 0, FIFO_CHECK_MS, socket);
    if (count == 0) return 0;
    int answered = kevent((int)socket->reactor->fd_, changes, count, receipts, count, NULL);
    if (answered < 0) return errno;
    for (int i = 0; i < answered; i++)
        if (receipts[i].data != 0) return (int)receipts[i].data;
    return 0;
}

/* After a failed attach the socket may be freed at once, with no wait for the batch in progress. So
 * the filters stay silent until all are known to be there. */
static int add_filters(async__socket_t *socket, unsigned filters) {
    int number = change_filters(socket, filters, EV_ADD | EV_CLEAR | EV_DISABLE);
    if (!number) socket->state.wanted |= (uint8_t)filters;
    return number;
}

/* A write filter on a pipe whose reader has gone is EPIPE, or EBADF on NetBSD. No write to that
 * will ever block, so it needs no filter.
 *
 * When the reader goes later, NetBSD tells only a read filter on the write end. A system that
 * refuses such a filter tells the write filter. */
static int add_pipe_writers_filters(async__socket_t *socket) {
    int number = add_filters(socket, WRITE_FILTER);
    if (number) return number == EPIPE || number == EBADF ? 0 : number;
    return add_filters(socket, READ_FILTER) == ENOMEM ? ENOMEM : 0;
}

/* Adds the filters that the access mode allows. A watch may be of another kqueue, which is open
 * both ways but refuses a write filter. */
static int add_descriptors_filters(async__socket_t *socket) {
    struct stat status;
    int flags = fcntl((int)socket->fd, F_GETFL);
    if (flags < 0 || fstat((int)socket->fd, &status)) return errno;
    if (fifo_ends_silently((int)socket->fd)) socket->state.wanted |= TIMER_FILTER;
    int mode = flags & O_ACCMODE;
    int number = mode == O_WRONLY ? 0 : add_filters(socket, READ_FILTER);
    if (number || mode == O_RDONLY) return number;
    number = S_ISFIFO(status.st_mode) ? add_pipe_writers_filters(socket)
                                      : add_filters(socket, WRITE_FILTER);
    return number == EINVAL && mode == O_RDWR && socket->kind == ASYNC__KIND_WATCH ? 0 : number;
}

static int enable_filters(async__socket_t *socket) {
    unsigned filters = socket->state.wanted & (READ_FILTER | WRITE_FILTER);
    return async__error_from_system(change_filters(socket, filters, EV_ENABLE | EV_CLEAR));
}

/* Closing would do, but a socket that has connected moves on while open. A filter that is not there
 * answers ENOENT, which is as good. */
static int kqueue_detach(async_reactor_t *reactor, async__socket_t *socket) {
    (void)reactor;
    (void)change_filters(socket, socket->state.wanted | READ_FILTER | WRITE_FILTER, EV_DELETE);
    return 0;
}

/* An enable that fails may have let one filter report already, so it is too late to fail the
 * attach. Each operation tries it again, and fails for as long as it does. */
static int kqueue_attach(async_reactor_t *reactor, async__socket_t *socket) {
    bool maybe_one_way = socket->kind == ASYNC__KIND_PIPE || socket->kind == ASYNC__KIND_WATCH;
    int number = maybe_one_way ? add_descriptors_filters(socket)
                               : add_filters(socket, READ_FILTER | WRITE_FILTER);
    if (number) {
        (void)kqueue_detach(reactor, socket);
        return async__error_from_system(number);
    }
    async__job_t *jobs = socket->state.jobs;
    jobs[ASYNC__SIDE_READ].result = jobs[ASYNC__SIDE_WRITE].result = enable_filters(socket);
    return 0;
}

static int kqueue_perform(async__socket_t *socket, async__request_t *request) {
    async__job_t *job = &socket->state.jobs[async__request_side(request)];
    if (job->result) job->result = enable_filters(socket);
    if (job->result) return job->result;
    if (request->operation == ASYNC__OP_HANGUP && async__load(&job->phase, RELAXED)) return 0;

    int error = async__native_perform(socket, request);
    /* A read also stops short at urgent data, of which the BSDs' read filter gives no sign. */
    request->drained = false;
    if (error != ASYNC_EAGAIN || !(socket->state.wanted & TIMER_FILTER)) return error;
    int number = change_filters(socket, TIMER_FILTER, EV_ADD | EV_ONESHOT);
    return number ? async__error_from_system(number) : ASYNC_EAGAIN;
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
