/* SPDX-License-Identifier: MIT */
#include <libasync/cancel.h>
