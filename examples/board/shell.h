/* SPDX-License-Identifier: MIT */
/* Prompts for commands on the console, and runs them. */
#ifndef SHELL_H
#define SHELL_H

#include <libasync/core.h>

int shell_start(async_executor_t *executor);

#endif
