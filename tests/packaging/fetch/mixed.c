/* SPDX-License-Identifier: MIT */
/* A program with panic texts, on libraries without. It prints what its hook is told, and aborts. */
#undef ASYNC_NO_PANIC_TEXT
#include <libasync/core.h>
#include <stdio.h>

static void report(const char *file, int line, const char *message) {
    printf("%s %s %s\n", file, line > 0 ? "line" : "nowhere", message);
    fflush(stdout);
}

int main(void) {
    async_context_t cx = async_context_noop();
    async_any_t slot = {0};
    async_panic_set_hook(report);
    ASYNC_PUT(slot, async_ready(ASYNC_EPIPE));
    if (async_future_poll(&slot.future, &cx) != ASYNC_READY) return 1;
    if (ASYNC_AS(slot, async_ready_t).error != ASYNC_EPIPE) return 1;
    (void)async_future_poll(&slot.future, &cx);
    return 0;
}
