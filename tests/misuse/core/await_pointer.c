/* SPDX-License-Identifier: MIT */
/* A slot is the future itself, not its address.
 *
 * gcc: error: is a pointer
 * clang: error: is a pointer
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
    self->a = fetch();
#if MISTAKE
    AWAIT(&self->a);
#else
    AWAIT(self->a);
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
