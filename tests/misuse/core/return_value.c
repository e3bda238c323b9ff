/* SPDX-License-Identifier: MIT */
/* A plain return would skip ASYNC_FINALLY.
 *
 * gcc: error: use_ASYNC_RETURN_instead_of_return
 * clang: error: use_ASYNC_RETURN_instead_of_return
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    if (produce()) return 1;
#else
    if (produce()) ASYNC_RETURN(1);
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
