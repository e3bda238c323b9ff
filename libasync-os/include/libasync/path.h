/* SPDX-License-Identifier: MIT */
/** @file
 * Paths: looking at, renaming, removing and replacing what a name refers to.
 *
 *     AWAIT_TRY(self->op, async_path_replace("state.json", self->text, self->size));
 *
 * Each is one job on async_context_blocking_pool(), and fails with ASYNC_ENOPOOL where there is
 * none. Any task may call them. Paths are UTF-8 on Windows too, and NULL is ASYNC_EINVAL. What a
 * call is given is borrowed until its future is Ready.
 *
 * Dropped: a job that has not begun is withdrawn. One that has is waited for, and its result is
 * reported, so ASYNC_ECANCELED means that nothing was changed.
 */
#ifndef LIBASYNC_PATH_H
#define LIBASYNC_PATH_H

#include <libasync/internal/call.h>

ASYNC__BEGIN_DECLS

/** What a name refers to. */
typedef enum async_path_kind_t {
    ASYNC_PATH_OTHER,     /**< A device, a pipe or a socket. */
    ASYNC_PATH_FILE,      /**< A regular file. */
    ASYNC_PATH_DIRECTORY, /**< A directory. */
    ASYNC_PATH_LINK       /**< A symbolic link, or a junction. Only a listing reports these. */
} async_path_kind_t;

/** What async_path_stat() finds. */
typedef struct async_stat_t {
    uint64_t size;          /**< In bytes. It means little for anything but a regular file. */
    int64_t modified_ns;    /**< Since 1970 UTC, held within the years 1677 to 2262. */
    async_path_kind_t kind; /**< What it is. */
    /** As for `chmod`. Windows gives 0666 for a file, 0444 if read-only, 0777 for a directory. */
    uint32_t permissions;
    ASYNC__SPARE(2)
} async_stat_t;

/** `out` describes what the path refers to. */
typedef struct async_path_stat_t {
    ASYNC_FUTURE(async_stat_t);
    const char *path_;
    async__call_t call_;
} async_path_stat_t;

/** Looks at `path`, following symbolic links. A link to nothing is ASYNC_ENOENT. */
ASYNC__API ASYNC__MUST_USE async_path_stat_t async_path_stat(const char *path);

/** A change to what a path refers to. */
typedef struct async_path_change_t {
    ASYNC_FUTURE_VOID;
    const char *path_;
    const void *data_;
    size_t number_;
    int kind_;
    async__call_t call_;
} async_path_change_t;

/**
 * Gives a file, link or directory the name `to`, in one step, in place of any file that has it.
 * Both must be on one file system. A directory may take the place of an empty one, though on
 * Windows that may take two steps. Nothing is synced.
 */
ASYNC__API ASYNC__MUST_USE async_path_change_t async_path_rename(const char *from, const char *to);

/**
 * Removes a file, even a read-only one; a link, and not what it points to; or an empty directory.
 * Any other directory is ASYNC_ENOTEMPTY.
 */
ASYNC__API ASYNC__MUST_USE async_path_change_t async_path_remove(const char *path);

/**
 * Makes one directory, whose parent must exist. A name that is taken is ASYNC_EEXIST. `permissions`
 * is as for `mkdir`, but 0 means 0777: the umask is taken from it, and Windows ignores it.
 */
ASYNC__API ASYNC__MUST_USE async_path_change_t async_path_make_directory(const char *path,
                                                                         unsigned permissions);

/**
 * Makes `data` the whole of the file `path`. A reader sees, and a crash leaves, all of the old
 * contents or all of the new; after success, the new. It writes a temporary file in the same
 * directory, syncs it, renames it, and syncs the directory.
 *
 * The file keeps its permissions, and its owner and group if this process may give them; a new one
 * gets 0666 less the umask. On Windows it keeps its access list. Other attributes are not kept, and
 * other hard links keep the old contents. A symbolic link stays, and the file that it points to is
 * replaced. A directory is ASYNC_EISDIR, and a device or pipe ASYNC_EINVAL.
 *
 * A group that cannot be kept passes on no more than others had. On Windows a link to nothing is
 * itself replaced, and a file that is open is ASYNC_EACCES or ASYNC_EBUSY, unless it is on NTFS and
 * was opened to allow deleting.
 *
 * A failure leaves the old file and no temporary, except that if only the last sync fails, the new
 * contents are in place but may not survive a crash.
 *
 * Dropped: stops and removes the temporary, or, if it is too late for that, finishes and succeeds.
 */
ASYNC__API ASYNC__MUST_USE async_path_change_t async_path_replace(const char *path,
                                                                  const void *data, size_t size);

ASYNC__END_DECLS

#endif
