/* SPDX-License-Identifier: MIT */
/** @file
 * All of libasync-net: the runtime, addresses, sockets and streams.
 */
#ifndef LIBASYNC_NET_H
#define LIBASYNC_NET_H

#include <libasync/host.h>
#include <libasync/runtime.h>
#include <libasync/tcp.h>

#endif
