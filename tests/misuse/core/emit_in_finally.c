/* SPDX-License-Identifier: MIT */
/* The clean-up may run with nobody to take an item.
 *
 * gcc: error: not_allowed_in_ASYNC_FINALLY
 * clang: error: not_allowed_in_ASYNC_FINALLY
 */
#include "sample.h"

typedef struct {
    ASYNC_GENERATOR(int);
} numbers_t;

ASYNC_FN(numbers_t) {
    ASYNC_BEGIN;
    ASYNC_EMIT(1);
    ASYNC_FINALLY {
#if MISTAKE
        ASYNC_EMIT(2);
#endif
    }
    ASYNC_END;
}
