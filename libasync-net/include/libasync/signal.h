/* SPDX-License-Identifier: MIT */
#include <libasync/future.h>
