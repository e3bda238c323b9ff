/* SPDX-License-Identifier: MIT */
/* What a board would supply, for running its form on a host. There is one thread and nothing to
 * mask, so the critical section only checks that every exit undoes the latest entry. */
#include <libasync/error.h>
#include <libasync/park.h>
#include <stdio.h>
#include <stdlib.h>

/* Keeps the saved value from being 0, which a lock that was never taken holds. */
enum { OUTSIDE = 0x1000 };

static uint32_t level = OUTSIDE;

static void require(bool condition, const char *mistake) {
    if (condition) return;
    (void)fprintf(stderr, "critical section: %s\n", mistake);
    abort();
}

uint32_t async_critical_enter(void) { return level++; }

void async_critical_exit(uint32_t saved) {
    require(saved == --level, "an exit does not match the latest entry");
}

__attribute__((destructor)) static void require_outside(void) {
    require(level == OUTSIDE, "the program ended inside it");
}

/* Without a hook, a board's panic is a trap that says nothing. */
static void print_panic(const char *file, int line, const char *message) {
    (void)fprintf(stderr, "%s:%d: libasync panic: %s\n", file, line, message);
}

__attribute__((constructor)) static void set_panic_hook(void) {
    (void)async_panic_set_hook(print_panic);
}
