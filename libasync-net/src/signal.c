/* SPDX-License-Identifier: MIT */
#include <libasync/signal.h>
