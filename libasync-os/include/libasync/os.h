/* SPDX-License-Identifier: MIT */
/** @file
 * All of libasync-os: files, paths, the standard streams and child processes.
 */
#ifndef LIBASYNC_OS_H
#define LIBASYNC_OS_H

#include <libasync/directory.h>
#include <libasync/file.h>
#include <libasync/net.h>
#include <libasync/path.h>
#include <libasync/process.h>
#include <libasync/send_file.h>
#include <libasync/standard.h>

#endif
