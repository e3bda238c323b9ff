/* SPDX-License-Identifier: MIT */
/* A TRY form in ASYNC_FINALLY would run it again.
 *
 * gcc: error: not_allowed_in_ASYNC_FINALLY
 * clang: error: not_allowed_in_ASYNC_FINALLY
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
    ASYNC_RETURN(0);
    ASYNC_FINALLY {
#if MISTAKE
        AWAIT_TRY(self->a, fetch());
#else
        AWAIT(self->a, fetch());
#endif
    }
    ASYNC_END;
}
