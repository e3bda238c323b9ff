/* SPDX-License-Identifier: MIT */
/* Two software interrupts. HIGH preempts LOW, and the timer of machine.h preempts both. */
#ifndef TESTS_LEVELS_H
#define TESTS_LEVELS_H

enum { LOW, HIGH, LEVELS };

/* Enables both, with one handler. */
void levels_start(void (*handler)(int level));

void levels_pend(int level);

#endif
