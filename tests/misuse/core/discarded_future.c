/* SPDX-License-Identifier: MIT */
/* A future that is never awaited does nothing.
 *
 * gcc: warning: unused-result
 * clang: warning: unused-result
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    async_yield();
#else
    AWAIT(self->yield, async_yield());
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
