/* SPDX-License-Identifier: MIT */
/* What async_close() takes in this layer besides streams: see close.h. Each starts with a stream
 * that only the library uses, for its `close`. */
#ifndef LIBASYNC_INTERNAL_OS_CLOSABLE_H
#define LIBASYNC_INTERNAL_OS_CLOSABLE_H

#include <libasync/close.h>

struct async_directory_t;
struct async_process_t;

#undef ASYNC__OS_CLOSABLES
#define ASYNC__OS_CLOSABLES(X, argument)                       \
    X(struct async_directory_t, async__stream_close, argument) \
    X(struct async_process_t, async__stream_close, argument)

#endif
