/* SPDX-License-Identifier: MIT */
/* The any-slot's checks at run time. */
#include <libasync/any.h>

static bool same_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

/* ASYNC_READY_WITH() makes a future of any type, under the name of async_ready_t. Either name is
 * "?" if it comes from a file that was compiled with ASYNC_NO_PANIC_TEXT. */
static bool may_be(const char *name, const char *type) {
    return *name == '?' || *type == '?' || same_text(name, type) ||
           same_text(name, ASYNC__TEXT("async_ready_t"));
}

void *async__any_as(async_any_t *slot, const char *type, const char *file, int line) {
    const async_future_ops_t *ops = slot->future.ops;
    if (!ops || !may_be(ops->name, type))
        async_panic(file, line,
                    ASYNC__TEXT("the slot holds another type: name the future that was put there"));
    return slot;
}

void async__any_in_use(void) {
    ASYNC_PANIC("this slot holds an unfinished future: await or drop that, or use a second slot");
}
