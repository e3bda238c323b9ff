/* SPDX-License-Identifier: MIT */
#include <libasync/tls.h>

int main(void) {
    async_tls_config_t config;
    int error = async_tls_config_init(&config, &(async_tls_options_t){0});
    async_tls_config_close(&config);
    return error != 0;
}
