/* SPDX-License-Identifier: MIT */
#include <libasync/rwlock.h>
