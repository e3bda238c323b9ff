/* SPDX-License-Identifier: MIT */
/* A slot holds one type of future.
 *
 * gcc: error: incompatible types
 * clang: error: incompatible type
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT(self->yield, fetch());
#else
    AWAIT(self->a, fetch());
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
