/* SPDX-License-Identifier: MIT */
#include <libasync/runtime.h>

int async_runtime_init(async_runtime_t *runtime, const async_runtime_options_t *options) {
    int error = async_reactor_init(&runtime->reactor, options ? &options->reactor : NULL);
    if (error) return error;
    async_timers_init(&runtime->timers, &runtime->reactor.park);
    async_timers_batch_clock_reads(&runtime->timers);
    async_local_init(&runtime->local_, &runtime->timers.park);
    runtime->executor = &runtime->local_.executor;
    return 0;
}

int async_runtime_run(async_runtime_t *runtime) { return async_local_run(&runtime->local_); }

int async_runtime_block_on(async_runtime_t *runtime, async_future_t *future) {
    return async_local_block_on(&runtime->local_, future);
}

int async_runtime_close(async_runtime_t *runtime, int64_t timeout_ns) {
    int error = async_local_close(&runtime->local_, timeout_ns);
    return error ? error : async_reactor_close(&runtime->reactor);
}
