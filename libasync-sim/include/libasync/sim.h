/* SPDX-License-Identifier: MIT */
/** @file
 * All of libasync-sim: a seeded scheduler, a simulated network and the cancel sweep.
 */
#ifndef LIBASYNC_SIM_H
#define LIBASYNC_SIM_H

#include <libasync/net.h>
#include <libasync/scenario.h>
#include <libasync/simulation.h>

#endif
