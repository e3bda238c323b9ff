/* SPDX-License-Identifier: MIT */
#include "doubler.h"

ASYNC_EXTERN_FN(doubler_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->leaf, scripted(self->script));
    ASYNC_RETURN(2 * self->leaf.out);
    ASYNC_END;
}
