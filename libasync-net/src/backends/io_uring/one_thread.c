/* SPDX-License-Identifier: MIT */
/* io_uring for a reactor that keeps to one thread. The kernel then completes requests in batches,
 * and only inside that thread's waits, which also makes it safe to leave a receive running.
 *
 * The ring serves TCP connections only. All else goes to the epoll back end, which has the
 * reactor's descriptors: a ring would only poll them, and would keep a killed server's port busy.
 * While the ring has requests it polls epoll's descriptor too, and while it has none the wait is
 * epoll's.
 */
#include "../backends.h"
#include "ring.h"
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef ASYNC__WITH_EPOLL

/* From Linux 6.15: a wait is not counted as time spent waiting for a disk. */
enum { FEATURE_NO_IOWAIT = 1 << 17, ENTER_NO_IOWAIT = 1 << 7 };

/* A connection is handed to another process, if at all, after a few reads. Under `auto` nobody
 * expects bytes to have been read ahead, so this many receives are exact. */
enum { EXACT_UNDER_AUTO = 8 };

/* After a wait with fewer receives than this, a plain call sends their answers for less. */
enum { FEWEST_TO_BATCH = 4 };

/* The kernel may complete only 20 requests in a call. A look goes on until it has about so many. */
enum { LOOK_SIZE = 256, MOST_CALLS_PER_LOOK = LOOK_SIZE / 20 };

static const async__backend_t *const epoll = &async__epoll_backend;

static bool is_for_ring(const async__socket_t *socket) { return socket->kind == ASYNC__KIND_TCP; }

static bool may_wait(const async_reactor_t *reactor) {
    return pthread_equal(ring_of(reactor)->thread, pthread_self());
}

static bool has_work_put_off(const ring_t *ring) {
    return IO_URING_READ_ONCE(*ring->queues.sq.kflags) &
           (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW);
}

/* Submits, completes what has been put off, and waits for a completion. liburing's older releases
 * cannot pass `enter_flags`. Returns what they would. */
static int enter(ring_t *ring, int64_t timeout_ns) {
    struct io_uring_sq *queue = &ring->queues.sq;
    queue->sqe_head = queue->sqe_tail;
    io_uring_smp_store_release(queue->ktail, queue->sqe_tail);
    struct __kernel_timespec limit;
    struct io_uring_getevents_arg extended = {0};
    if (timeout_ns > 0 && timeout_ns < INT64_MAX) {
        limit = (struct __kernel_timespec){timeout_ns / 1000000000, timeout_ns % 1000000000};
        extended.ts = (uintptr_t)&limit;
    }
    long result =
        syscall(SYS_io_uring_enter, ring->queues.ring_fd, io_uring_sq_ready(&ring->queues),
                timeout_ns > 0, ring->enter_flags, &extended, sizeof extended);
    return result < 0 ? -errno : (int)result;
}

/* Multishot receives need two things of the kernel: a limit on what one takes (Linux 6.17), and
 * that one reports an end which came together with the last bytes (7.0, and stable releases). */
static bool multishot_works(ring_t *ring) {
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, pair)) return false;
    struct io_uring_sqe *entry = io_uring_get_sqe(&ring->queues);
    prepare_receive(entry, pair[0], 0);
    io_uring_sqe_set_data64(entry, TAG_NOTHING);
    if (enter(ring, 0) == 1 && send(pair[1], "", 1, MSG_NOSIGNAL) == 1 &&
        shutdown(pair[1], SHUT_WR) == 0)
        (void)enter(ring, 0);
    bool ended = false;
    for (struct io_uring_cqe *completion; io_uring_peek_cqe(&ring->queues, &completion) == 0;) {
        if (completion->flags & IORING_CQE_F_BUFFER)
            provide_buffer(ring, (uint16_t)(completion->flags >> IORING_CQE_BUFFER_SHIFT));
        ended = completion->res == 0;
        io_uring_cqe_seen(&ring->queues, completion);
    }
    close(pair[0]);
    close(pair[1]);
    return ended;
}

/* A seccomp filter may answer io_uring with SIGSYS, and Valgrind stops every thread while one waits
 * in a ring. Neither can be found out by trying. */
static bool is_risky_to_try(void) {
    const char *preloaded = getenv("LD_PRELOAD"); /* NOLINT(concurrency-mt-unsafe): only read */
    return prctl(PR_GET_SECCOMP) > 0 || (preloaded && strstr(preloaded, "vgpreload"));
}

static int one_thread_open(async_reactor_t *reactor, const async_reactor_options_t *options) {
    bool named = options->backend && strcmp(options->backend, "io_uring") == 0;
    if (!options->one_thread || (!named && is_risky_to_try())) return ASYNC_ENOTSUP;
    int error = async__uring_create(reactor, options,
                                    IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                                        IORING_SETUP_TASKRUN_FLAG);
    if (error) return error;
    ring_t *ring = ring_of(reactor);
    ring->one_thread = ring->calls_to_send = true;
    ring->thread = pthread_self();
    ring->named = named;
    ring->enter_flags = IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG |
                        (ring->queues.features & FEATURE_NO_IOWAIT ? ENTER_NO_IOWAIT : 0);
    ring->multishot = multishot_works(ring);
    error = named || ring->multishot ? epoll->open(reactor, options) : ASYNC_ENOTSUP;
    if (error) async__uring_destroy(ring);
    return error;
}

static void one_thread_close(async_reactor_t *reactor) {
    epoll->close(reactor);
    async__uring_destroy(ring_of(reactor));
}

static int submit(async_reactor_t *reactor, int64_t timeout_ns) {
    ring_t *ring = ring_of(reactor);
    while (!async__uring_fill(reactor)) {
        int result = enter(ring, 0);
        if (result <= 0) return result;
    }
    int result = 0;
    if (timeout_ns > 0 || io_uring_sq_ready(&ring->queues) > 0) result = enter(ring, timeout_ns);
    for (int i = 0; timeout_ns <= 0 && i < MOST_CALLS_PER_LOOK; i++)
        if (result >= 0 && has_work_put_off(ring)) result = enter(ring, 0);
    return result;
}

/* Returns whether the ring has nothing to do, and if so asks to be told when it has. */
static bool begin_without_ring(async_reactor_t *reactor) {
    if (ring_of(reactor)->in_flight > 0) return false;
    async__lock(&reactor->backend_lock_);
    bool idle = reactor->blocked_ = !reactor->sockets_.first;
    async__unlock(&reactor->backend_lock_);
    return idle;
}

/* No other loop watches a descriptor, so between waits nobody needs to be told of the list. */
static void end_wait(async_reactor_t *reactor, unsigned receives) {
    async__lock(&reactor->backend_lock_);
    count_wait(ring_of(reactor));
    ring_of(reactor)->calls_to_send = receives < FEWEST_TO_BATCH;
    reactor->blocked_ = false;
    async__unlock(&reactor->backend_lock_);
}

static int one_thread_wait(async_reactor_t *reactor, int64_t timeout_ns) {
    if (!may_wait(reactor)) return ASYNC_EINVAL;
    if (begin_without_ring(reactor)) {
        int result = epoll->wait(reactor, timeout_ns);
        end_wait(reactor, 0);
        return result;
    }
    int error = lasting_error(submit(reactor, timeout_ns));
    harvest_t harvest = async__uring_reap(reactor);
    io_uring_cq_advance(&ring_of(reactor)->queues, harvest.count);
    end_wait(reactor, harvest.receives);
    if (!error && harvest.interrupted) error = epoll->wait(reactor, 0);
    return error < 0 ? error : 0;
}

static void one_thread_interrupt(async_reactor_t *reactor) { epoll->interrupt(reactor); }

/* An adopted connection may have other readers, and may stop short with more to give. */
static int one_thread_attach(async_reactor_t *reactor, async__socket_t *socket) {
    if (!is_for_ring(socket)) return epoll->attach(reactor, socket);
    async__job_t *job = &socket->state.jobs[ASYNC__SIDE_READ];
    if (!ring_of(reactor)->named) job->exact = EXACT_UNDER_AUTO;
    if (socket->exceptional) job->exact = ALWAYS_EXACT;
    socket->state.wanted = ASYNC__EVENT_READ | ASYNC__EVENT_WRITE; /* so it is never watched */
    return 0;
}

static int one_thread_watch(async__socket_t *socket, unsigned side) {
    return epoll->watch(socket, side);
}

static int one_thread_detach(async_reactor_t *reactor, async__socket_t *socket) {
    return is_for_ring(socket) ? async__uring_detach(reactor, socket)
                               : epoll->detach(reactor, socket);
}

static int one_thread_perform(async__socket_t *socket, async__request_t *request) {
    return is_for_ring(socket) ? async__uring_perform(socket, request)
                               : async__native_perform(socket, request);
}

static int one_thread_cancel(async__socket_t *socket, async__request_t *request) {
    return is_for_ring(socket) ? async__uring_cancel(socket, request) : ASYNC_ECANCELED;
}

const async__backend_t async__io_uring_one_thread_backend = {
    .name = "io_uring",
    .network = &async__native_network,
    .open = one_thread_open,
    .close = one_thread_close,
    .wait = one_thread_wait,
    .interrupt = one_thread_interrupt,
    .attach = one_thread_attach,
    .detach = one_thread_detach,
    .perform = one_thread_perform,
    .cancel = one_thread_cancel,
    .watch = one_thread_watch,
    .may_wait = may_wait,
};

#endif
