/* SPDX-License-Identifier: MIT */
/* ASYNC_FINALLY cannot see the locals of the body, which may never have run.
 *
 * gcc: error: 'number' undeclared
 * clang: error: undeclared identifier 'number'
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
    int number = produce();
    ASYNC_RETURN(number);
#if MISTAKE
    ASYNC_FINALLY { consume(number); }
#else
    ASYNC_FINALLY { consume(self->out); }
#endif
    ASYNC_END;
}
