/* SPDX-License-Identifier: MIT */
/* A generator's items go only into a variable of their type.
 *
 * gcc: error: the item is of another type
 * clang: error: the item is of another type
 */
#include "sample.h"

typedef struct {
    ASYNC_GENERATOR(int);
} numbers_t;

extern numbers_t numbers;
extern char letter;

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT_EACH(letter, self->op, numbers) consume(letter);
#else
    AWAIT_EACH(self->number, self->op, numbers) consume(self->number);
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
