/* SPDX-License-Identifier: MIT */
#include <libasync/promise.h>
