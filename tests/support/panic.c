/* SPDX-License-Identifier: MIT */
#include "panic.h"

#ifndef __wasm__
caught_panic_t caught_panic;

static async_panic_hook_t *outer_hook;

static void jump_back(const char *file, int line, const char *message) {
    caught_panic.file = file;
    caught_panic.line = line;
    caught_panic.message = message;
    longjmp(caught_panic.jump, 1);
}

void panic_catch_begin(void) {
    caught_panic.message = NULL;
    outer_hook = async_panic_set_hook(jump_back);
}

void panic_catch_end(void) { (void)async_panic_set_hook(outer_hook); }
#endif

bool text_contains(const char *text, const char *words) {
    for (; text && *text; text++) {
        size_t same = 0;
        while (words[same] && words[same] == text[same]) same++;
        if (!words[same]) return true;
    }
    return false;
}
