/* SPDX-License-Identifier: MIT */
#include <libasync/channel.h>
