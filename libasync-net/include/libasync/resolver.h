/* SPDX-License-Identifier: MIT */
/** @file
 * Looking host names up through the system. To connect or listen by name, see dial.h.
 *
 *     static async_resolver_slot_t slots[4];
 *     if (async_resolver_init(&resolver, &blocking_pool, slots, 4) != 0) return 1;
 *
 *     AWAIT_TRY(self->resolve, async_resolve(&resolver, "localhost", 6379, self->addresses, 4));
 *
 * A look-up runs on the blocking pool and lives in a slot, not in its future, so a timeout round a
 * slow one returns on time. Any number of threads and executors may share a resolver.
 */
#ifndef LIBASYNC_RESOLVER_H
#define LIBASYNC_RESOLVER_H

#include <libasync/blocking.h>
#include <libasync/tcp.h>

ASYNC__BEGIN_DECLS

/** Room for the longest host name and its NUL. */
#define ASYNC_HOST_NAME_SIZE 256

/** The most addresses that one look-up yields. */
#define ASYNC_MAX_ADDRESSES 16

/** Room for one look-up. It takes no initialising, and is free when the resolver is closed. */
typedef struct async_resolver_slot_t {
    struct async_resolver_t *resolver_;
    async__link_t link_;
    async_blocking_job_t job_;
    async_waker_t waker_;
    int result_;
    bool abandoned_;
    char host_[ASYNC_HOST_NAME_SIZE];
    async_address_t addresses_[ASYNC_MAX_ADDRESSES];
    ASYNC__SPARE(2)
} async_resolver_slot_t;

/** A resolver. It stays put from its initialisation until it is closed. */
typedef struct async_resolver_t {
    async_blocking_pool_t *pool_;
    async__lock_t lock_;
    bool closed_;
    size_t available_, users_;
    async__list_t free_, waiters_;
    async_waker_t closer_;
    uintptr_t generation_;
    ASYNC__SPARE(3)
} async_resolver_t;

/**
 * Prepares a resolver that has up to `count` look-ups in flight, one in each of `slots`, on `pool`.
 * It borrows both until it is closed. Returns 0, or ASYNC_EINVAL for no pool or no slots.
 */
ASYNC__API ASYNC__MUST_USE int async_resolver_init(async_resolver_t *resolver,
                                                   async_blocking_pool_t *pool,
                                                   async_resolver_slot_t *slots, size_t count);

/**
 * Fails new look-ups, and those that wait for a slot, with ASYNC_ECLOSED. It then blocks until the
 * system has answered the rest and their futures have finished, so close a single-thread runtime
 * first. One thread at a time may call it. A zeroed resolver counts as closed.
 *
 * After 0 the resolver and its slots are free, except that a future which has yet to be polled
 * still needs the resolver to refuse it. After ASYNC_EBUSY, when `timeout_ns` has passed, they are
 * in use: call it again. From a task it returns ASYNC_EDEADLK and does nothing.
 */
ASYNC__API int async_resolver_close(async_resolver_t *resolver, int64_t timeout_ns);

/** `out` is how many addresses were stored: at least one, if this succeeded. */
typedef struct async_resolve_t {
    ASYNC_FUTURE(size_t);
    async_resolver_t *resolver_;
    const char *host_;
    async_address_t *addresses_;
    size_t capacity_;
    uint16_t port_;
    async_resolver_slot_t *slot_;
    async_waiter_t waiter_;
} async_resolve_t;

/**
 * Stores up to `capacity` addresses of `host`, in the system's order of preference, each with
 * `port`. It borrows `host` and `addresses` until it is Ready. With no slot free it waits its turn.
 * A NULL `resolver` means that of async_context_resolver(). A numeric host, such as `192.0.2.1` or
 * `::1`, needs no resolver, slot or thread. When there are more addresses than room, IPv4 and IPv6
 * can each claim half of it.
 *
 * It fails with ASYNC_ENOTFOUND if the name has no address, ASYNC_EAGAIN if the system could not
 * find out for now, ASYNC_ENOTSUP for a name with no resolver, and ASYNC_EINVAL for no capacity or
 * a name that is empty, too long, or holds a space, a bracket or a control character.
 *
 * Dropped: Ready at once. A look-up that has started keeps its slot until the system answers.
 */
ASYNC__API ASYNC__MUST_USE async_resolve_t async_resolve(async_resolver_t *resolver,
                                                         const char *host, uint16_t port,
                                                         async_address_t *addresses,
                                                         size_t capacity);

/** `out` is the new connection, which its owner must close. It is zeroed unless this succeeded. */
typedef struct async_tcp_connect_host_t {
    ASYNC_FUTURE_OWNED(async_tcp_t);
    async_socket_options_t options_;
    async_resolve_t resolve_;
    async_tcp_connect_t connect_;
    size_t tried_;
    async_address_t addresses_[ASYNC_MAX_ADDRESSES];
} async_tcp_connect_host_t;

/**
 * Prefer async_tcp_dial(), which a silent address does not hold up.
 *
 * Resolves `host` as async_resolve() does, and connects to each address in turn until one answers.
 * If none does, the error is the most telling one: a shortage here, such as ASYNC_EMFILE, then a
 * refusal, and last an address that this machine cannot reach or use. `options` may be NULL, and is
 * copied.
 *
 * Dropped: closes the half-made connection, or succeeds if it had just been made.
 */
ASYNC__API ASYNC__MUST_USE async_tcp_connect_host_t
async_tcp_connect_host(async_resolver_t *resolver, const char *host, uint16_t port,
                       const async_socket_options_t *options);

/**
 * Splits `HOST:PORT` or `[IPV6]:PORT`, with any white space round it, into `host`, which has room
 * for `size` bytes, and `*port`. ASYNC_HOST_NAME_SIZE is always enough. It looks nothing up, and is
 * callable from any thread. Returns 0, or ASYNC_EINVAL or ASYNC_EFULL with nothing changed.
 */
ASYNC__API ASYNC__MUST_USE int async_address_split(const char *text, char *host, size_t size,
                                                   uint16_t *port);

ASYNC__END_DECLS

#endif
