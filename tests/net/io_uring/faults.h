/* SPDX-License-Identifier: MIT */
/* Stand-ins in front of liburing and libc, which count calls and fail on demand. */
#ifndef TESTS_NET_IO_URING_FAULTS_H
#define TESTS_NET_IO_URING_FAULTS_H

/* Each makes the next such call fail with that error number, and is then 0 again. */
extern int setup_failure, submit_failure, epoll_failure;

/* Submits, and plain reads, writes and interruptions. */
extern _Atomic int system_calls;

#endif
