/* SPDX-License-Identifier: MIT */
#include "proxy.h"

static const async_socket_options_t upstream_options = {.no_delay = true, .keep_alive = true};

ASYNC_FN(relay_t) {
    const proxy_config_t *config = self->config;
    ASYNC_BEGIN;
    AWAIT_TRY_WITHIN(
        self->timeout, config->connect_ns, self->connect,
        async_tcp_connect_host(config->resolver, config->host, config->port, &upstream_options));
    AWAIT_TRY(self->copy, async_copy_both(&self->client.stream, &self->connect.out.stream,
                                          self->buffer, sizeof self->buffer, config->idle_ns));
    ASYNC_FINALLY {
        AWAIT(self->close, async_tcp_close(&self->connect.out));
        AWAIT(self->close, async_tcp_close(&self->client));
    }
    ASYNC_END;
}

ASYNC_FN(acceptor_t) {
    proxy_t *proxy = self->proxy;
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_INTO(self->next, self->acquire, async_slab_acquire(&proxy->slab));
        ASYNC_INIT(self->next->relay, relay_t);
        do {
            AWAIT(self->accept, async_tcp_accept(&proxy->listener));
            /* Out of descriptors or memory: clients wait in the backlog until some are back. */
            if (self->accept.error) AWAIT_TRY(self->pause, async_sleep(ASYNC_MS(50)));
        } while (self->accept.error);

        self->next->relay.config = &proxy->config;
        self->next->relay.client = async_tcp_take(&self->accept.out);
        ASYNC_TRY(async_spawn_with(
            cx->executor, &self->next->task, &self->next->relay.future,
            &(async_spawn_options_t){.group = &proxy->relays, .hooks = &proxy->slab.hooks}));
        self->next = NULL;
    }
    ASYNC_FINALLY {
        if (self->next) AWAIT_DROP(self->next->relay);
        async_slab_release(&proxy->slab, self->next);
    }
    ASYNC_END;
}

ASYNC_EXTERN_FN(proxy_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(async_slab_init(&self->slab, self->slots, sizeof *self->slots, self->slot_count));
    self->relays = async_group(0);
    self->acceptor = ASYNC_NEW(acceptor_t, .proxy = self);
    AWAIT_TRY(self->race, async_select(async_futures2(self->stop, &self->acceptor.future)));

    AWAIT(self->close, async_tcp_listener_close(&self->listener));
    AWAIT_WITHIN(self->drain, self->config.drain_ns, self->relays); /* then they are aborted */
    ASYNC_FINALLY { /* each of these does nothing if it has been done */
        AWAIT(self->close, async_tcp_listener_close(&self->listener));
        AWAIT_DROP(self->relays);
    }
    ASYNC_END;
}
