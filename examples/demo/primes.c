/* SPDX-License-Identifier: MIT */
#include "primes.h"

static bool is_prime(long number) {
    for (long divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0) return false;
    return number >= 2;
}

ASYNC_FN(prime_range_t) {
    ASYNC_BEGIN;
    for (; self->next < self->end; self->next++) {
        self->out += is_prime(self->next);
        if (self->next % 10000 == 0) ASYNC_YIELD; /* where an abort can reach it */
    }
    ASYNC_RETURN(self->out);
    ASYNC_END;
}

static long total(const prime_range_t parts[PRIME_PARTS]) {
    long count = 0;
    for (int i = 0; i < PRIME_PARTS; i++) count += parts[i].out;
    return count;
}

ASYNC_EXTERN_FN(prime_count_t) {
    ASYNC_BEGIN;
    for (int i = 0; i < PRIME_PARTS; i++)
        self->parts[i] = ASYNC_NEW(prime_range_t, .next = self->limit * i / PRIME_PARTS,
                                   .end = self->limit * (i + 1) / PRIME_PARTS);
    AWAIT_TRY(self->join,
              async_join_parallel(cx->executor, async_futures_array(self->parts, PRIME_PARTS),
                                  self->nodes, ASYNC_JOIN_FIRST_ERROR));
    ASYNC_TRY(async_oneshot_send(self->answer, &(long){total(self->parts)}));
    ASYNC_FINALLY { async_oneshot_close(self->answer); }
    ASYNC_END;
}
