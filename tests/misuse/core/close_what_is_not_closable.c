/* SPDX-License-Identifier: MIT */
/* Only what has a close can be closed.
 *
 * gcc: error: no member named .stream
 * clang: error: no member named .stream
 */
#include "sample.h"

extern async_reader_t reader;

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    AWAIT_CLOSE(self->op, &reader, &self->task);
#else
    AWAIT_CLOSE(self->op, &reader, &reader.stream);
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
