/* SPDX-License-Identifier: MIT */
/* A runtime with its blocking pool and resolver, for the length of one future. This is apart from
 * runtime.c so that a static program which does not call it links no getaddrinfo(). */
#include "platform/platform.h"
#include <libasync/internal/port.h>
#include <libasync/resolver.h>
#include <libasync/runtime.h>

/* Look-ups that hang can take only half of the threads, which leaves the rest for files. */
enum { BLOCKING_THREADS = 16, RESOLVER_SLOTS = BLOCKING_THREADS / 2 };

/* The pool and the resolver stay zeroed, which counts as closed, if the caller has its own. */
typedef struct {
    async_runtime_t runtime;
    async_blocking_pool_t pool;
    async_resolver_t resolver;
    async_blocking_thread_t threads[BLOCKING_THREADS];
    async_resolver_slot_t slots[RESOLVER_SLOTS];
} frame_t;

_Static_assert(sizeof(frame_t) <= (size_t)28 * 1024, "runtime.h states the size of the frame");

static int open_all(frame_t *frame, async_runtime_options_t options) {
    if (options.order == ASYNC_ORDER_DEFAULT) options.order = ASYNC_ORDER_WAKE;
    options.reactor.pace_idle_sockets = true;
    if (options.worker_count == 0) options.reactor.one_thread = true;
    int error = async__platform_open_standard_descriptors();
    if (!error && !options.blocking_pool) {
        options.blocking_pool = &frame->pool;
        error = async_blocking_pool_init(&frame->pool, frame->threads, BLOCKING_THREADS);
        if (error) frame->pool = (async_blocking_pool_t){0};
    }
    if (!error && !options.resolver) {
        options.resolver = &frame->resolver;
        error = async_resolver_init(&frame->resolver, options.blocking_pool, frame->slots,
                                    RESOLVER_SLOTS);
    }
    return error ? error : async_runtime_init(&frame->runtime, &options);
}

/* Whatever stays open points into the frame, so there is no returning with an error. */
static void close_runtime(async_runtime_t *runtime) {
    int error = async_runtime_close(runtime, ASYNC_FOREVER);
    if (error == ASYNC_EBUSY)
        ASYNC_PANIC("a socket, watch or signal set is still open at the end of async_runtime_main: "
                    "await async_close() of it in ASYNC_FINALLY");
    if (error) ASYNC_PANIC("the reactor has failed: look for a close() of its descriptors");
}

/* With no time limit and outside a task, these fail only if the system refuses a wait. */
static void close_services(frame_t *frame) {
    for (unsigned attempt = 0; async_resolver_close(&frame->resolver, ASYNC_FOREVER) != 0 ||
                               async_blocking_pool_close(&frame->pool, ASYNC_FOREVER) != 0;
         attempt++)
        async__backoff(attempt);
}

typedef struct {
    ASYNC_FUTURE_VOID;
    async_future_t *child;
} discard_t;

static async_poll_t discard_poll(discard_t *self, async_context_t *cx) {
    return async_future_drop(self->child, cx);
}

ASYNC_LEAF(discard_t, discard_poll, discard_poll);

int async_runtime_main(async_future_t *future, const async_runtime_options_t *options) {
    if (async__current_get()) return ASYNC_EDEADLK;
    frame_t frame = {0};
    int error = open_all(&frame, options ? *options : (async_runtime_options_t){0});
    if (error) {
        discard_t discard = ASYNC_NEW(discard_t, .child = future);
        (void)async_block_on(&discard.future);
    } else {
        error = async_runtime_block_on(&frame.runtime, future);
        close_runtime(&frame.runtime);
    }
    close_services(&frame);
    return error;
}
