/* SPDX-License-Identifier: MIT */
/* The futures' half: queueing jobs, taking their results and calling them back. */
#include "inbox.h"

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

/* Under the lock. A receive that may not take more than the read asks for leaves the rest of the
 * stream to whoever else is given the descriptor. */
static void queue_receive(async__socket_t *socket, async__job_t *job, size_t size) {
    bool ahead = job->exact == 0;
    if (!ahead && job->exact != ALWAYS_EXACT) job->exact--;
    queue(socket, ASYNC__SIDE_READ,
          ahead && ring_of(socket->reactor)->multishot ? JOB_RECEIVE_MANY : JOB_RECEIVE);
    job->result = ahead || size > BUFFER_SIZE ? BUFFER_SIZE : (int32_t)size;
}

/* Under the lock: a read keeps the request of one that was dropped. */
static void take_over(async__socket_t *socket, async__job_t *job) {
    if (!job->unwanted || !is_receive(job)) return;
    job->unwanted = false;
    unlist_job(socket, ASYNC__SIDE_READ);
}

/* The take_ functions are entered with the lock held and a job that is holding or DONE, and
 * release it. */

/* A wait may add to the buffer during the copy, but only past the bytes that are being copied. */
static int take_bytes(async__socket_t *socket, async__job_t *job, async__request_t *request) {
    async_reactor_t *reactor = socket->reactor;
    ring_t *ring = ring_of(reactor);
    async_read_t *read = request->read;
    const chunk_t *chunk;
    size_t taken = 0;
    do {
        uint16_t buffer = inbox_first(ring, job);
        chunk = &ring->chunks[buffer];
        const char *bytes = buffer_at(ring, buffer) + job->offset;
        size_t count = (size_t)chunk->size - job->offset;
        if (count > read->size - taken) count = read->size - taken;
        async__unlock(&reactor->backend_lock_);
        memcpy((char *)read->buffer + taken, bytes, count);
        taken += count;
        async__lock(&reactor->backend_lock_);
        job->offset = (uint16_t)(job->offset + count);
        if (job->offset == chunk->size) inbox_remove(ring, job);
    } while (job->holding && taken < read->size);
    read->out = taken;
    if (!job->holding) {
        job->route = ROUTE_RING;
        socket->state.stamp = chunk->cut_short ? 0 : ring->waits;
        request->drained = job->phase == JOB_SUBMITTED && is_receive(job) && !job->unwanted;
    }
    async__unlock(&reactor->backend_lock_);
    return 0;
}

static int take_result(async__socket_t *socket, async__job_t *job, async__request_t *request) {
    int result = job->result;
    bool sent = job->kind == JOB_SEND;
    /* The wait that a send took does not count against a socket that was empty when it began. */
    bool emptied = result > 0 && socket->state.stamp;
    socket->state.stamp = emptied ? ring_of(socket->reactor)->waits : 0;
    job->phase = JOB_IDLE;
    job->route = ROUTE_RING;
    async__unlock(&socket->reactor->backend_lock_);

    if (result < 0) return async__error_from_system(-result);
    if (sent)
        request->write->out = (size_t)result;
    else
        request->read->out = 0;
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
    if (kind == JOB_POLL || job->route != ROUTE_RING) return true;
    return kind == JOB_SEND ? ring_of(socket->reactor)->calls_to_send : !just_emptied(socket);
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
        if (job->phase == JOB_DONE && !came_to_nothing(job)) {
            error = 0; /* the end, or an error, has come since the call */
        } else {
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
    if (job->holding) return take_bytes(socket, job, request);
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
        if (job->route == ROUTE_READINESS) kind = JOB_POLL;
        if (kind == JOB_RECEIVE)
            queue_receive(socket, job, request->read->size);
        else
            queue(socket, side, kind);
    } else {
        take_over(socket, job);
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
    async__job_t *job = &socket->state.jobs[ASYNC__SIDE_READ];
    async__lock(&reactor->backend_lock_);
    socket->state.detaching = true;
    bool read_retired = retire(socket, ASYNC__SIDE_READ);
    bool retired = retire(socket, ASYNC__SIDE_WRITE) && read_retired;
    while (job->holding) inbox_remove(ring_of(reactor), job);
    unlock_and_tell(reactor);
    return retired ? 0 : ASYNC_EAGAIN;
}
