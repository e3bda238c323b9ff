/* SPDX-License-Identifier: MIT */
/* A coroutine for the samples to define, and something for it to await and call. */
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include <libasync/core.h>

typedef struct {
    ASYNC_FUTURE(int);
} fetch_t;

ASYNC__MUST_USE fetch_t fetch(void);
int produce(void);
void consume(int value);

typedef struct {
    ASYNC_CORO(int);
    int number;
    fetch_t a, b;
    async_any_t op;
    async_yield_t yield;
    async_select_t race;
    async_task_t task;
    async_task_join_t join;
} sample_t;

ASYNC_DECLARE(sample_t);

#endif
