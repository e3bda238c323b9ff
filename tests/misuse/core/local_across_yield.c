/* SPDX-License-Identifier: MIT */
/* A yield loses locals, as an await does.
 *
 * gcc: error: jump-misses-init
 * clang: error: uninitialized
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    int number = produce();
    ASYNC_YIELD;
    consume(number);
#else
    self->number = produce();
    ASYNC_YIELD;
    consume(self->number);
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
