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
    static long result;
#else
    static int result;
#endif
    AWAIT(self->join, async_task_join_into(&self->task, &self->a, &result));
    ASYNC_RETURN(0);
    ASYNC_END;
}
