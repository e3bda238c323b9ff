/* SPDX-License-Identifier: MIT */
/* A coroutine has one ASYNC_FINALLY.
 *
 * gcc: error: duplicate case value
 * clang: error: duplicate case value
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
    ASYNC_RETURN(0);
#if MISTAKE
    ASYNC_FINALLY { consume(1); }
    ASYNC_FINALLY { consume(2); }
#else
    ASYNC_FINALLY {
        consume(1);
        consume(2);
    }
#endif
    ASYNC_END;
}
