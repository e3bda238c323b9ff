/* SPDX-License-Identifier: MIT */
/* A loop counter is a local across the await in its loop.
 *
 * gcc: error: jump-misses-init
 * clang: error: uninitialized
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    for (int i = 0; i < 3; i++) AWAIT(self->a, fetch());
#else
    for (self->number = 0; self->number < 3; self->number++) AWAIT(self->a, fetch());
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
