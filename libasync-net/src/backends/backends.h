/* SPDX-License-Identifier: MIT */
/* The back ends that talk to an operating system. */
#ifndef LIBASYNC_BACKENDS_H
#define LIBASYNC_BACKENDS_H

#include <libasync/internal/backend.h>

extern const async__backend_t async__epoll_backend;
extern const async__backend_t async__io_uring_backend;
extern const async__backend_t async__io_uring_one_thread_backend;
extern const async__backend_t async__kqueue_backend;
extern const async__backend_t async__poll_backend;

#endif
