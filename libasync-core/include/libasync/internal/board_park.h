/* What the library's own parks for a board share, so that a wake can unpark them with a store.
 *
 * Such a park begins as an async_board_park_t does, and has async__board_unpark() as its `unpark`.
 * It tests `unparked_` with interrupts masked before it sleeps. It clears it after unmasking, so
 * that the handler which ended this sleep does not end the next as well.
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

/* The address of `unparked_` in such a park. For any other, NULL. */
static ASYNC__INLINE_ON_BOARDS uint32_t *async__park_wake_flag(async_park_t *park) {
    char *flag = (char *)park + offsetof(async_board_park_t, unparked_);
    return park->ops->unpark == async__board_unpark ? (uint32_t *)(void *)flag : NULL;
}
#endif

ASYNC__END_DECLS

#endif
