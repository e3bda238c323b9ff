/* SPDX-License-Identifier: MIT */
#include <libasync/tls.h>
