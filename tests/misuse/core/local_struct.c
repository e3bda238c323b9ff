/* SPDX-License-Identifier: MIT */
/* A local struct is gone when the coroutine resumes.
 *
 * gcc: error: jump-misses-init
 * clang: missed
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    struct {
        int number;
    } local = {produce()};
    AWAIT(self->a, fetch());
    consume(local.number);
#else
    self->number = produce();
    AWAIT(self->a, fetch());
    consume(self->number);
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
