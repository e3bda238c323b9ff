/* SPDX-License-Identifier: MIT */
/* Failing in ASYNC_FINALLY would run it again.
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
        ASYNC_FAIL(ASYNC_EPIPE);
#else
        self->error = ASYNC_EPIPE;
#endif
    }
    ASYNC_END;
}
