/* SPDX-License-Identifier: MIT */
#include <libasync/os.h>

int main(void) {
    async_ready_t ready = async_ready(0);
    return async_runtime_main(&ready.future, NULL) != 0;
}
