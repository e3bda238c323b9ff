/* SPDX-License-Identifier: MIT */
/* A plain return with no value would skip ASYNC_FINALLY.
 *
 * gcc: error: 'return' with no value
 * clang: error: should return a value
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    if (produce()) return;
#else
    if (produce()) ASYNC_RETURN(1);
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
