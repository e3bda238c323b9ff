/* SPDX-License-Identifier: MIT */
/** @file
 * All of libasync-net: the runtime, addresses and sockets.
 */
#ifndef LIBASYNC_NET_H
#define LIBASYNC_NET_H

#include <libasync/datagrams.h>
#include <libasync/dial.h>
#include <libasync/host.h>
#include <libasync/pipe.h>
#include <libasync/resolver.h>
#include <libasync/runtime.h>
#include <libasync/serve.h>
#include <libasync/signal.h>
#include <libasync/signal_set.h>
#include <libasync/tcp.h>
#include <libasync/udp.h>
#include <libasync/unix.h>
#include <libasync/watch.h>

#endif
