/* SPDX-License-Identifier: MIT */
/* What a system supplies for paths and directories. These block, and return 0 or an error code. */
#ifndef LIBASYNC_OS_PLATFORM_PATHS_H
#define LIBASYNC_OS_PLATFORM_PATHS_H

#include <libasync/path.h>

int async__os_stat(const char *path, async_stat_t *found);
int async__os_rename(const char *from, const char *to);
int async__os_remove(const char *path);
int async__os_make_directory(const char *path, unsigned permissions);

/* Gives up, with ASYNC_ECANCELED, if `job` is cancelled before the rename. */
int async__os_replace(const char *path, const void *data, size_t size,
                      const async_blocking_job_t *job);

/* Room for the longest name in a directory, which is that of macOS or of FUSE, and its zero. */
enum { ASYNC__NAME_SIZE = 1025 };

/* Also reads the first entry, as Windows must. A failure leaves nothing to close. */
int async__os_directory_open(const char *path, void **handle, char name[ASYNC__NAME_SIZE],
                             async_path_kind_t *kind);

/* Reads one entry, which may be "." or "..". At the end the name is empty. */
int async__os_directory_read(void *handle, char name[ASYNC__NAME_SIZE], async_path_kind_t *kind);

/* Has nothing to write, and so does not wait for the disk. */
void async__os_directory_close(void *handle);

/* For the systems, from path.c. */

enum {
    ASYNC__TEMPORARY_SIZE = 32,
    ASYNC__TEMPORARY_TRIES = 100,
    ASYNC__REPLACE_STEP = 1 << 20 /* bytes written between looks at whether a job is cancelled */
};

/* A new name for a temporary file. It is short, so that it fits beside a name of any length. */
void async__temporary_name(char name[ASYNC__TEMPORARY_SIZE], uint32_t process_id);

/* A time in nanoseconds, or the nearest that an int64_t holds. */
int64_t async__file_time_ns(int64_t seconds, int64_t nanoseconds);

#endif
