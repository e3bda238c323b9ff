/* SPDX-License-Identifier: MIT */
/* The two process-wide hooks, and what happens without them. */
#include "task.h"
#include FORM_SYSTEM_H

static async_panic_hook_t *panic_hook;
static async_unhandled_hook_t *unhandled_hook;

async_panic_hook_t *async_panic_set_hook(async_panic_hook_t *hook) {
    async_panic_hook_t *previous = panic_hook;
    panic_hook = hook;
    return previous;
}

async_unhandled_hook_t *async_unhandled_set_hook(async_unhandled_hook_t *hook) {
    async_unhandled_hook_t *previous = unhandled_hook;
    unhandled_hook = hook;
    return previous;
}

void async_panic(const char *file, int line, const char *message) {
    if (panic_hook) panic_hook(file, line, message);
    if (!panic_hook) print_report("%s:%d: libasync panic: %s\n", file, line, message);
    stop_program();
}

void async__report_unhandled(const char *name, int error) {
    if (unhandled_hook) unhandled_hook(name, error);
    if (!unhandled_hook)
        print_report("libasync: detached task %s failed: %s\n", name, async_strerror(error));
}
