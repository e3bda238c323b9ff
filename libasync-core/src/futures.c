/* SPDX-License-Identifier: MIT */
#include <libasync/futures.h>

static void require_apart(const async_future_t *a, const async_future_t *b) {
    if (a == b)
        ASYNC_PANIC("two arms share an address: take them out of the union, or use two slots");
}

async_futures_t async_futures2(async_future_t *a, async_future_t *b) {
    require_apart(a, b);
    return (async_futures_t){.count = 2, .few_ = {a, b}};
}

async_futures_t async_futures3(async_future_t *a, async_future_t *b, async_future_t *c) {
    require_apart(a, b);
    require_apart(a, c);
    require_apart(b, c);
    return (async_futures_t){.count = 3, .few_ = {a, b, c}};
}

async_futures_t async_futures_pointers(async_future_t *const *pointers, size_t count) {
    return (async_futures_t){.count = count, .stride_ = 1, .pointers_ = pointers};
}

async_futures_t async__futures_array(void *array, size_t stride, size_t count) {
    return (async_futures_t){.count = count, .stride_ = stride, .array_ = array};
}
