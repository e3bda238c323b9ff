/* SPDX-License-Identifier: MIT */
/* A slot that was acquired late could not be found in an any-slot.
 *
 * gcc: error: would leak.*field of its own
 * clang: error: would leak.*field of its own
 */
#include "sample.h"

extern async_slab_t slab;
extern async_slab_acquire_t acquire;

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT_RACE(self->race, (self->op, async_slab_acquire(&slab)), (self->a, fetch()));
#else
    AWAIT_RACE(self->race, (acquire, async_slab_acquire(&slab)), (self->op, fetch()));
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
