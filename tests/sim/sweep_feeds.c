/* SPDX-License-Identifier: MIT */
/* The cancel sweep over broadcasts and latests. */
#include "sweep.h"

static ASYNC_BROADCAST(int) news;
typedef ASYNC_LATEST(int) level_t;
static level_t level;

static void send_news(int turn) { MUST(async_broadcast_send(&news, &(int){7 + turn})); }

SWEEP(broadcast_receive) {
    static int storage[2];
    int item = 0;
    MUST(async_broadcast_init(&news, storage, 2));
    async_broadcast_cursor_t cursor = async_broadcast_subscribe(&news);
    async_broadcast_receive_t future = async_broadcast_receive(&news, &cursor, &item);
    if (!sweep(future, send_news)) MUST(async_broadcast_try_receive(&news, &cursor, &item));
    EXPECT(item == 7);
    MUST(async_broadcast_try_receive(&news, &cursor, &item));
    EXPECT(item == 8);
}

static void set_level(int turn) {
    if (turn == 0) MUST(async_latest_set(&level, &(int){7}));
}

SWEEP(latest_receive) {
    int value = 0;
    level = (level_t){0};
    async_latest_cursor_t cursor = {0};
    async_latest_receive_t future = async_latest_receive(&level, &cursor, &value);
    if (!sweep(future, set_level)) MUST(async_latest_try_receive(&level, &cursor, &value));
    EXPECT(value == 7 && async_latest_try_receive(&level, &cursor, &value) == ASYNC_EEMPTY);
}
