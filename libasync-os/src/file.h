/* SPDX-License-Identifier: MIT */
/* A file's state.
 *
 * `lock_` guards `phase_`, the counts, `owners_`, `read_overlapped_` and `closer_`. An operation
 * counts in `users_` from its first poll until it is Ready, and the close waits for 0. So the
 * descriptor is never closed, and its number reused, under a system call.
 *
 * Only the pool's threads take the other two locks, which are held across system calls that the
 * kernel would run one at a time anyway. `position_lock_` makes the rewind after a dropped read one
 * step with the call that follows it. `sync_lock_` guards `sync_error_`: a system reports a failed
 * write-back to just one sync, and another that ran beside it must not succeed.
 *
 * A file that waits for a peer is a pipe, and uses none of this. */
#ifndef LIBASYNC_OS_FILE_H
#define LIBASYNC_OS_FILE_H

#include <libasync/file.h>

enum { FILE_PHASE_CLOSED, FILE_PHASE_OPEN, FILE_PHASE_CLOSING };

typedef enum {
    OPERATION_READ,  /* these two also index `owners_` and `requests_` */
    OPERATION_WRITE, /* whose `data` is the async_write_t */
    OPERATION_SEEK,
    OPERATION_READ_AT,
    OPERATION_WRITE_AT,
    OPERATION_SIZE,
    OPERATION_TRUNCATE,
    OPERATION_SYNC
} file_operation_t;

extern const async_stream_ops_t async__file_stream_ops;

/* Keeps the descriptor open until async__file_leave(). Returns 0, ASYNC_ECLOSED, or ASYNC_ENOTSUP
 * for a file that is a pipe. */
int async__file_enter(async_file_t *file);
void async__file_leave(async_file_t *file);

/* On the pool: carries out the async__file_request_t that holds `call`. */
int async__file_run(async__call_t *call);

/* Puts back the bytes of a dropped read. The caller has the position to itself. */
int async__file_rewind(async_file_t *file);

#endif
