/* SPDX-License-Identifier: MIT */
/* The wheel is private, so it is compiled in here. */
#include "../../libasync-time/src/queue_wheel.c" /* NOLINT(bugprone-suspicious-include) */

#include "queue_model.h"
