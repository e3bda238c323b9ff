/* SPDX-License-Identifier: MIT */
/* The result of a future in an any-slot keeps its type.
 *
 * gcc: error: another type: give the variable
 * clang: error: another type: give the variable
 */
#include "sample.h"

extern char letter;

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT_INTO(letter, self->op, fetch());
#else
    AWAIT_INTO(self->number, self->op, fetch());
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
