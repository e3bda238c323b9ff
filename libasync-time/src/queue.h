/* SPDX-License-Identifier: MIT */
/* Timers in order of deadline. queue_wheel.c and queue_heap.c each implement this. Deadlines and
 * times run from 0 to just short of ASYNC_FOREVER. A zeroed timer is in no queue. */
#ifndef LIBASYNC_QUEUE_H
#define LIBASYNC_QUEUE_H

#include <libasync/internal/assert.h>
#include <libasync/internal/port.h>
#include <libasync/internal/timer.h>

/* The deadline may have passed. */
void async__queue_insert(async__queue_t *queue, async__timer_t *timer);

void async__queue_remove(async__queue_t *queue, async__timer_t *timer);

#if ASYNC__TIMER_WHEEL
#include "queue_wheel.h"
#else
#include "queue_heap.h"
#endif

#endif
