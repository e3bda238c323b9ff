/* SPDX-License-Identifier: MIT */
/* ASYNC_INIT would write past a slot of another type.
 *
 * gcc: error: not compatible with any
 * clang: error: not compatible with any
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    ASYNC_INIT(self->a, sample_t);
#else
    static sample_t other;
    ASYNC_INIT(other, sample_t);
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
