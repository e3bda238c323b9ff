/* SPDX-License-Identifier: MIT */
/* Sparing busy tasks the system calls that idle sockets would cost. A part of reactor.c.
 *
 * An executor with runnable tasks looks at its drivers every few rounds, which may be several times
 * in a microsecond. Once a long series of waits has found nothing, a reactor that is `paced_`
 * leaves out the looks that come soon after one that it made. Any event ends the series, so sockets
 * that are in use are looked at as often as ever. A wait that may sleep is never left out.
 *
 * The members used here belong to the thread that parks.
 */
#ifndef LIBASYNC_NET_PACE_H
#define LIBASYNC_NET_PACE_H

#include <libasync/internal/backend.h>

/* reactor.h states these. */
enum { PACE_QUIET_WAITS = 255, PACE_GAP_NS = 20000, PACE_MOST_LEFT_OUT = 63 };

static inline bool pace_is_quiet(const async_reactor_t *reactor) {
    return reactor->empty_waits_ == PACE_QUIET_WAITS && reactor->paced_;
}

/* For a quiet reactor: whether to leave out the look that is due at `now_ns`. */
static inline bool pace_leaves_out(async_reactor_t *reactor, int64_t now_ns) {
    if ((uintptr_t)now_ns - reactor->looked_ns_ < PACE_GAP_NS &&
        reactor->looks_left_out_ < PACE_MOST_LEFT_OUT) {
        reactor->looks_left_out_++;
        return true;
    }
    return false;
}

/* The gap runs from the end of a look, or a system whose calls are slow would never get one. */
static inline void pace_note_look(async_reactor_t *reactor, int64_t end_ns) {
    reactor->looks_left_out_ = 0;
    reactor->looked_ns_ = (uintptr_t)end_ns;
}

/* Takes the result of a back end's wait, and returns the park's. */
static inline int pace_note_wait(async_reactor_t *reactor, int result) {
    if (result != ASYNC__WAIT_EMPTY) {
        reactor->empty_waits_ = 0;
        return result;
    }
    if (reactor->empty_waits_ < PACE_QUIET_WAITS) reactor->empty_waits_++;
    return 0;
}

#endif
