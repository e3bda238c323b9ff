/* SPDX-License-Identifier: MIT */
/* The calls that core makes on a POSIX system. A part of port_hosted.c. */
#ifndef LIBASYNC_HOSTED_POSIX_H
#define LIBASYNC_HOSTED_POSIX_H

#include <sched.h>
#include <string.h>
#include <time.h>

static void yield_thread(void) { sched_yield(); }
static void sleep_briefly(void) { nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL); }

static const char *describe_os_error(int number) { return strerror(number); }

#endif
