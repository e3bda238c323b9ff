/* SPDX-License-Identifier: MIT */
/* How every kind of join tallies the ends of its children. */
#ifndef LIBASYNC_TALLY_H
#define LIBASYNC_TALLY_H

#include <libasync/internal/assert.h>
#include <libasync/join.h>

/* Counts a child that ended with `error`, and returns whether that stops the rest. */
static inline bool tally_record(async__tally_t *tally, int error) {
    tally->ended++;
    tally->succeeded += error == 0;
    if (!tally->error && !(tally->stopping && error == ASYNC_ECANCELED)) tally->error = error;
    bool decides = !tally->stopping && (tally->mode == ASYNC_JOIN_FIRST_END ||
                                        (tally->mode == ASYNC_JOIN_FIRST_ERROR && error));
    if (decides) tally->stopping = tally->decided = true;
    return decides;
}

static inline int tally_result(const async__tally_t *tally, size_t count) {
    ASYNC__ASSERT(tally->succeeded <= tally->ended && tally->succeeded <= count);
    if (tally->error || tally->decided) return tally->error;
    return tally->succeeded == count ? 0 : ASYNC_ECANCELED;
}

#endif
