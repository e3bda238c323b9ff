/* SPDX-License-Identifier: MIT */
/* The futures' half: queueing jobs, taking their results and calling them back. */
#include "ring.h"
#include <errno.h>
#include <string.h>

/* Releases the lock, and sees to it that a wait will look at the list. */
static void unlock_and_tell(async_reactor_t *reactor) {
    bool unnoticed = reactor->blocked_ && reactor->sockets_.first;
    if (unnoticed) reactor->blocked_ = false;
    async__unlock(&reactor->backend_lock_);
    if (unnoticed) async_park_unpark(&reactor->park);
}

static uint8_t kind_for(const async__socket_t *socket, const async__request_t *request) {
    if (socket->kind == ASYNC__KIND_PIPE) return JOB_POLL;
    switch (request->operation) {
    case ASYNC__OP_READ: return JOB_RECEIVE;
    case ASYNC__OP_WRITE: return request->write->rest_count == 0 ? JOB_SEND : JOB_POLL;
    default: return JOB_POLL;
    }
}

static bool is_poll(const async__job_t *job) { return job->kind <= JOB_POLL_EDGES; }

/* Whether a job that is DONE has left the operation to a plain system call. The kernel cancels the
 * requests of a thread that has exited, and older ones give them EFAULT. */
static bool came_to_nothing(const async__job_t *job) {
    int error = -job->result;
    if (is_poll(job)) return true;
    return error == ECANCELED || error == EINTR || error == EFAULT || error == EAGAIN ||
           error == ENOBUFS;
}

/* Under the lock: whether the socket has been found empty since the latest wait. */
static bool just_emptied(const async__socket_t *socket) {
    return socket->state.stamp == ring_of(socket->reactor)->waits;
}

/* A poll always reports the peer's half-close and a queue of errors. Once that is all it has to
 * say, polling again in the same way would spin. */
static void queue(async__socket_t *socket, unsigned side, uint8_t kind) {
    async__job_t *job = &socket->state.jobs[side];
    bool in_vain = is_poll(job) && job->result > 0 && !((unsigned)job->result & poll_events(side));
    job->kind = kind == JOB_POLL && in_vain ? JOB_POLL_EDGES : kind;
    ASYNC__ASSERT(job->phase == JOB_IDLE);
    job->phase = JOB_QUEUED;
    list_job(socket, side);
}

/* The take_ functions are entered with the lock held and a job that is DONE or holding, and
 * release it. */

static int take_bytes(async__socket_t *socket, async__job_t *job, async_read_t *read) {
    async_reactor_t *reactor = socket->reactor;
    ASYNC__ASSERT(job->offset < job->result && job->buffer < ring_of(reactor)->buffer_count);
    size_t left = (size_t)job->result - job->offset;
    read->out = left < read->size ? left : read->size;
    async__unlock(&reactor->backend_lock_);
    memcpy(read->buffer, buffer_at(ring_of(reactor), job->buffer) + job->offset, read->out);
    job->offset = (uint16_t)(job->offset + read->out);
    if (read->out < left) return 0;

    async__lock(&reactor->backend_lock_);
    provide_buffer(ring_of(reactor), job->buffer);
    if (!job->holding) job->phase = JOB_IDLE;
    job->holding = false;
    job->route = ROUTE_RING;
    if (job->result == BUFFER_SIZE) socket->state.stamp = 0;
    async__unlock(&reactor->backend_lock_);
    return 0;
}

static int take_result(async__socket_t *socket, async__job_t *job, async__request_t *request) {
    int result = job->result;
    uint8_t kind = job->kind;
    /* The wait that a send took does not count against a socket that was empty when it began. */
    bool emptied = result > 0 && (kind == JOB_RECEIVE || socket->state.stamp);
    socket->state.stamp = emptied ? ring_of(socket->reactor)->waits : 0;
    if (kind == JOB_RECEIVE && result > 0) return take_bytes(socket, job, request->read);
    job->phase = JOB_IDLE;
    job->route = ROUTE_RING;
    async__unlock(&socket->reactor->backend_lock_);

    if (result < 0) return async__error_from_system(-result);
    if (kind == JOB_RECEIVE) request->read->out = 0;
    if (kind == JOB_SEND) request->write->out = (size_t)result;
    return 0;
}

/* Under the lock, which it releases for the plain system call. */
static int call(async__socket_t *socket, async__job_t *job, async__request_t *request) {
    async__unlock(&socket->reactor->backend_lock_);
    int error = async__native_perform(socket, request);
    async__lock(&socket->reactor->backend_lock_);
    request->drained = false; /* no edge would follow */
    if (error == ASYNC_EAGAIN) return error;
    if (job->route != ROUTE_IMPATIENT) job->route = ROUTE_RING;
    if (request->operation == ASYNC__OP_READ) {
        size_t count = error ? 0 : request->read->out;
        bool emptied = count > 0 && count < request->read->size && count < BUFFER_SIZE;
        socket->state.stamp = emptied ? ring_of(socket->reactor)->waits : 0;
    }
    return error;
}

/* Under the lock. A poll that an earlier future left holds no data, so a call may overtake it. */
static bool calls_first(const async__socket_t *socket, const async__job_t *job, uint8_t kind) {
    if (job->phase != JOB_IDLE) return is_poll(job);
    return kind == JOB_POLL || job->route != ROUTE_RING ||
           (kind == JOB_RECEIVE && !just_emptied(socket));
}

/* Under the lock. */
static void unqueue(async__socket_t *socket, unsigned side) {
    async__job_t *job = &socket->state.jobs[side];
    if (job->phase != JOB_QUEUED) return;
    job->phase = JOB_IDLE;
    if (job->kind == JOB_POLL_HANGUP) end_hangup_job(job);
    unlist_job(socket, side);
}

/* A request that an earlier future left ends at a hang-up, or is being called back, so this waits
 * for it before borrowing the job. */
ASYNC__NOINLINE static int perform_hangup(async__socket_t *socket, async__request_t *request) {
    async__job_t *job = &socket->state.jobs[ASYNC__SIDE_READ];
    int error = async__native_perform(socket, request);
    async__lock(&socket->reactor->backend_lock_);
    if (error != ASYNC_EAGAIN) {
        unqueue(socket, ASYNC__SIDE_READ);
        if (job->phase == JOB_SUBMITTED) request_cancel(socket, ASYNC__SIDE_READ);
    } else if (job->phase == JOB_IDLE || job->phase == JOB_DONE) {
        bool received = job->phase == JOB_DONE && !came_to_nothing(job);
        if (received && job->result <= 0) {
            error = 0; /* the end, or an error, has come since the call */
        } else {
            job->holding = received;
            job->phase = JOB_IDLE;
            queue(socket, ASYNC__SIDE_READ, JOB_POLL_HANGUP);
        }
    }
    unlock_and_tell(socket->reactor);
    return error;
}

int async__uring_perform(async__socket_t *socket, async__request_t *request) {
    if (request->operation == ASYNC__OP_HANGUP) return perform_hangup(socket, request);
    if (request->operation == ASYNC__OP_SHUTDOWN) return async__native_perform(socket, request);
    async_reactor_t *reactor = socket->reactor;
    unsigned side = async__request_side(request);
    async__job_t *job = &socket->state.jobs[side];
    uint8_t kind = kind_for(socket, request);

    async__lock(&reactor->backend_lock_);
    if (job->holding) return take_bytes(socket, job, request->read);
    if (job->phase == JOB_DONE) {
        if (!came_to_nothing(job)) return take_result(socket, job, request);
        job->phase = JOB_IDLE;
        job->route = is_poll(job) ? ROUTE_CALL_FIRST : ROUTE_READINESS;
    }
    bool idle = job->phase == JOB_IDLE;
    if (calls_first(socket, job, kind) || (idle && request->foreign)) {
        int error = call(socket, job, request);
        if (error != ASYNC_EAGAIN) {
            async__unlock(&reactor->backend_lock_);
            return error;
        }
    }
    if (idle) {
        if (kind == JOB_SEND) socket->state.write = request->write;
        if (kind == JOB_SEND && !just_emptied(socket)) socket->state.stamp = 0;
        queue(socket, side, job->route == ROUTE_READINESS ? JOB_POLL : kind);
    } else if (job->kind == JOB_RECEIVE && job->unwanted) {
        job->unwanted = false; /* this read takes over the request of one that was dropped */
        unlist_job(socket, side);
    }
    unlock_and_tell(reactor);
    return ASYNC_EAGAIN;
}

/* Only a send lends the kernel the future's memory, so only its drop waits. A receive is called
 * back too, lest it take bytes that another holder of the descriptor should get. A poll is left,
 * but for a hang-up's, which the next read could not wait on. */
int async__uring_cancel(async__socket_t *socket, async__request_t *request) {
    unsigned side = async__request_side(request);
    async__job_t *job = &socket->state.jobs[side];
    int error = ASYNC_ECANCELED;
    async__lock(&socket->reactor->backend_lock_);
    if (job->phase == JOB_QUEUED) {
        unqueue(socket, side);
        job->route = ROUTE_IMPATIENT;
        if (job->kind == JOB_SEND && request->operation == ASYNC__OP_WRITE)
            error = call(socket, job, request);
        if (error == ASYNC_EAGAIN) error = ASYNC_ECANCELED;
    } else if (job->phase == JOB_SUBMITTED && (!is_poll(job) || job->kind == JOB_POLL_HANGUP)) {
        request_cancel(socket, side);
        if (job->kind == JOB_SEND) error = ASYNC_EAGAIN;
    } else if (job->kind == JOB_SEND && job->phase == JOB_DONE) {
        if (!came_to_nothing(job)) return take_result(socket, job, request);
        job->phase = JOB_IDLE;
    }
    unlock_and_tell(socket->reactor);
    return error;
}

/* Under the lock. Returns whether the kernel has done with this side. */
static bool retire(async__socket_t *socket, unsigned side) {
    async__job_t *job = &socket->state.jobs[side];
    unqueue(socket, side);
    if (job->phase == JOB_SUBMITTED) request_cancel(socket, side);
    return job->phase != JOB_SUBMITTED && !job->cancelling;
}

int async__uring_detach(async_reactor_t *reactor, async__socket_t *socket) {
    const async__job_t *job = &socket->state.jobs[ASYNC__SIDE_READ];
    async__lock(&reactor->backend_lock_);
    socket->state.detaching = true;
    bool read_retired = retire(socket, ASYNC__SIDE_READ);
    bool retired = retire(socket, ASYNC__SIDE_WRITE) && read_retired;
    bool unclaimed = retired && job->phase == JOB_DONE;
    if (unclaimed && job->kind == JOB_RECEIVE && job->result > 0)
        provide_buffer(ring_of(reactor), job->buffer);
    unlock_and_tell(reactor);
    return retired ? 0 : ASYNC_EAGAIN;
}
