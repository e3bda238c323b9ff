/* SPDX-License-Identifier: MIT */
/* The race and join statements take two or three arms.
 *
 * gcc: error: takes_two_or_three_arms
 * clang: error: takes_two_or_three_arms
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT_RACE(self->race, (self->a, fetch()));
#else
    AWAIT_RACE(self->race, (self->a, fetch()), (self->b, fetch()));
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
