/* SPDX-License-Identifier: MIT */
/* A list of futures is made of futures.
 *
 * gcc: error: member 'future'
 * clang: error: not a structure or union
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT(self->race, async_select(async_futures_array(&self->number, 1)));
#else
    AWAIT(self->race, async_select(async_futures_array(&self->a, 1)));
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
