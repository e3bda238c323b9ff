/* SPDX-License-Identifier: MIT */
/* An any-slot holds only small futures.
 *
 * gcc: error: too big.*field of its own
 * clang: error: too big.*field of its own
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT(self->op, async_run_on(cx->executor, &self->a.future));
#else
    AWAIT(self->op, async_shield(&self->a.future));
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
