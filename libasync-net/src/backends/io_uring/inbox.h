/* SPDX-License-Identifier: MIT */
/* A socket's inbox: the buffers that its receives have filled and no read has emptied, in a circle
 * whose links are the ring's. All of this is under the back end's lock.
 *
 * Bytes that fit in the last buffer are moved there. Any two neighbours thus have more than one
 * buffer's worth, and an inbox has at most five buffers, however its peer cuts up the stream.
 */
#ifndef LIBASYNC_IO_URING_INBOX_H
#define LIBASYNC_IO_URING_INBOX_H

#include "ring.h"
#include <string.h>

static inline void inbox_add(ring_t *ring, async__job_t *job, uint16_t buffer, uint16_t size,
                             bool cut_short) {
    ASYNC__ASSERT(buffer < ring->buffer_count && size > 0 && size <= BUFFER_SIZE);
    chunk_t added = {.next = buffer, .size = size, .cut_short = cut_short};
    if (job->holding) {
        chunk_t *last = &ring->chunks[job->buffer];
        if (last->size + size <= BUFFER_SIZE) {
            memcpy(buffer_at(ring, job->buffer) + last->size, buffer_at(ring, buffer), size);
            last->size = (uint16_t)(last->size + size);
            last->cut_short = cut_short;
            provide_buffer(ring, buffer);
            return;
        }
        added.next = last->next;
        last->next = buffer;
    }
    ring->chunks[buffer] = added;
    job->buffer = buffer;
    job->holding = true;
}

static inline uint16_t inbox_first(const ring_t *ring, const async__job_t *job) {
    ASYNC__ASSERT(job->holding);
    return ring->chunks[job->buffer].next;
}

/* Gives the first buffer back to the kernel. */
static inline void inbox_remove(ring_t *ring, async__job_t *job) {
    uint16_t first = inbox_first(ring, job);
    ring->chunks[job->buffer].next = ring->chunks[first].next;
    if (first == job->buffer) job->holding = false;
    job->offset = 0;
    provide_buffer(ring, first);
}

#endif
