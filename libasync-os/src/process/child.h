/* SPDX-License-Identifier: MIT */
/* What a system supplies for child processes.
 *
 * A child is looked at without being reaped. So its id, which is its group's too, stays ours until
 * async__child_reap(), the last thing that a close does with it. */
#ifndef LIBASYNC_OS_CHILD_H
#define LIBASYNC_OS_CHILD_H

#include <libasync/process.h>

#define ASYNC__NO_STATUS ((async_process_status_t){.code = -1})

/* Sets the id and the pipes of a zeroed `process`. After an error nothing is left open. */
int async__child_spawn(async_process_t *process, const char *const *arguments,
                       const async_process_options_t *options);

/* Opens `exit_`, which is readable once the child has ended, or leaves it closed if it cannot. */
void async__child_watch(async_process_t *process);

/* Returns 0 if the child has ended, ASYNC_EINPROGRESS if not, or an error if it has been reaped. */
int async__child_look(const async_process_t *process, async_process_status_t *status);

/* These send nothing once someone else has reaped the child. */
int async__child_signal(const async_process_t *process, int number);
void async__child_terminate(const async_process_t *process);
void async__child_kill(const async_process_t *process);

/* Whether others still run in the group of a child that has ended; true if there is no telling. */
bool async__child_has_survivors(const async_process_t *process);

/* Sets `status`. It blocks if the child has not ended. */
void async__child_reap(async_process_t *process);

#endif
