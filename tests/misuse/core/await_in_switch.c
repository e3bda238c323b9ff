/* SPDX-License-Identifier: MIT */
/* An await's resume point would belong to the user's switch.
 *
 * gcc: error: duplicate case value
 * clang: error: duplicate case value
 */
#include "sample.h"

ASYNC_EXTERN_FN(sample_t) {
    ASYNC_BEGIN;
#if MISTAKE
    switch (self->number) {
    case 0: AWAIT(self->a, fetch());
    }
#else
    if (self->number == 0) AWAIT(self->a, fetch());
#endif
    ASYNC_RETURN(0);
    ASYNC_END;
}
