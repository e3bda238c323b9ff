/* SPDX-License-Identifier: MIT */
#include "test.h"

/* Any thread may use a waker, as the blocking pool's do. */
#if defined __GCC_ATOMIC_INT_LOCK_FREE && __GCC_ATOMIC_INT_LOCK_FREE == 2
#define ADD(counter, amount) ((void)__atomic_fetch_add(&(counter), amount, __ATOMIC_RELAXED))
#else
#define ADD(counter, amount) ((void)((counter) += (amount)))
#endif

static void spy_wake(void *data, uintptr_t tag) {
    (void)tag;
    ADD(((spy_t *)data)->wakes, 1);
}

static void spy_clone(void *data, uintptr_t tag) {
    (void)tag;
    ADD(((spy_t *)data)->clones, 1);
}

static void spy_drop(void *data, uintptr_t tag) {
    (void)tag;
    ADD(((spy_t *)data)->clones, -1);
}

void spy_init(spy_t *spy) {
    *spy = (spy_t){.target = {.wake = spy_wake, .clone = spy_clone, .drop = spy_drop, .data = spy}};
    spy->cx = async_context(async_waker(&spy->target, 0));
}

uint32_t test_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33);
}
