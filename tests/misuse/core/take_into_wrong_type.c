/* SPDX-License-Identifier: MIT */
/* A task's result is copied only into a variable of its own type.
 *
 * gcc: error: invalid operands
 * clang: error: not pointers to compatible types
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    float result = 0;
#else
    int result = 0;
#endif
    ASYNC_RETURN(async_task_take_into(&self->task, &self->a, &result));
    ASYNC_END;
}
