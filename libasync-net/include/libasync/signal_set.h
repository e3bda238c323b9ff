/* SPDX-License-Identifier: MIT */
/** @file
 * Signals, as something to await.
 *
 *     ASYNC_TRY(async_signal_set_init(&self->signals, SIGHUP, SIGTERM, SIGINT));
 *     AWAIT_INTO(self->number, self->op, async_signal_set_wait(&self->signals));
 *     ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->signals); }
 *
 * Every set that has a signal hears it, whatever its runtime. The first installs a handler, and
 * closing the last puts back what was there. Some thread must leave the signal unblocked: the
 * library's own block them all. A forked child starts with no subscriptions, and with the
 * dispositions put back: a wait on a set that it inherited fails with ASYNC_ESHUTDOWN.
 *
 * On Windows, `SIGINT` is Ctrl-C, `SIGBREAK` is Ctrl-Break, and `SIGTERM` is the console closing or
 * the system shutting down, after which the process has a few seconds left. There are no others.
 */
#ifndef LIBASYNC_SIGNAL_SET_H
#define LIBASYNC_SIGNAL_SET_H

#include <libasync/signal.h>

ASYNC__BEGIN_DECLS

/** The most signals in one set. */
#define ASYNC_MAX_SIGNALS 16

/**
 * A subscription to one or more signals. It stays put from its initialisation until async_close()
 * of it is Ready, and binds to the reactor of its first wait. A zeroed one counts as closed.
 */
typedef struct async_signal_set_t {
    async_stream_t stream_;
    async__socket_t socket_;
    int (*take_)(struct async_signal_set_t *set, size_t *number);
    size_t count_, turn_;
    int numbers_[ASYNC_MAX_SIGNALS];
    uintptr_t seen_[ASYNC_MAX_SIGNALS];
    async__signal_route_t routes_[ASYNC_MAX_SIGNALS];
    ASYNC__SPARE(4)
} async_signal_set_t;

/**
 * Subscribes to the `count` signals at `numbers`, which it copies, so that none is missed from now
 * on. A number that is repeated counts once. Callable from any thread.
 *
 * Returns 0; ASYNC_EINVAL for no numbers, one that is no signal, one that cannot be caught
 * (`SIGKILL`, `SIGSTOP`), or a fault (`SIGSEGV`, `SIGBUS`, `SIGFPE`, `SIGILL`); ASYNC_EFULL for
 * more than ASYNC_MAX_SIGNALS; or the system's error, such as ASYNC_EMFILE. After an error the set
 * is closed, and every disposition is as it was.
 */
ASYNC__API ASYNC__MUST_USE int async_signal_set_init_array(async_signal_set_t *set,
                                                           const int *numbers, size_t count);

#ifndef __cplusplus
/** `async_signal_set_init(&set, SIGTERM, SIGINT)`: see async_signal_set_init_array(). */
#define async_signal_set_init(set, ...)                            \
    async_signal_set_init_array((set), (const int[]){__VA_ARGS__}, \
                                sizeof((const int[]){__VA_ARGS__}) / sizeof(int))
#else
extern "C++" {
/** The same in C++, which has no compound literals. */
template <typename... Numbers>
ASYNC__MUST_USE int async_signal_set_init(async_signal_set_t *set, Numbers... numbers) {
    const int array[] = {numbers...};
    return async_signal_set_init_array(set, array, sizeof...(numbers));
}
}
#endif

/** `out` is the number of the signal. */
typedef struct async_signal_set_wait_t {
    ASYNC_FUTURE(int);
    async_signal_set_t *set_;
    async_read_t read_;
} async_signal_set_wait_t;

/**
 * Takes one signal that has come since it was last taken, or since the set began. Several of one
 * number may count as one, but never hide another: those that have come take turns, in the order
 * of the set and not of their arrival.
 *
 * Any task may wait, but a second at the same time fails with ASYNC_EBUSY: give it a set of its
 * own. It fails with ASYNC_ECLOSED if the set is closed.
 *
 * Dropped: has taken no signal.
 */
ASYNC__API ASYNC__MUST_USE async_signal_set_wait_t async_signal_set_wait(async_signal_set_t *set);

ASYNC__END_DECLS

#endif
