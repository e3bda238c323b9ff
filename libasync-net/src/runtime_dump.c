/* SPDX-License-Identifier: MIT */
/* Apart from runtime.c, so that a program which never dumps does not link the code for it. */
#include <libasync/runtime.h>

async_counters_t async_runtime_counters(async_runtime_t *runtime) {
    return runtime->pooled_ ? async_pool_counters(&runtime->pool_)
                            : async_local_counters(&runtime->local_);
}

void async_runtime_dump(async_runtime_t *runtime, const async_writer_t *writer) {
    if (runtime->pooled_)
        async_pool_dump(&runtime->pool_, writer);
    else
        async_local_dump(&runtime->local_, writer);
}
