/* SPDX-License-Identifier: MIT */
/* Returning from ASYNC_FINALLY would run it again.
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
        ASYNC_RETURN(1);
#else
        self->out = 1;
#endif
    }
    ASYNC_END;
}
