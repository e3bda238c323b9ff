/* SPDX-License-Identifier: MIT */
/** @file
 * All of libasync-time: the timer queue, sleeps, intervals, timeouts, ticks and the virtual clock.
 */
#ifndef LIBASYNC_TIME_H
#define LIBASYNC_TIME_H

#include <libasync/copy.h>
#include <libasync/core.h>
#include <libasync/idle_limit.h>
#include <libasync/interval.h>
#include <libasync/rtos_park.h>
#include <libasync/sleep.h>
#include <libasync/tick_park.h>
#include <libasync/ticks.h>
#include <libasync/timeout.h>
#include <libasync/timers.h>
#include <libasync/virtual_clock.h>

#endif
