/* SPDX-License-Identifier: MIT */
/* Opening and closing the ring, its buffers and the event descriptor that interrupts a wait. */
#include "../backends.h"
#include "ring.h"
#include <errno.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    DEFAULT_ENTRIES = 256,
    DEFAULT_BUFFERS = 512,
    FIRST_BUFFERS = 32,
    COMPLETIONS_PER_ENTRY = 16
};

/* The ring of free buffers must start a page, whatever the size of one. */
static ring_t *map_ring(unsigned buffer_count) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t free_offset = ((size_t)buffer_count * BUFFER_STRIDE + page - 1) / page * page;
    size_t ring_offset = free_offset + buffer_count * sizeof(struct io_uring_buf);
    size_t size = ring_offset + sizeof(ring_t) + buffer_count * sizeof(chunk_t);
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    ring_t *ring = (void *)(memory + ring_offset);
    *ring = (ring_t){.buffers = memory,
                     .free_buffers = (void *)(memory + free_offset),
                     .chunks = (void *)(ring + 1),
                     .buffer_count = buffer_count,
                     .mapped_size = size,
                     .waits = 1};
    return ring;
}

/* A kernel before 5.19 calls one of our requests invalid. */
static int refusal(int result) {
    return result == -EINVAL ? ASYNC_ENOTSUP : async__error_from_system(-result);
}

static int open_queues(ring_t *ring, unsigned entries, unsigned flags) {
    struct io_uring_params parameters = {.flags = flags | IORING_SETUP_CQSIZE | IORING_SETUP_CLAMP |
                                                  IORING_SETUP_SUBMIT_ALL,
                                         .cq_entries = entries * COMPLETIONS_PER_ENTRY};
    return refusal(io_uring_queue_init_params(entries, &ring->queues, &parameters));
}

static int register_buffers(ring_t *ring) {
    struct io_uring_buf_reg buffers = {.ring_addr = (uintptr_t)ring->free_buffers,
                                       .ring_entries = ring->buffer_count,
                                       .bgid = BUFFER_GROUP};
    for (unsigned i = 0; i < FIRST_BUFFERS; i++) use_another_buffer(ring);
    return refusal(io_uring_register_buf_ring(&ring->queues, &buffers, 0));
}

/* A sandbox may allow a ring to be made and not to be entered. */
static int try_submitting(ring_t *ring) {
    int result = async__uring_submit_nothing(ring);
    io_uring_cq_advance(&ring->queues, io_uring_cq_ready(&ring->queues));
    return result < 0 ? refusal(result) : 0;
}

void async__uring_destroy(ring_t *ring) {
    io_uring_queue_exit(&ring->queues);
    munmap(ring->buffers, ring->mapped_size);
}

int async__uring_create(async_reactor_t *reactor, const async_reactor_options_t *options,
                        unsigned flags) {
    unsigned entries = options->io_uring_entries ? options->io_uring_entries : DEFAULT_ENTRIES;
    unsigned buffers = options->io_uring_buffers ? options->io_uring_buffers : DEFAULT_BUFFERS;
    if (buffers & (buffers - 1)) return ASYNC_EINVAL;
    ring_t *ring = map_ring(buffers);
    if (!ring) return async__last_error();
    int error = open_queues(ring, entries, flags);
    if (error) {
        munmap(ring->buffers, ring->mapped_size);
        return error;
    }
    error = register_buffers(ring);
    if (!error) error = try_submitting(ring);
    if (error)
        async__uring_destroy(ring);
    else
        reactor->memory_ = ring;
    return error;
}

static void uring_close(async_reactor_t *reactor) {
    close((int)reactor->interrupt_fd_);
    async__uring_destroy(ring_of(reactor));
}

/* Threads take turns to wait, and one that has submitted may then be busy for long. That rules out
 * SINGLE_ISSUER, and the flags that put off completions until the submitter's next system call. */
static int uring_open(async_reactor_t *reactor, const async_reactor_options_t *options) {
    reactor->interrupt_fd_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (reactor->interrupt_fd_ < 0) return async__last_error();
    int error = async__uring_create(reactor, options, 0);
    if (error) {
        close((int)reactor->interrupt_fd_);
        return error;
    }
    reactor->fd_ = ring_of(reactor)->queues.ring_fd;
    reactor->blocked_ = true;
    return 0;
}

/* The kernel completes a request on the thread that submitted it, interrupting that thread's own
 * system calls. So the poll of the event descriptor is left to the first thread that waits, and
 * until then an empty request makes the reactor's descriptor readable.
 *
 * Every write is an edge, so the counter is never read. */
static void uring_interrupt(async_reactor_t *reactor) {
    ring_t *ring = ring_of(reactor);
    if (!async__load(&ring->started, RELAXED)) {
        async__lock(&reactor->backend_lock_);
        if (!async__load(&ring->started, RELAXED) && io_uring_cq_ready(&ring->queues) == 0)
            (void)async__uring_submit_nothing(ring);
        async__unlock(&reactor->backend_lock_);
    }
    (void)eventfd_write((int)reactor->interrupt_fd_, 1);
}

static int uring_attach(async_reactor_t *reactor, async__socket_t *socket) {
    (void)reactor;
    (void)socket;
    return 0;
}

const async__backend_t async__io_uring_backend = {
    .name = "io_uring",
    .network = &async__native_network,
    .open = uring_open,
    .close = uring_close,
    .wait = async__uring_wait,
    .interrupt = uring_interrupt,
    .attach = uring_attach,
    .detach = async__uring_detach,
    .perform = async__uring_perform,
    .cancel = async__uring_cancel,
};
