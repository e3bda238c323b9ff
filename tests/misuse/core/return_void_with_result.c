/* SPDX-License-Identifier: MIT */
/* A coroutine that has a result must give one.
 *
 * gcc: error: use ASYNC_RETURN
 * clang: error: use ASYNC_RETURN
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    ASYNC_RETURN_VOID;
#else
    ASYNC_RETURN(1);
#endif
    ASYNC_END;
}
