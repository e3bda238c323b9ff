/* SPDX-License-Identifier: MIT */
#include <libasync/sync.h>

int main(void) {
    static ASYNC_ONESHOT(int) oneshot;
    int value = 0;
    async_oneshot_send(&oneshot, &(int){7});
    return async_oneshot_try_receive(&oneshot, &value) || value != 7;
}
