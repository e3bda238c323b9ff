/* SPDX-License-Identifier: MIT */
/** @file
 * All of libasync-sync: channels, byte rings, promises, locks, notifications and cancel tokens.
 */
#ifndef LIBASYNC_SYNC_H
#define LIBASYNC_SYNC_H

#include <libasync/broadcast.h>
#include <libasync/byte_ring.h>
#include <libasync/cancel.h>
#include <libasync/channel.h>
#include <libasync/core.h>
#include <libasync/latest.h>
#include <libasync/mutex.h>
#include <libasync/notify.h>
#include <libasync/oneshot.h>
#include <libasync/promise.h>
#include <libasync/rwlock.h>
#include <libasync/semaphore.h>
#include <libasync/until.h>

#endif
