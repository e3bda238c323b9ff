/* SPDX-License-Identifier: MIT */
#ifndef DEMO_PRIMES_H
#define DEMO_PRIMES_H

#include <libasync/libasync.h>

enum { PRIME_PARTS = 4 };

typedef ASYNC_ONESHOT(long) prime_answer_t;

/* `out` is the number of primes from `next` up to, but not including, `end`. */
typedef struct {
    ASYNC_CORO(long);
    long next, end;
} prime_range_t;

/* Counts the primes below `limit`, in parallel on its executor, and sends the count to `answer`. */
typedef struct {
    ASYNC_CORO_VOID;
    long limit;
    prime_answer_t *answer;
    prime_range_t parts[PRIME_PARTS];
    async_parallel_node_t nodes[PRIME_PARTS];
    async_join_parallel_t join;
} prime_count_t;

ASYNC_DECLARE(prime_count_t);

#endif
