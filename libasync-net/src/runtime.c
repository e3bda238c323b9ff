/* SPDX-License-Identifier: MIT */
/* The runtime. Its `executor` is the first member of its local executor or of its pool. */
#include <libasync/internal/backend.h>
#include <libasync/internal/fork.h>
#include <libasync/internal/port.h>
#include <libasync/runtime.h>

static int refuse(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    (void)executor, (void)task, (void)after;
    return ASYNC_ESHUTDOWN;
}

/* The executor's, after a failed initialisation and once the runtime is abandoned. */
static const async_executor_ops_t absent_ops = {.admit = refuse};

static void start_local(async_runtime_t *runtime, async_order_t order) {
    async_timers_init(&runtime->timers_, &runtime->reactor.park);
    async_timers_batch_clock_reads(&runtime->timers_);
    async_local_init(&runtime->local_, &runtime->timers_.park);
    if (order == ASYNC_ORDER_WAKE) async_local_use_wake_order(&runtime->local_);
}

static int start_pool(async_runtime_t *runtime, const async_runtime_options_t *options) {
    int error = async_pool_init(&runtime->pool_, options->workers, options->worker_count,
                                &runtime->reactor.park);
    if (!error) return 0;
    async_reactor_close(&runtime->reactor);
    runtime->executor.ops = &absent_ops;
    return error;
}

int async_runtime_init(async_runtime_t *runtime, const async_runtime_options_t *options) {
    static const async_runtime_options_t defaults = {0};
    if (!options) options = &defaults;
    runtime->executor.ops = &absent_ops;
    runtime->pooled_ = options->worker_count > 0;
    if ((runtime->pooled_ && options->reactor.one_thread) ||
        (unsigned)options->order > ASYNC_ORDER_WAKE) {
        runtime->reactor = (async_reactor_t){0};
        return ASYNC_EINVAL;
    }
    int error = async_reactor_init(&runtime->reactor, &options->reactor);
    if (error) return error;
    runtime->reactor.blocking_pool_ = options->blocking_pool;
    runtime->reactor.resolver_ = options->resolver;
    runtime->reactor.runtime_ = runtime;
    if (runtime->pooled_) return start_pool(runtime, options);
    start_local(runtime, options->order);
    return 0;
}

async_runtime_t *async_context_runtime(const async_context_t *cx) {
    return cx->reactor ? cx->reactor->runtime_ : NULL;
}

async_timers_t *async_runtime_timers(async_runtime_t *runtime) {
    return runtime->pooled_ ? &runtime->pool_.timers_ : &runtime->timers_;
}

/* A child may go on with a runtime that has no threads and no sockets, as a daemon does that forks
 * after its set-up. Any other is the parent's, and the child lets go of it. */
static void settle_after_fork(async_runtime_t *runtime) {
    async_reactor_t *reactor = &runtime->reactor;
    if (!async__is_inherited(reactor->generation_) || !reactor->backend_) return;
    bool at_rest = !runtime->pooled_ && !reactor->waiting_ && reactor->socket_count_ == 0 &&
                   async__current_get() != &runtime->executor;
    if (at_rest && reactor->backend_->reopen && reactor->backend_->reopen(reactor) == 0)
        reactor->generation_ = async__generation;
    else
        async_runtime_abandon(runtime);
}

int async_runtime_run(async_runtime_t *runtime) {
    settle_after_fork(runtime);
    if (runtime->executor.ops == &absent_ops) return ASYNC_ESHUTDOWN;
    return runtime->pooled_ ? async_pool_wait_idle(&runtime->pool_, ASYNC_FOREVER)
                            : async_local_run(&runtime->local_);
}

int async_runtime_block_on(async_runtime_t *runtime, async_future_t *future) {
    settle_after_fork(runtime);
    if (runtime->executor.ops == &absent_ops) return ASYNC_ESHUTDOWN;
    return runtime->pooled_ ? async_pool_block_on(&runtime->pool_, future)
                            : async_local_block_on(&runtime->local_, future);
}

async_fd_t async_runtime_descriptor(const async_runtime_t *runtime) {
    const async__backend_t *backend = runtime->reactor.backend_;
    return runtime->pooled_ || !backend || backend->may_wait ? -1 : runtime->reactor.fd_;
}

int async_runtime_step(async_runtime_t *runtime, int64_t *timeout_ns) {
    *timeout_ns = 0;
    settle_after_fork(runtime);
    if (!runtime->reactor.backend_) return ASYNC_ESHUTDOWN;
    if (runtime->pooled_) return ASYNC_ENOTSUP;
    runtime->reactor.empty_waits_ = 0; /* so that no wait is left out: see pace.h */
    int error = async_local_turn(&runtime->local_, 0);
    /* A completion back end submits what the round queued only when it next waits. */
    if (!error) error = async_park_wait(&runtime->reactor.park, 0);
    /* This comes last because it asks for an unpark, which a later wait would swallow. */
    if (!error && !async_local_has_ready(&runtime->local_))
        *timeout_ns = async_timers_park_timeout(&runtime->timers_);
    return error;
}

int async_runtime_close(async_runtime_t *runtime, int64_t timeout_ns) {
    if (async__is_inherited(runtime->reactor.generation_)) async_runtime_abandon(runtime);
    if (!runtime->reactor.backend_) return 0;
    int error = runtime->pooled_ ? async_pool_close(&runtime->pool_, timeout_ns)
                                 : async_local_close(&runtime->local_, timeout_ns);
    return error ? error : async_reactor_close(&runtime->reactor);
}

/* It takes no lock: a thread that the child lacks may have held any of them. */
void async_runtime_abandon(async_runtime_t *runtime) {
    if (runtime->reactor.backend_) runtime->reactor.backend_->close(&runtime->reactor);
    if (async__current_get() == &runtime->executor) async__current_set(NULL);
    runtime->reactor = (async_reactor_t){0};
    runtime->executor.ops = &absent_ops;
}
