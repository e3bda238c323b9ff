/* SPDX-License-Identifier: MIT */
/* poll, or WSAPoll on Windows. It is level-triggered, so a socket is in the set only for the
 * directions in which an operation would have blocked, until their next event.
 *
 * The set is rebuilt for each wait, so only the waiting thread touches it. The back end's lock
 * guards the list of sockets, each one's `wanted`, and `blocked_`: that a wait is using an older
 * set.
 *
 * poll cannot be told to ignore a queue of errors, such as IP_RECVERR's, and only the socket's user
 * may empty it. So a socket that reports an error and nothing else rests outside the set for a
 * while, from its `stamp`, unless an operation then fails with that error.
 *
 * A hang-up is wanted as ASYNC__EVENT_EXCEPTION where poll can wait for just that. Elsewhere it is
 * wanted as a read. Unread bytes would end such a wait at once, so with those the read side pauses
 * first, from the time in its job's `offset`.
 */
#include "../native.h"
#include "backends.h"
#include <libasync/host.h>
#include <libasync/internal/assert.h>
#include <libasync/internal/clock.h>
#include <libasync/internal/list.h>
#include <libasync/internal/port.h>

_Static_assert(sizeof(platform_pollfd_t) + sizeof(void *) <= sizeof(async_reactor_slot_t),
               "a slot holds both");

enum { REST_MS = 10, PAUSE_MS = 50 };

/* Milliseconds, which wrap and are never 0. */
static uint16_t stamp_now(void) { return (uint16_t)(async_host_now() / ASYNC_MS(1)) | 1U; }

/* Whether a break of `length_ms` from `*stamp` is still on. If so, it shortens the timeout. */
static bool is_on_break(uint16_t *stamp, int length_ms, int64_t *timeout_ns) {
    if (*stamp && (uint16_t)(stamp_now() - *stamp) >= length_ms) *stamp = 0;
    if (*stamp && *timeout_ns > ASYNC_MS(length_ms)) *timeout_ns = ASYNC_MS(length_ms);
    return *stamp != 0;
}

static uint16_t *pause_of(async__socket_t *socket) {
    return &socket->state.jobs[ASYNC__SIDE_READ].offset;
}

static int poll_open(async_reactor_t *reactor, const async_reactor_options_t *options) {
    if (options->poll_slots && options->poll_slot_count == 0) return ASYNC_EINVAL;
    reactor->memory_ = options->poll_slots;
    reactor->capacity_ = options->poll_slots ? options->poll_slot_count : ASYNC_DEFAULT_POLL_SLOTS;
    async_fd_t wakeup[2];
    int error = async__wakeup_open(wakeup);
    if (error) return error;
    reactor->interrupt_reader_fd_ = wakeup[0];
    reactor->interrupt_fd_ = wakeup[1];
    return 0;
}

static void poll_close(async_reactor_t *reactor) {
    async__wakeup_close((async_fd_t[]){reactor->interrupt_reader_fd_, reactor->interrupt_fd_});
}

static int poll_reopen(async_reactor_t *reactor) {
    async_fd_t wakeup[2];
    int error = async__wakeup_open(wakeup);
    if (error) return error;
    poll_close(reactor);
    reactor->interrupt_reader_fd_ = wakeup[0];
    reactor->interrupt_fd_ = wakeup[1];
    return 0;
}

static void poll_interrupt(async_reactor_t *reactor) { async__wakeup_send(reactor->interrupt_fd_); }

/* WSAPoll rejects every flag but POLLIN and POLLOUT. Entry 0 is the wake-up pipe. Returns the
 * length of the set, and shortens the timeout if it leaves a socket out. */
static size_t build_set(async_reactor_t *reactor, platform_pollfd_t *set, async__socket_t **sockets,
                        int64_t *timeout_ns) {
    size_t count = 1;
    set[0] =
        (platform_pollfd_t){.fd = (platform_fd_t)reactor->interrupt_reader_fd_, .events = POLLIN};
    for (async__link_t *link = reactor->sockets_.first; link; link = link->next) {
        async__socket_t *socket = ASYNC_CONTAINER_OF(link, async__socket_t, state.link);
        ASYNC__ASSERT(socket->state.wanted && count < reactor->capacity_);
        if (is_on_break(&socket->state.stamp, REST_MS, timeout_ns)) continue;
        bool paused = is_on_break(pause_of(socket), PAUSE_MS, timeout_ns);
        int events = (socket->state.wanted & ASYNC__EVENT_READ && !paused ? POLLIN : 0) |
                     (socket->state.wanted & ASYNC__EVENT_EXCEPTION ? PLATFORM_POLLRDHUP : 0) |
                     (socket->state.wanted & ASYNC__EVENT_WRITE ? POLLOUT : 0);
        set[count] = (platform_pollfd_t){.fd = (platform_fd_t)socket->fd, .events = (short)events};
        sockets[count++] = socket;
    }
    return count;
}

/* A socket is on the list while it wants something. Returns which of `events` it did want. */
static unsigned stop_wanting(async_reactor_t *reactor, async__socket_t *socket, unsigned events) {
    events &= socket->state.wanted;
    socket->state.wanted &= (uint8_t)~events;
    if (events && !socket->state.wanted)
        async__list_remove(&reactor->sockets_, &socket->state.link);
    return events;
}

static void deliver(async_reactor_t *reactor, async__socket_t *socket, int flags) {
    int failed = POLLHUP | POLLERR | POLLNVAL;
    unsigned events = (flags & (POLLIN | failed) ? ASYNC__EVENT_READ : 0U) |
                      (flags & (PLATFORM_POLLRDHUP | failed) ? ASYNC__EVENT_EXCEPTION : 0U) |
                      (flags & (POLLOUT | failed) ? ASYNC__EVENT_WRITE : 0U);
    async__lock(&reactor->backend_lock_);
    if (flags == POLLERR) socket->state.stamp = stamp_now();
    events = stop_wanting(reactor, socket, events);
    async__unlock(&reactor->backend_lock_);
    if (events & ASYNC__EVENT_EXCEPTION) events |= ASYNC__EVENT_READ;
    if (events) async__socket_signal(socket, events);
}

static int wait_with(async_reactor_t *reactor, int64_t timeout_ns, platform_pollfd_t *set,
                     async__socket_t **sockets) {
    async__lock(&reactor->backend_lock_);
    size_t count = build_set(reactor, set, sockets, &timeout_ns);
    reactor->blocked_ = timeout_ns > 0;
    async__unlock(&reactor->backend_lock_);

    int ready = async__platform_poll(set, count, async__timeout_ms(timeout_ns));

    async__lock(&reactor->backend_lock_);
    reactor->blocked_ = false;
    async__unlock(&reactor->backend_lock_);
    if (ready <= 0) return ready < 0 ? ready : ASYNC__WAIT_EMPTY;
    if (set[0].revents) async__wakeup_clear(reactor->interrupt_reader_fd_);
    for (size_t i = 1; i < count; i++)
        if (set[i].revents) deliver(reactor, sockets[i], set[i].revents);
    return 0;
}

ASYNC__NOINLINE static int wait_on_stack(async_reactor_t *reactor, int64_t timeout_ns) {
    platform_pollfd_t set[ASYNC_DEFAULT_POLL_SLOTS];
    async__socket_t *sockets[ASYNC_DEFAULT_POLL_SLOTS];
    return wait_with(reactor, timeout_ns, set, sockets);
}

static int poll_wait(async_reactor_t *reactor, int64_t timeout_ns) {
    async__socket_t **sockets = reactor->memory_;
    if (!sockets) return wait_on_stack(reactor, timeout_ns);
    return wait_with(reactor, timeout_ns,
                     (platform_pollfd_t *)(void *)(sockets + reactor->capacity_), sockets);
}

static int poll_attach(async_reactor_t *reactor, async__socket_t *socket) {
    (void)socket;
    async__lock(&reactor->backend_lock_);
    bool room = reactor->length_ + 1 < reactor->capacity_;
    reactor->length_ += room;
    async__unlock(&reactor->backend_lock_);
    return room ? 0 : ASYNC_EFULL;
}

static int poll_detach(async_reactor_t *reactor, async__socket_t *socket) {
    async__lock(&reactor->backend_lock_);
    stop_wanting(reactor, socket, ASYNC__EVENT_READ | ASYNC__EVENT_WRITE | ASYNC__EVENT_EXCEPTION);
    reactor->length_--;
    async__unlock(&reactor->backend_lock_);
    return 0;
}

static int poll_perform(async__socket_t *socket, async__request_t *request) {
    async_reactor_t *reactor = socket->reactor;
    int error = async__native_perform(socket, request);
    request->drained = false; /* no edge would follow */
    if (!error) return 0;
    async__lock(&reactor->backend_lock_);
    if (error != ASYNC_EAGAIN) {
        socket->state.stamp = 0;
        async__unlock(&reactor->backend_lock_);
        return error;
    }
    if (!socket->state.wanted) async__list_push(&reactor->sockets_, &socket->state.link);
    unsigned side = async__request_side(request);
    if (PLATFORM_AWAITS_HANGUP && request->operation == ASYNC__OP_HANGUP) {
        socket->state.wanted |= ASYNC__EVENT_EXCEPTION;
    } else {
        socket->state.wanted |= (uint8_t)(1U << side);
        if (side == ASYNC__SIDE_READ) *pause_of(socket) = request->unread ? stamp_now() : 0;
    }
    bool stale = reactor->blocked_;
    reactor->blocked_ = false;
    async__unlock(&reactor->backend_lock_);
    if (stale) poll_interrupt(reactor);
    return ASYNC_EAGAIN;
}

const async__backend_t async__poll_backend = {
    .name = "poll",
    .network = &async__native_network,
    .open = poll_open,
    .close = poll_close,
    .reopen = poll_reopen,
    .wait = poll_wait,
    .interrupt = poll_interrupt,
    .attach = poll_attach,
    .detach = poll_detach,
    .perform = poll_perform,
};
