/* SPDX-License-Identifier: MIT */
/* A local array is gone when the coroutine resumes.
 *
 * gcc: error: jump-misses-init
 * clang: missed
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    int numbers[] = {produce()};
    AWAIT(self->a, fetch());
    consume(numbers[0]);
#else
    self->number = produce();
    AWAIT(self->a, fetch());
    consume(self->number);
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
