/* SPDX-License-Identifier: MIT */
#include <libasync/semaphore.h>
