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
 * Received bytes wait in the socket's inbox, apart from the job, which is DONE only with what comes
 * after them: the end or an error. So a hang-up can borrow the job while there are bytes unread.
 */
#ifndef LIBASYNC_IO_URING_RING_H
#define LIBASYNC_IO_URING_RING_H

#include "../../native.h"
#include <errno.h>
#include <libasync/internal/assert.h>
#include <libasync/internal/list.h>
#include <libasync/internal/port.h>
#include <liburing.h>
#include <poll.h>
#include <pthread.h>

/* Buffers are a cache line more than their size apart, so that their starts do not evict each
 * other. */
enum { BUFFER_SIZE = 16384, BUFFER_STRIDE = BUFFER_SIZE + 64, BUFFER_GROUP = 0 };

/* The kernel ends a multishot receive once it has taken this much, and no other starts until all of
 * it has been read. That is the backpressure. */
enum { MOST_AHEAD = 2 * BUFFER_SIZE };

/* A request's user data is its socket's address plus these, or else one of the two below. */
enum { TAG_SIDE = 1, TAG_CANCEL = 2, TAG_BITS = 3 };
enum { TAG_INTERRUPT, TAG_NOTHING };

enum { JOB_IDLE, JOB_QUEUED, JOB_SUBMITTED, JOB_DONE };

enum {
    JOB_POLL,
    JOB_POLL_HANGUP, /* for edges too, and called back as soon as its future has ended */
    JOB_POLL_EDGES,  /* on a socket where a plain poll ends at once, for nothing */
    JOB_RECEIVE,
    JOB_RECEIVE_MANY, /* multishot: it stays SUBMITTED from one read to the next */
    JOB_SEND
};

/* A value of a job's `exact` that is never counted down. */
enum { ALWAYS_EXACT = 15 };

/* How the next operation goes about it. */
enum {
    ROUTE_RING,       /* a request */
    ROUTE_CALL_FIRST, /* a plain system call is likely to succeed; if not, a request */
    ROUTE_IMPATIENT, /* the same, until a request is waited for: the last was dropped unsubmitted */
    ROUTE_READINESS  /* a plain system call, or else a poll */
};

/* What is known of a buffer that is in an inbox. */
typedef struct chunk {
    uint16_t next; /* the last one's is the first */
    uint16_t size;
    bool cut_short; /* its latest receive took all that it asked for, so there may be more */
} chunk_t;

/* At the reactor's `memory_`. It ends the one mapping, which the buffers begin. */
typedef struct ring {
    struct io_uring queues;
    char *buffers;
    struct io_uring_buf_ring *free_buffers;
    chunk_t *chunks;
    unsigned buffer_count;
    unsigned buffers_in_use; /* under the lock: the rest have never been provided */
    unsigned in_flight;      /* the waiter's: sockets' requests that have yet to end */
    size_t mapped_size;
    uint32_t started; /* atomic, and set under the lock: a wait has begun, and owns the queues */
    uint16_t waits;   /* under the lock: counts them, and skips 0 */
    bool interrupt_armed; /* a poll of `interrupt_fd_` is submitted */
    bool lingering;       /* the first completion in the queue has been dealt with */
    bool calls_to_send;   /* under the lock: too few sends are expected to be worth a batch */
    /* For one_thread.c, and constant while it is open. */
    bool one_thread, multishot;
    bool named; /* and not chosen by `auto` */
    unsigned enter_flags;
    pthread_t thread;
} ring_t;

static inline ring_t *ring_of(const async_reactor_t *reactor) { return reactor->memory_; }

static inline unsigned poll_events(unsigned side) {
    return side == ASYNC__SIDE_READ ? POLLIN : POLLOUT;
}

static inline char *buffer_at(const ring_t *ring, uint16_t buffer) {
    return ring->buffers + (size_t)buffer * BUFFER_STRIDE;
}

/* Under the lock. */
static inline void provide_buffer(ring_t *ring, uint16_t buffer) {
    io_uring_buf_ring_add(ring->free_buffers, buffer_at(ring, buffer), BUFFER_SIZE, buffer,
                          (int)ring->buffer_count - 1, 0);
    io_uring_buf_ring_advance(ring->free_buffers, 1);
}

/* Under the lock. The kernel takes buffers in rotation, so the fewer it has, the warmer they are.
 */
static inline void use_another_buffer(ring_t *ring) {
    if (ring->buffers_in_use < ring->buffer_count)
        provide_buffer(ring, (uint16_t)ring->buffers_in_use++);
}

/* Under the lock: has the next wait look at one side's job. */
static inline void list_job(async__socket_t *socket, unsigned side) {
    async__job_t *jobs = socket->state.jobs;
    if (!jobs[0].listed && !jobs[1].listed)
        async__list_push(&socket->reactor->sockets_, &socket->state.link);
    jobs[side].listed = true;
}

static inline void unlist_job(async__socket_t *socket, unsigned side) {
    async__job_t *jobs = socket->state.jobs;
    if (!jobs[side].listed) return;
    jobs[side].listed = false;
    if (!jobs[!side].listed) async__list_remove(&socket->reactor->sockets_, &socket->state.link);
}

/* Under the lock: has the next wait cancel a submitted job. */
static inline void request_cancel(async__socket_t *socket, unsigned side) {
    if (!socket->state.jobs[side].unwanted) list_job(socket, side);
    socket->state.jobs[side].unwanted = true;
}

/* Under the lock: gives back a job that a hang-up had borrowed. */
static inline void end_hangup_job(async__job_t *job) {
    job->kind = JOB_RECEIVE;
    job->phase = JOB_IDLE;
}

static inline bool is_poll(const async__job_t *job) { return job->kind <= JOB_POLL_EDGES; }

static inline bool is_receive(const async__job_t *job) {
    return job->kind == JOB_RECEIVE || job->kind == JOB_RECEIVE_MANY;
}

/* `size` is 0 for a multishot receive. The field that holds its limit has another name in
 * liburing's older headers, and this one in all. */
static inline void prepare_receive(struct io_uring_sqe *entry, int fd, unsigned size) {
    io_uring_prep_recv(entry, fd, NULL, size, 0);
    entry->flags |= IOSQE_BUFFER_SELECT;
    entry->buf_group = BUFFER_GROUP;
    if (size > 0) return;
    entry->ioprio |= IORING_RECV_MULTISHOT;
    entry->file_index = MOST_AHEAD;
}

/* Makes a ring with these further flags, and sets the reactor's `memory_`. */
int async__uring_create(async_reactor_t *reactor, const async_reactor_options_t *options,
                        unsigned flags);

/* It only unmaps and closes: a forked child shares the ring itself with its parent. */
void async__uring_destroy(ring_t *ring);

/* Submits a request that does nothing but complete. Returns what liburing does. */
int async__uring_submit_nothing(ring_t *ring);

/* Moves the list into the ring, with a poll that an interruption completes. Returns false if some
 * of it did not fit. */
bool async__uring_fill(async_reactor_t *reactor);

/* What a wait has found. */
typedef struct harvest {
    unsigned count, receives;
    bool any_socket, interrupted;
} harvest_t;

/* Deals with the completions that are there now, without consuming them. */
harvest_t async__uring_reap(async_reactor_t *reactor);

/* Under the lock, at the end of a wait. */
static inline void count_wait(ring_t *ring) {
    if (++ring->waits == 0) ring->waits = 1;
}

/* The error, if any, in what a submission returned. EBUSY and EAGAIN ask for completions to be
 * reaped before another try. */
static inline int lasting_error(int result) {
    bool passing = result == -ETIME || result == -EINTR || result == -EBUSY || result == -EAGAIN;
    return result >= 0 || passing ? 0 : async__error_from_system(-result);
}

int async__uring_wait(async_reactor_t *reactor, int64_t timeout_ns);
int async__uring_detach(async_reactor_t *reactor, async__socket_t *socket);
int async__uring_perform(async__socket_t *socket, async__request_t *request);
int async__uring_cancel(async__socket_t *socket, async__request_t *request);

#endif
