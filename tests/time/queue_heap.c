/* SPDX-License-Identifier: MIT */
/* The heap is private and built only for boards, so it is compiled in here. */
#define ASYNC__TIMER_WHEEL 0
#include "../../libasync-time/src/queue_heap.c" /* NOLINT(bugprone-suspicious-include) */

#include "queue_model.h"
