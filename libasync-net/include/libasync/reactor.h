/* SPDX-License-Identifier: MIT */
/** @file
 * The reactor: a park that waits for sockets. Most programs use it through async_runtime_t.
 *
 * `epoll` and `kqueue` are edge-triggered, and `epoll` registers a socket when it first has to
 * wait. `poll` looks only every 10 ms at a socket with an unread error queue (`IP_RECVERR`).
 *
 * On `io_uring`:
 * - Reads and writes are submitted together at the reactor's next wait. Accepts, connects, vectored
 *   writes, UDP, pipes and watches wait for readiness, so a dropped accept takes no client from a
 *   listener that is shared.
 * - A read first tries a plain call, unless its socket has just been emptied. As on `epoll`, what
 *   comes just after that shows at the next wait; a read that is dropped sooner makes the next one
 *   try at once.
 * - A write that is dropped before it was submitted is made then, if there is room, and succeeds.
 *   One that is with the kernel is Pending until the kernel has let go of its buffer.
 * - A dropped read's request is called back at the next wait. Bytes that a request took, and no
 *   read has, go to the next read: another holder of the descriptor does not see them.
 * - A killed server's port stays busy for some milliseconds, while the kernel takes its ring apart.
 *
 * From Linux 6.1, in a build that has `epoll` too, the option `one_thread` changes that:
 * - Only TCP connections use the ring. Listeners and all else are on `epoll`, so a killed server's
 *   port is free at once.
 * - A write is a plain call, unless the last wait found several connections with bytes.
 * - A connection's receive keeps running between reads. It takes less than 48 KiB, in at most five
 *   buffers, and then no more until those bytes are read. The end or an error comes after them, and
 *   a read does not stop at an urgent mark. This needs Linux 7.0, or a stable release from 6.17 on
 *   that has its fix to multishot receives, and only there does `auto` prefer `io_uring`. Under
 *   `auto` it begins once 8 of the connection's reads have had to wait.
 * - An adopted connection, or one from an adopted listener, takes only what a read asks for.
 */
#ifndef LIBASYNC_REACTOR_H
#define LIBASYNC_REACTOR_H

#include <libasync/park.h>
#include <libasync/socket.h>

ASYNC__BEGIN_DECLS

/** Room for one descriptor in the `poll` back end's set. It takes no initialising. */
typedef struct async_reactor_slot_t {
    void *words_[3];
} async_reactor_slot_t;

/** How many slots the `poll` back end has when it is given none. */
#define ASYNC_DEFAULT_POLL_SLOTS 1024

/** How to make a reactor. Zero is the default. */
typedef struct async_reactor_options_t {
    /** `epoll`, `io_uring`, `kqueue` or `poll`; `auto` or NULL takes the best that works. */
    const char *backend;
    /**
     * For `poll`, borrowed until the reactor is closed: a slot for each socket and one more. Once
     * they are used up, the first operation on a further socket fails with ASYNC_EFULL.
     */
    async_reactor_slot_t *poll_slots;
    size_t poll_slot_count; /**< How many. */
    /** For `io_uring`: the most requests that one system call submits. 0 is 256. */
    uint16_t io_uring_entries;
    /**
     * For `io_uring`: how many 16 KiB receive buffers to map, a power of two. 0 is 512. A socket
     * holds some only while it has unread bytes there, and does without when none is free.
     */
    uint16_t io_uring_buffers;
    ASYNC__SPARE(3)
    /**
     * Promises that only the thread which opens it will run it, and that no other loop needs its
     * descriptor. Any thread may still wake its tasks and use its sockets. `io_uring` is then
     * faster, and `auto` prefers it where the kernel suits. Running it on another thread may fail
     * with ASYNC_EINVAL, and a runtime with workers does so at its initialisation.
     */
    bool one_thread;
    /**
     * Spares busy tasks the system calls that idle sockets would cost. Once 255 waits in a row have
     * found no event, and until one does, a wait of 0 asks the system only if 20 microseconds or 64
     * such waits have passed since the last that did. async_runtime_step() always asks.
     */
    bool pace_idle_sockets;
    bool spare_flags_[sizeof(void *) - 2];
} async_reactor_options_t;

/** An I/O driver. It stays put from its initialisation until it is closed. */
struct async_reactor_t {
    async_park_t park; /**< Give this to a timer queue or an executor. */
    const struct async__backend_t *backend_;
    /* The back end's. `fd_` is readable when a wait would return at once, or is -1. */
    async_fd_t fd_, interrupt_fd_, interrupt_reader_fd_;
    void *memory_;
    size_t capacity_, length_;
    async__lock_t backend_lock_;
    bool blocked_;
    async__list_t sockets_;
    /* The reactor's own. */
    ASYNC__ATOMIC(uint32_t) interrupted_;
    async__lock_t lock_;
    bool waiting_, paced_;
    uint8_t empty_waits_, looks_left_out_;
    size_t socket_count_;
    async__list_t releasing_;
    uintptr_t generation_;
    /* From the runtime's options, and constant while it is open. */
    struct async_blocking_pool_t *blocking_pool_;
    struct async_resolver_t *resolver_;
    struct async_runtime_t *runtime_;
    uintptr_t looked_ns_; /* the clock's low bits */
    ASYNC__SPARE(3)
};

/**
 * Opens a reactor; `options` may be NULL. Returns 0, ASYNC_ENOBACKEND if no back end of that name
 * is built in, or the system's refusal. After an error there is nothing to close.
 */
ASYNC__API ASYNC__MUST_USE int async_reactor_init(async_reactor_t *reactor,
                                                  const async_reactor_options_t *options);

/** The name of the back end in use. Callable from any thread. */
ASYNC__API const char *async_reactor_backend(const async_reactor_t *reactor);

/** How many sockets are bound to it. Callable from any thread. */
ASYNC__API size_t async_reactor_socket_count(async_reactor_t *reactor);

/**
 * Closes the reactor, after the executor that used it. After 0 its memory is free, and closing
 * again does nothing. It returns ASYNC_EBUSY, and stays open, while a socket is bound to it.
 */
ASYNC__API int async_reactor_close(async_reactor_t *reactor);

/**
 * The blocking pool of the runtime that polls with `cx`, or NULL if it has none. There is always
 * one under async_runtime_main(). It may be used until that runtime is closed.
 */
ASYNC__API struct async_blocking_pool_t *async_context_blocking_pool(const async_context_t *cx);

/** The same for its resolver. */
ASYNC__API struct async_resolver_t *async_context_resolver(const async_context_t *cx);

ASYNC__END_DECLS

#endif
