/* SPDX-License-Identifier: MIT */
/* The critical section of the board's form on a host. There is one thread and nothing to mask, so
 * it checks what a board would get wrong silently: every exit must undo the latest entry. */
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
