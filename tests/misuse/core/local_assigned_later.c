/* SPDX-License-Identifier: MIT */
/* A local with no initialiser is lost too.
 *
 * gcc: error: uninitialized
 * gcc -O0: missed
 * clang: error: uninitialized
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    int number;
    number = produce();
    AWAIT(self->a, fetch());
    consume(number);
#else
    self->number = produce();
    AWAIT(self->a, fetch());
    consume(self->number);
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
