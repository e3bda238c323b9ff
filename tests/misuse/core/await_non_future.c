/* SPDX-License-Identifier: MIT */
/* Only a future can be awaited.
 *
 * gcc: error: member 'future'
 * clang: error: not a structure or union
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT(self->number, produce());
#else
    AWAIT(self->a, fetch());
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
