/* SPDX-License-Identifier: MIT */
#include <libasync/oneshot.h>
