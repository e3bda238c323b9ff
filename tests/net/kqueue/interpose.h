/* SPDX-License-Identifier: MIT */
/* Included before a source of the library, this sends its system calls to system.c, and with
 * DOUBLE_AS_MACOS selects its code for macOS. The headers that must not see the macros come first.
 */
#ifndef TESTS_KQUEUE_INTERPOSE_H
#define TESTS_KQUEUE_INTERPOSE_H

#include "system.h"
#include <errno.h>
#include <fcntl.h>
#include <libasync/internal/backend.h>
#include <libasync/net.h>
#include <net/if.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define accept(...) double_accept(__VA_ARGS__)
#define fcntl(...) double_fcntl(__VA_ARGS__)
#define fstat(...) double_fstat(__VA_ARGS__)
#define poll(...) double_poll(__VA_ARGS__)
#define recvmsg(...) double_recvmsg(__VA_ARGS__)
#define sendto(...) double_sendto(__VA_ARGS__)
#define setsockopt(...) double_setsockopt(__VA_ARGS__)

/* None of these systems has the code that is for Linux alone. */
#undef __linux__

#ifdef DOUBLE_AS_MACOS
#define __APPLE__ 1 /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define F_SETNOSIGPIPE DOUBLE_SETNOSIGPIPE
#define F_GETNOSIGPIPE DOUBLE_GETNOSIGPIPE
#define writev(...) double_writev(__VA_ARGS__)
#endif

#endif
