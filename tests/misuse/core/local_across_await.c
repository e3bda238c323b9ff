/* SPDX-License-Identifier: MIT */
/* A local is gone when the coroutine resumes.
 *
 * gcc: error: jump-misses-init
 * clang: error: uninitialized
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    int number = produce();
    AWAIT(self->a, fetch());
    consume(number);
#else
    self->number = produce();
    AWAIT(self->a, fetch());
    consume(self->number);
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
