/* SPDX-License-Identifier: MIT */
/* The sweep on the system's descriptors and threads. A part of sweep.h.
 *
 * Each run has a new `runtime`, on the back end that ASYNC_TEST_BACKEND names, and must leave no
 * socket, descriptor, timer or waker. The subject is polled by hand and only after a wake, so that
 * there is a point between any two of these: a poll, a look at the I/O, and a turn of the partner,
 * who acts when the subject is still waiting after a look. So an io_uring request is dropped while
 * queued, while the kernel has it, and when it is complete.
 */
#ifndef TESTS_SIM_SWEEP_REAL_H
#define TESTS_SIM_SWEEP_REAL_H

#include <fcntl.h>
#include <libasync/libasync.h>
#include <stdatomic.h>
#include <stdlib.h>

static async_runtime_t runtime;

static struct {
    bool plain_wakers;
    unsigned point;      /* at which this run drops the subject, from 1 */
    bool reached;        /* whether the subject lived that long */
    unsigned slow_drops; /* that were Pending, in the runs so far with this kind of waker */
    atomic_bool woken;
    atomic_int clones;
} sweeping;

static inline void expect_at(bool holds, const char *condition, const char *file, int line) {
    if (holds) return;
    fail_msg("%s:%d: point %u, %s wakers: expected %s", file, line, sweeping.point,
             sweeping.plain_wakers ? "plain" : "counted", condition);
}

#define EXPECT(condition) expect_at(condition, #condition, __FILE__, __LINE__)
#define MUST(call) EXPECT((call) == 0)

/* It only turns a lost wake into a failure that names the point. */
#define PATIENCE_NS ASYNC_SECONDS(30)

static inline async_reactor_t *sweep_reactor(void) { return &runtime.reactor; }

static inline void start(async_task_t *task, async_future_t *future) {
    *task = (async_task_t){0};
    MUST(async_spawn(&runtime.executor, task, future));
}

static inline int await_future(async_future_t *future) {
    async_timeout_t patience = async_timeout(PATIENCE_NS, future);
    return async_runtime_block_on(&runtime, &patience.future);
}

#define await(slot) await_future(&(slot).future)
#define at_once(slot) await(slot)

static inline void close_and_wait(async_close_t close) { MUST(await(close)); }

static inline void connect_pair(async_tcp_t *a, async_tcp_t *b) {
    static async_tcp_listener_t listener;
    static const async_socket_options_t options = {.no_delay = true};
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    MUST(async_tcp_listen(&listener, sweep_reactor(), address, &options));
    MUST(async_tcp_listener_address(&listener, &address));
    async_tcp_connect_t connect = async_tcp_connect(address, &options);
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    MUST(await(connect));
    MUST(await(accept));
    *a = async_tcp_take(&connect.out);
    *b = async_tcp_take(&accept.out);
    close_and_wait(async_tcp_listener_close(&listener));
}

static inline void subject_unpark(void *data, uintptr_t tag) {
    (void)data, (void)tag;
    async_park_unpark(&runtime.reactor.park);
}

static inline async_waker_t subject_mark(uintptr_t tag) {
    static const async_wake_target_t unpark = {.wake = subject_unpark};
    sweeping.woken = true;
    return async_waker(&unpark, tag);
}

static inline void subject_wake(void *data, uintptr_t tag) {
    (void)data, async_waker_wake(subject_mark(tag));
}

static inline void subject_clone(void *data, uintptr_t tag) {
    (void)data, (void)tag, sweeping.clones++;
}

static inline void subject_drop(void *data, uintptr_t tag) {
    (void)data, (void)tag, sweeping.clones--;
}

/* One poll or, once the point is reached, one drop. */
static inline void advance_subject(async_future_t *future) {
    static const async_wake_target_t plain = {.mark = subject_mark};
    static const async_wake_target_t counted = {
        .wake = subject_wake, .clone = subject_clone, .drop = subject_drop};
    async_context_t cx = async_context(async_waker(sweeping.plain_wakers ? &plain : &counted, 0));
    cx.timers = async_runtime_timers(&runtime);
    cx.reactor = &runtime.reactor;
    cx.executor = &runtime.executor;
    cx.budget = 1;
    if (sweeping.reached)
        sweeping.slow_drops += async_future_drop(future, &cx) == ASYNC_PENDING;
    else
        (void)async_future_poll(future, &cx);
}

static inline bool sweep_future(async_future_t *future, action_t *action) {
    async_park_t *park = &async_runtime_timers(&runtime)->park;
    int64_t give_up_ns = async_park_now(park) + PATIENCE_NS;
    int64_t idle_ns = 0;
    int turn = action ? 0 : 2;
    bool looked = false;
    sweeping.woken = true;
    for (unsigned point = 1; !async_future_is_done(future); point++) {
        EXPECT(async_park_now(park) < give_up_ns);
        if (point == sweeping.point) {
            if (point > 1) record_drop(future);
            sweeping.reached = true;
            sweeping.woken = true;
        }
        if (atomic_exchange(&sweeping.woken, false)) {
            advance_subject(future);
            looked = false;
        } else if (looked && turn < 2) {
            action(turn++);
            looked = false;
        } else if (looked) {
            MUST(async_park_wait(park, idle_ns < PATIENCE_NS ? idle_ns : PATIENCE_NS));
            looked = false;
        } else {
            MUST(async_runtime_step(&runtime, &idle_ns));
            looked = true;
        }
    }
    while (turn < 2) action(turn++);
    MUST(async_runtime_run(&runtime));
    EXPECT(future->error == 0 || (sweeping.reached && future->error == ASYNC_ECANCELED));
    return future->error == 0;
}

/* New descriptors take the lowest numbers. */
static inline int count_descriptors(void) {
    int count = 0;
    for (int fd = 0; fd < 64; fd++) count += fcntl(fd, F_GETFD) != -1;
    return count;
}

static inline void run_body(void (*body)(void)) {
    async_runtime_options_t options = {
        .reactor = {.backend = getenv("ASYNC_TEST_BACKEND"),
                    .io_uring_buffers = 8,
                    .one_thread = !!getenv("ASYNC_TEST_ONE_THREAD")}};
    int descriptors = count_descriptors();
    int error = async_runtime_init(&runtime, &options);
    if (error == ASYNC_EACCES || error == ASYNC_ENOTSUP) {
        print_message("the system refuses this back end: %s\n", async_strerror(error));
        exit(77); /* NOLINT(concurrency-mt-unsafe): Meson's code for a skip */
    }
    MUST(error);
    sweeping.reached = false;
    sweeping.clones = 0;
    body();
    EXPECT(async_timers_count(async_runtime_timers(&runtime)) == 0);
    MUST(async_runtime_close(&runtime, PATIENCE_NS));
    EXPECT(sweeping.clones == 0);
    EXPECT(count_descriptors() == descriptors);
}

static inline void sweep_scenario(void (*body)(void)) {
    for (int plain = 0; plain < 2; plain++) {
        sweeping.plain_wakers = plain;
        sweeping.point = sweeping.slow_drops = 0;
        do {
            sweeping.point++;
            run_body(body);
        } while (sweeping.reached);
        EXPECT(sweeping.point > 1); /* or the scenario never called sweep() */
    }
}

#endif
