/* SPDX-License-Identifier: MIT */
#include <libasync/notify.h>
