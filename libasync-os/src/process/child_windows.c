/* SPDX-License-Identifier: MIT */
/* No child is ever started on Windows, so only the first of these is called. */
#include "child.h"

int async__child_spawn(async_process_t *process, const char *const *arguments,
                       const async_process_options_t *options) {
    (void)process, (void)arguments, (void)options;
    return ASYNC_ENOTSUP;
}

int async__child_look(const async_process_t *process, async_process_status_t *status) {
    (void)process, (void)status;
    return ASYNC_ENOTSUP;
}

int async__child_signal(const async_process_t *process, int number) {
    (void)process, (void)number;
    return ASYNC_ENOTSUP;
}

bool async__child_has_survivors(const async_process_t *process) {
    (void)process;
    return false;
}

void async__child_watch(async_process_t *process) { (void)process; }
void async__child_terminate(const async_process_t *process) { (void)process; }
void async__child_kill(const async_process_t *process) { (void)process; }
void async__child_reap(async_process_t *process) { (void)process; }
