/* SPDX-License-Identifier: MIT */
#include "test.h"

static void spy_wake(void *data, uintptr_t tag) {
    (void)tag;
    ((spy_t *)data)->wakes++;
}

static void spy_clone(void *data, uintptr_t tag) {
    (void)tag;
    ((spy_t *)data)->clones++;
}

static void spy_drop(void *data, uintptr_t tag) {
    (void)tag;
    ((spy_t *)data)->clones--;
}

void spy_init(spy_t *spy) {
    *spy = (spy_t){.target = {.wake = spy_wake, .clone = spy_clone, .drop = spy_drop, .data = spy}};
    spy->cx = async_context(async_waker(&spy->target, 0));
}

uint32_t test_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33);
}
