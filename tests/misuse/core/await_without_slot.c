/* SPDX-License-Identifier: MIT */
/* A future needs a slot to stay in.
 *
 * gcc: error: lvalue required
 * clang: error: cannot take the address
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT(fetch());
#else
    AWAIT(self->a, fetch());
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
