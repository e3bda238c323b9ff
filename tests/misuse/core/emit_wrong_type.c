/* SPDX-License-Identifier: MIT */
/* An emitted value is assigned to an item.
 *
 * gcc: error: incompatible type
 * clang: error: incompatible type
 */
#include "sample.h"

typedef struct {
    ASYNC_GENERATOR(int);
} numbers_t;

ASYNC_FN(numbers_t) {
    ASYNC_BEGIN;
#if MISTAKE
    ASYNC_EMIT(fetch());
#else
    ASYNC_EMIT(produce());
#endif
    ASYNC_END;
}
