/* SPDX-License-Identifier: MIT */
#include <libasync/core.h>
