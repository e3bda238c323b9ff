/* SPDX-License-Identifier: MIT */
/* A resume point is a line number.
 *
 * gcc: error: duplicate case value
 * clang: error: duplicate case value
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    /* clang-format off */
    AWAIT(self->a, fetch()); AWAIT(self->b, fetch());
    /* clang-format on */
#else
    AWAIT(self->a, fetch());
    AWAIT(self->b, fetch());
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
