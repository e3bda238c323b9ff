/* SPDX-License-Identifier: MIT */
/* A coroutine that is declared in a header. */
#ifndef TESTS_DOUBLER_H
#define TESTS_DOUBLER_H

#include "script.h"

typedef struct {
    ASYNC_CORO(int);
    script_t *script;
    scripted_t leaf;
} doubler_t;

ASYNC_DECLARE(doubler_t);

#endif
