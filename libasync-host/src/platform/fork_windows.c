/* SPDX-License-Identifier: MIT */
/* Windows has no fork. */
#include <libasync/internal/fork.h>

void async__thread_on_fork(void (*forget)(void)) { (void)forget; }
