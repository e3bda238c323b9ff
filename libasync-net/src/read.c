/* SPDX-License-Identifier: MIT */
#include <libasync/read.h>
