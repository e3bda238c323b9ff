/* What the library's own parks for a board share, so that a wake can unpark them with a store.
 *
 * Such a park begins as an async_board_park_t does, and has async__board_unpark() as its `unpark`.
 * It tests `unparked_` with interrupts masked before it sleeps, and clears it before it unmasks.
 */
#ifndef LIBASYNC_INTERNAL_BOARD_PARK_H
#define LIBASYNC_INTERNAL_BOARD_PARK_H

#include <libasync/internal/port.h>

ASYNC__BEGIN_DECLS

/* Given this timeout, a tick park only fires the timers that are due, and any handler may call it.
 */
#define ASYNC__FIRE_ONLY (-1)

#if ASYNC_HOSTED
static inline void async__board_unpark(async_park_t *park) {
    async__store(&ASYNC_CONTAINER_OF(park, async_board_park_t, park)->unparked_, 1, RELAXED);
}
#else
ASYNC__API void async__board_unpark(async_park_t *park);

/* How a timer queue begins. Its park is the only one whose `timers` is its own address. */
typedef struct async__timers_head_t {
    async_park_t park;
    async_park_t *inner;
} async__timers_head_t;

/* Unparks such a park, or a timer queue round one. Returns false for any other park. */
static ASYNC__INLINE_ON_BOARDS bool async__unpark_in_place(async_park_t *park) {
    if ((void *)park->timers == park)
        park = *(async_park_t **)(void *)((char *)park + offsetof(async__timers_head_t, inner));
    if (!park || park->ops->unpark != async__board_unpark) return false;
    void *unparked = (char *)park + offsetof(async_board_park_t, unparked_);
    async__store((uint32_t *)unparked, 1, RELAXED);
    return true;
}
#endif

ASYNC__END_DECLS

#endif
