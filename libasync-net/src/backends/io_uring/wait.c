/* SPDX-License-Identifier: MIT */
/* The waiting thread's half: submitting the listed jobs, and reaping completions. */
#include "../../socket.h"
#include "inbox.h"
#include <limits.h>

int async__uring_submit_nothing(ring_t *ring) {
    struct io_uring_sqe *entry = io_uring_get_sqe(&ring->queues);
    if (entry) {
        io_uring_prep_nop(entry);
        io_uring_sqe_set_data64(entry, TAG_NOTHING);
    }
    return io_uring_submit(&ring->queues);
}

static void prepare_job(struct io_uring_sqe *entry, const async__socket_t *socket, unsigned side) {
    int fd = (int)socket->fd;
    switch (socket->state.jobs[side].kind) {
    case JOB_RECEIVE: prepare_receive(entry, fd, (unsigned)socket->state.jobs[side].result); break;
    case JOB_RECEIVE_MANY: prepare_receive(entry, fd, 0); break;
    case JOB_SEND: {
        async_slice_t bytes = socket->state.write->first;
        io_uring_prep_send(entry, fd, bytes.data, bytes.size < INT_MAX ? bytes.size : INT_MAX,
                           MSG_NOSIGNAL);
        break;
    }
    case JOB_POLL_HANGUP: io_uring_prep_poll_multishot(entry, fd, POLLRDHUP); break;
    case JOB_POLL_EDGES: io_uring_prep_poll_multishot(entry, fd, poll_events(side)); break;
    default: io_uring_prep_poll_add(entry, fd, poll_events(side));
    }
}

/* Under the lock. Returns false if the ring is full. */
static bool prepare(ring_t *ring, async__socket_t *socket, unsigned side) {
    async__job_t *job = &socket->state.jobs[side];
    uint64_t tag = (uintptr_t)socket | side;
    /* One cancel at a time: the completion of the earlier one lists the job again. */
    if (job->phase == JOB_QUEUED || !job->cancelling) {
        struct io_uring_sqe *entry = io_uring_get_sqe(&ring->queues);
        if (!entry) return false;
        if (job->phase == JOB_QUEUED) {
            prepare_job(entry, socket, side);
            job->phase = JOB_SUBMITTED;
        } else {
            io_uring_prep_cancel64(entry, tag, 0);
            job->cancelling = true;
            tag |= TAG_CANCEL;
        }
        io_uring_sqe_set_data64(entry, tag);
        ring->in_flight++;
    }
    unlist_job(socket, side);
    return true;
}

static bool arm_interrupt(async_reactor_t *reactor) {
    ring_t *ring = ring_of(reactor);
    struct io_uring_sqe *entry = io_uring_get_sqe(&ring->queues);
    if (!entry) return false;
    if (ring->one_thread)
        io_uring_prep_poll_add(entry, (int)reactor->fd_, POLLIN);
    else
        io_uring_prep_poll_multishot(entry, (int)reactor->interrupt_fd_, POLLIN);
    io_uring_sqe_set_data64(entry, TAG_INTERRUPT);
    ring->interrupt_armed = true;
    return true;
}

bool async__uring_fill(async_reactor_t *reactor) {
    ring_t *ring = ring_of(reactor);
    async__lock(&reactor->backend_lock_);
    async__store(&ring->started, 1, RELAXED);
    bool room = ring->interrupt_armed || arm_interrupt(reactor);
    while (room && reactor->sockets_.first) {
        async__socket_t *socket =
            ASYNC_CONTAINER_OF(reactor->sockets_.first, async__socket_t, state.link);
        bool reading = socket->state.jobs[ASYNC__SIDE_READ].listed;
        room = prepare(ring, socket, reading ? ASYNC__SIDE_READ : ASYNC__SIDE_WRITE);
    }
    reactor->blocked_ = room;
    async__unlock(&reactor->backend_lock_);
    return room;
}

/* Returns what liburing does. Entries that the kernel did not take stay in the ring. */
static int submit(async_reactor_t *reactor, int64_t timeout_ns) {
    struct io_uring *queues = &ring_of(reactor)->queues;
    while (!async__uring_fill(reactor)) {
        int result = io_uring_submit(queues);
        if (result <= 0) return result;
    }
    if (timeout_ns <= 0) return io_uring_submit(queues);
    /* Given no limit, the call below would wait again after a signal. ThreadSanitizer holds a
     * handler back until the thread is out of liburing, so the signal would wake nobody. */
    if (timeout_ns == INT64_MAX)
        return io_uring_submit_and_wait(queues, io_uring_cq_ready(queues) ? 0 : 1);
    struct __kernel_timespec limit = {timeout_ns / 1000000000, timeout_ns % 1000000000};
    struct io_uring_cqe *first;
    return io_uring_submit_and_wait_timeout(queues, &first, 1, &limit, NULL);
}

/* These two are called under the lock, and return the events to signal. */

static unsigned complete_job(ring_t *ring, async__socket_t *socket, unsigned side,
                             const struct io_uring_cqe *completion) {
    async__job_t *job = &socket->state.jobs[side];
    ASYNC__ASSERT(job->phase == JOB_SUBMITTED);
    uint16_t buffer = (uint16_t)(completion->flags >> IORING_CQE_BUFFER_SHIFT);
    bool received = is_receive(job) && completion->res > 0;
    if (received)
        inbox_add(ring, job, buffer, (uint16_t)completion->res, completion->res == job->result);
    else if (completion->flags & IORING_CQE_F_BUFFER)
        provide_buffer(ring, buffer);
    if (completion->flags & IORING_CQE_F_MORE) {
        if (is_poll(job) && (unsigned)completion->res & poll_events(side))
            request_cancel(socket, side);
        return 1U << side;
    }
    job->unwanted = false;
    unlist_job(socket, side);
    if (job->kind == JOB_POLL_HANGUP) {
        end_hangup_job(job);
        return 1U << side;
    }
    if (completion->res == -ENOBUFS) use_another_buffer(ring);
    job->phase = received ? JOB_IDLE : JOB_DONE;
    job->result = completion->res;
    return 1U << side;
}

/* A cancel can miss a request that is being retried, which then goes back to waiting. */
static unsigned complete_cancel(async__socket_t *socket, unsigned side) {
    ASYNC__ASSERT(socket->state.jobs[side].cancelling);
    socket->state.jobs[side].cancelling = false;
    if (socket->state.jobs[side].unwanted) list_job(socket, side);
    return 0;
}

static void complete(async_reactor_t *reactor, const struct io_uring_cqe *completion) {
    uintptr_t tag = (uintptr_t)completion->user_data;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands it back as a number */
    async__socket_t *socket = (async__socket_t *)(tag & ~(uintptr_t)TAG_BITS);
    unsigned side = tag & TAG_SIDE;
    ring_t *ring = ring_of(reactor);
    if (!(completion->flags & IORING_CQE_F_MORE)) ring->in_flight--;
    async__lock(&reactor->backend_lock_);
    unsigned events = tag & TAG_CANCEL ? complete_cancel(socket, side)
                                       : complete_job(ring, socket, side, completion);
    if (socket->state.detaching) events |= ASYNC__EVENT_RELEASE;
    async__unlock(&reactor->backend_lock_);
    if (events == ASYNC__EVENT_READ)
        socket_signal_read(socket);
    else if (events)
        async__socket_signal(socket, events);
}

harvest_t async__uring_reap(async_reactor_t *reactor) {
    ring_t *ring = ring_of(reactor);
    const struct io_uring_cq *queue = &ring->queues.cq;
    harvest_t harvest = {.count = io_uring_cq_ready(&ring->queues)};
    for (unsigned i = 0; i < harvest.count; i++) {
        const struct io_uring_cqe *completion =
            &queue->cqes[(*queue->khead + i) & queue->ring_mask];
        if (completion->user_data == TAG_INTERRUPT) {
            ring->interrupt_armed = completion->flags & IORING_CQE_F_MORE;
            harvest.interrupted = true;
        } else if (completion->user_data != TAG_NOTHING) {
            complete(reactor, completion);
            harvest.any_socket = true;
            harvest.receives += completion->flags & IORING_CQE_F_BUFFER ? 1 : 0;
        }
    }
    return harvest;
}

/* The reactor's descriptor must be readable while anything is left to submit. An interruption for
 * that costs a system call, and the tasks just woken are about to queue more. So the last
 * completion lingers in the queue until the next wait, which has the same effect for nothing. */
static void consume(async_reactor_t *reactor, unsigned count, bool any_socket) {
    ring_t *ring = ring_of(reactor);
    async__lock(&reactor->backend_lock_);
    bool unfinished =
        reactor->sockets_.first || !ring->interrupt_armed || io_uring_sq_ready(&ring->queues) > 0;
    count_wait(ring);
    ring->lingering = count > 0 && (any_socket || unfinished);
    reactor->blocked_ = !ring->lingering && !unfinished;
    async__unlock(&reactor->backend_lock_);
    io_uring_cq_advance(&ring->queues, count - ring->lingering);
    if (ring->lingering)
        async__store(&reactor->interrupted_, 1, RELEASE); /* even if the last socket closes */
    else if (unfinished)
        async_park_unpark(&reactor->park);
}

int async__uring_wait(async_reactor_t *reactor, int64_t timeout_ns) {
    ring_t *ring = ring_of(reactor);
    if (ring->lingering) io_uring_cq_advance(&ring->queues, 1);
    int result = submit(reactor, timeout_ns);
    harvest_t harvest = async__uring_reap(reactor);
    consume(reactor, harvest.count, harvest.any_socket);
    return lasting_error(result);
}
