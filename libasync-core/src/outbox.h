/* SPDX-License-Identifier: MIT */
/* What the three files of the outbox share.
 *
 * The ring holds `length_` bytes from `head_`. Appenders copy to its end under the lock. The
 * sender, which is the outbox's task, writes from its front with the lock free, and gives that room
 * back only when the write has ended. So the two never touch the same bytes.
 *
 * Only the sender writes to the inner stream. The layer's one writer, `writer_`, gets a flush, a
 * shutdown or a long write by posting a request, which the sender starts once it has written the
 * `ahead_` bytes that came before. Those end where a message ends, so a request splits none.
 *
 *     NONE -> POSTED -> STARTED -> ANSWERED -> NONE
 *                |         `-> RECALLED -^        a drop or a close; the sender drops its operation
 *                `-----------------------^        the same, or an error, before it has started
 *
 * `users_` counts the futures that wait here. A close is not Ready until they have all left.
 */
#ifndef LIBASYNC_SRC_OUTBOX_H
#define LIBASYNC_SRC_OUTBOX_H

#include <libasync/internal/wake.h>
#include <libasync/outbox.h>

/* The sender's `job`. The last three are also the kinds of `request_`. */
enum { JOB_NONE, JOB_RING, JOB_FLUSH, JOB_LONG_WRITE, JOB_SHUTDOWN };

enum { REQUEST_NONE, REQUEST_POSTED, REQUEST_STARTED, REQUEST_RECALLED, REQUEST_ANSWERED };

/* Under the lock. */
static inline void outbox_answer(async_outbox_t *outbox, int error) {
    outbox->request_stage_ = REQUEST_ANSWERED;
    outbox->request_error_ = error;
}

/* Adds the slices' sizes to `size`. The sum stops at SIZE_MAX. */
static inline size_t outbox_total(size_t size, const async_slice_t *slices, size_t count) {
    for (size_t i = 0; i < count; i++)
        size = slices[i].size > SIZE_MAX - size ? SIZE_MAX : size + slices[i].size;
    return size;
}

/* Ends a locked section that has changed the state: unlocks, and wakes whoever can now go on. */
void async__outbox_unlock_and_settle(async_outbox_t *outbox);

/* Under the lock, which it releases: polls the append of `first` and `rest`, whose total is
 * `claim->size`. Returns ASYNC_EINPROGRESS if it waits. */
int async__outbox_poll_claim(async_outbox_t *outbox, async__outbox_claim_t *claim,
                             async_slice_t first, const async_slice_t *rest, size_t rest_count,
                             async_waker_t *spare);

/* Under the lock: counts a claim among `users_`. One that is Pending for want of budget counts too,
 * though it is in no queue. */
void async__outbox_hold_claim(async_outbox_t *outbox, async__outbox_claim_t *claim);

/* Under the lock, which it releases: takes a claim that waits out of the queue. */
void async__outbox_end_claim(async_outbox_t *outbox, async__outbox_claim_t *claim);

/* Spawns the sender. */
int async__outbox_start(async_outbox_t *outbox, async_executor_t *executor);

#endif
