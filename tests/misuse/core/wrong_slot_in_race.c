/* SPDX-License-Identifier: MIT */
/* The slot of an arm holds one type of future.
 *
 * gcc: error: incompatible types
 * clang: error: incompatible type
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT_RACE(self->race, (self->a, fetch()), (self->yield, fetch()));
#else
    AWAIT_RACE(self->race, (self->a, fetch()), (self->b, fetch()));
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
