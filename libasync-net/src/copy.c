/* SPDX-License-Identifier: MIT */
#include <libasync/copy.h>
