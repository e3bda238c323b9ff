/* SPDX-License-Identifier: MIT */
#include <libasync/internal/board_park.h>
#include <libasync/internal/interrupts.h>

static async_board_park_t *board_park_of(async_park_t *park) {
    return ASYNC_CONTAINER_OF(park, async_board_park_t, park);
}

static int64_t board_now(async_park_t *park) {
    const async_board_t *board = board_park_of(park)->board_;
    return board->now ? board->now() : 0;
}

/* An interrupt after the check stays pending, and so ends the sleep at once. */
static int board_park(async_park_t *park, int64_t timeout_ns) {
    async_board_park_t *self = board_park_of(park);
    if (timeout_ns <= 0) return 0;
    uint32_t saved = interrupts_mask();
    if (!async__load(&self->unparked_, RELAXED)) self->board_->sleep(timeout_ns);
    interrupts_restore(saved);
    async__store(&self->unparked_, 0, RELAXED);
    return 0;
}

#if !ASYNC_HOSTED
void async__board_unpark(async_park_t *park) {
    async__store(&board_park_of(park)->unparked_, 1, RELAXED);
}
#endif

const async_park_ops_t async__board_park_ops = {board_now, board_park, async__board_unpark};

void async_board_park_init(async_board_park_t *park, const async_board_t *board) {
    /* Member by member, this is half the code of a compound literal. */
    park->park.ops = &async__board_park_ops;
    park->park.timers = NULL;
    park->park.reactor = NULL;
    park->board_ = board;
    park->unparked_ = 0;
}
