/* SPDX-License-Identifier: MIT */
/* gcov writes its counts at exit(), but forked children end by _exit(). The coverage build links
 * this into every program and library, each of which keeps its own counts, with --wrap=_exit. */
#include <stdlib.h>

void write_counts(void) __asm__("__gcov_dump");
_Noreturn void wrapped_exit(int status) __asm__("__wrap__exit");

__attribute__((constructor)) static void write_counts_at_quick_exit(void) {
    if (at_quick_exit(write_counts)) abort();
}

_Noreturn void wrapped_exit(int status) { quick_exit(status); }
