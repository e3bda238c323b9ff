/* SPDX-License-Identifier: MIT */
#include <libasync/tls.h>

/* A handshake over a closed stream gets as far as OpenSSL's first message. */
int main(void) {
    static async_tls_t tls;
    async_stream_t closed = {0};
    async_tls_config_t config;
    if (async_tls_config_init(&config, NULL) != 0) return 1;

    async_context_t cx = async_context_noop();
    async_tls_handshake_t handshake = async_tls_connect(&tls, &closed, "localhost", &config);
    (void)async_future_poll(&handshake.future, &cx);
    async_close_t close = async_close(&tls);
    (void)async_future_poll(&close.future, &cx);
    async_tls_config_close(&config);
    return handshake.error != ASYNC_ECLOSED || close.error != 0;
}
