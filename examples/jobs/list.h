/* SPDX-License-Identifier: MIT */
/* The list of jobs: a stream with a command on each line that is not blank. */
#ifndef EXAMPLES_JOBS_LIST_H
#define EXAMPLES_JOBS_LIST_H

#include <libasync/core.h>
#include <libasync/mutex.h>

#define LONGEST_LINE 131071 /* Linux takes no longer argument */

typedef struct {
    async_reader_t reader;
    async_mutex_t turn;
    unsigned long lines, jobs; /* how many have been read */
    bool ended;
    const char *fault; /* what was wrong with the last line, which ended the list; or NULL */
    char buffer[LONGEST_LINE + sizeof "\xef\xbb\xbf\r\n"];
} list_t;

/* Copies the next command to `command`. `out` is its number, from 1, or 0 at the end of the list.
 * Several may wait at once. Dropped: has taken no command. */
typedef struct {
    ASYNC_CORO(unsigned long);
    list_t *list;
    char *command; /* with room for LONGEST_LINE and a NUL */
    async_mutex_lock_t lock;
    async_read_until_t line;
} take_t;

ASYNC_DECLARE(take_t);

#endif
