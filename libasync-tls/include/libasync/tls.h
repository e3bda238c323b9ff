/* SPDX-License-Identifier: MIT */
/** @file
 * TLS over any stream.
 */
#ifndef LIBASYNC_TLS_H
#define LIBASYNC_TLS_H

#include <libasync/stream.h>

#endif
