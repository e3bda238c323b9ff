/* SPDX-License-Identifier: MIT */
/* Linux's io_uring. Each direction of a socket has one job, which outlives the futures that ask:
 *
 *     IDLE --perform--> QUEUED --wait--> SUBMITTED --wait--> DONE --perform--> IDLE
 *
 * Only the thread in `wait` touches the two queues. Any other puts the socket on the reactor's
 * `sockets_`, so a full ring holds nothing up and a cancel needs no room. The back end's lock
 * guards that list, each socket's state, the ring of free buffers, and `blocked_`: that no wait
 * will look at the list unless it is interrupted. A job that is IDLE or DONE is its side's owner's.
 *
 * A request has no result before the next wait, and its future may be dropped sooner. So a read
 * begins with a plain call, unless the socket's `stamp` says that it was emptied since the latest
 * wait, when a readiness back end would not try either. A send that is dropped while QUEUED is made
 * then. An accept only ever polls: a client that the kernel has accepted cannot be put back.
 *
 * A hang-up borrows the read side's job, even one that is DONE with bytes that nobody has read. The
 * job is then `holding` them: reads may take them meanwhile, and what is left makes it DONE again.
 */
#ifndef LIBASYNC_IO_URING_RING_H
#define LIBASYNC_IO_URING_RING_H

#include "../../native.h"
#include <libasync/internal/assert.h>
#include <libasync/internal/list.h>
#include <libasync/internal/port.h>
#include <liburing.h>
#include <poll.h>

enum { BUFFER_SIZE = 16384, BUFFER_GROUP = 0 };

enum { JOB_IDLE, JOB_QUEUED, JOB_SUBMITTED, JOB_DONE };

enum {
    JOB_POLL,
    JOB_POLL_HANGUP, /* for edges too, and called back as soon as its future has ended */
    JOB_POLL_EDGES,  /* on a socket where a plain poll ends at once, for nothing */
    JOB_RECEIVE,
    JOB_SEND
};

/* How the next operation goes about it. */
enum {
    ROUTE_RING,       /* a request */
    ROUTE_CALL_FIRST, /* a plain system call is likely to succeed; if not, a request */
    ROUTE_IMPATIENT, /* the same, until a request is waited for: the last was dropped unsubmitted */
    ROUTE_READINESS  /* a plain system call, or else a poll */
};

/* At the reactor's `memory_`. It ends the one mapping, which the buffers begin. */
typedef struct ring {
    struct io_uring queues;
    char *buffers;
    struct io_uring_buf_ring *free_buffers;
    unsigned buffer_count;
    size_t mapped_size;
    uint32_t started; /* atomic, and set under the lock: a wait has begun, and owns the queues */
    uint16_t waits;   /* under the lock: counts them, and skips 0 */
    bool interrupt_armed; /* a poll of `interrupt_fd_` is submitted */
    bool lingering;       /* the first completion in the queue has been dealt with */
} ring_t;

static inline ring_t *ring_of(const async_reactor_t *reactor) { return reactor->memory_; }

static inline unsigned poll_events(unsigned side) {
    return side == ASYNC__SIDE_READ ? POLLIN : POLLOUT;
}

static inline char *buffer_at(const ring_t *ring, uint16_t buffer) {
    return ring->buffers + (size_t)buffer * BUFFER_SIZE;
}

/* Under the lock. */
static inline void provide_buffer(ring_t *ring, uint16_t buffer) {
    io_uring_buf_ring_add(ring->free_buffers, buffer_at(ring, buffer), BUFFER_SIZE, buffer,
                          (int)ring->buffer_count - 1, 0);
    io_uring_buf_ring_advance(ring->free_buffers, 1);
}

/* Under the lock: has the next wait look at one side's job. */
static inline void list_job(async__socket_t *socket, unsigned side) {
    if (!socket->state.wanted) async__list_push(&socket->reactor->sockets_, &socket->state.link);
    socket->state.wanted |= (uint8_t)(1U << side);
}

static inline void unlist_job(async__socket_t *socket, unsigned side) {
    if (socket->state.wanted == 1U << side)
        async__list_remove(&socket->reactor->sockets_, &socket->state.link);
    socket->state.wanted &= (uint8_t) ~(1U << side);
}

/* Under the lock: has the next wait cancel a submitted job. */
static inline void request_cancel(async__socket_t *socket, unsigned side) {
    if (!socket->state.jobs[side].unwanted) list_job(socket, side);
    socket->state.jobs[side].unwanted = true;
}

/* Under the lock: gives back a job that a hang-up had borrowed. */
static inline void end_hangup_job(async__job_t *job) {
    job->kind = JOB_RECEIVE;
    job->phase = job->holding ? JOB_DONE : JOB_IDLE;
    job->holding = false;
}

/* Submits a request that does nothing but complete. Returns what liburing does. */
int async__uring_submit_nothing(ring_t *ring);

int async__uring_wait(async_reactor_t *reactor, int64_t timeout_ns);
int async__uring_detach(async_reactor_t *reactor, async__socket_t *socket);
int async__uring_perform(async__socket_t *socket, async__request_t *request);
int async__uring_cancel(async__socket_t *socket, async__request_t *request);

#endif
