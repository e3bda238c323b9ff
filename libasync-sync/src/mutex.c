/* SPDX-License-Identifier: MIT */
#include <libasync/mutex.h>
