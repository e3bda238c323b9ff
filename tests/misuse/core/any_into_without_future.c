/* SPDX-License-Identifier: MIT */
/* An any-slot does not say what was put there.
 *
 * gcc: error: read it with ASYNC_AS
 * clang: error: read it with ASYNC_AS
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT_INTO(self->number, self->op);
#else
    AWAIT_TRY(self->op);
    self->number = ASYNC_AS(self->op, fetch_t).out;
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
