/* SPDX-License-Identifier: MIT */
#include <libasync/resolver.h>
