/* SPDX-License-Identifier: MIT */
#include <libasync/libasync.h>

typedef struct {
    ASYNC_CORO(int);
    async_mutex_t mutex;
    async_mutex_lock_t lock;
    async_sleep_t sleep;
} work_t;

ASYNC_FN(work_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->lock, async_mutex_lock(&self->mutex));
    AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(1)));
    ASYNC_RETURN(7);
    ASYNC_FINALLY { async_mutex_unlock(&self->lock.out); }
    ASYNC_END;
}

int main(void) {
    async_runtime_t runtime;
    work_t work = ASYNC_NEW(work_t);
    return async_runtime_init(&runtime, NULL) || async_runtime_block_on(&runtime, &work.future) ||
           work.out != 7 || async_runtime_close(&runtime, ASYNC_FOREVER);
}
