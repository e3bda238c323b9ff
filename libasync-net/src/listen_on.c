/* SPDX-License-Identifier: MIT */
/* Listening by name, or on every interface. */
#include "address_text.h"
#include "host_name.h"
#include <libasync/any.h>
#include <libasync/dial.h>

#define OPTIONS_KEPT sizeof(((async_tcp_listen_on_t *)NULL)->options_)

_Static_assert(sizeof(async_tcp_listen_on_t) <= sizeof(async_any_t), "it fits in an any-slot");
_Static_assert(offsetof(async_socket_options_t, spare_) <= OPTIONS_KEPT &&
                   OPTIONS_KEPT <= sizeof(async_socket_options_t),
               "only spare words of the options are left out");

/* Whether an IPv6 socket can take IPv4 too. */
#if defined(__OpenBSD__) || defined(__DragonFly__)
#define HAS_DUAL_STACK false
#else
#define HAS_DUAL_STACK true
#endif

/* Any other error ends the search: to go on from a port that is taken would start a second server
 * beside the first. */
static bool is_not_ours(int error) {
    return error == ASYNC_ENOTSUP || error == ASYNC_EADDRNOTAVAIL;
}

static int listen_everywhere(async_tcp_listener_t *listener, async_reactor_t *reactor,
                             uint16_t port, const async_socket_options_t *options) {
    int error = ASYNC_ENOTSUP;
    if (HAS_DUAL_STACK || options->ipv6_only)
        error = async_tcp_listen(listener, reactor, async_address_any(ASYNC_IPV6, port), options);
    if (!is_not_ours(error) || options->ipv6_only) return error;
    return async_tcp_listen(listener, reactor, async_address_any(ASYNC_IPV4, port), options);
}

static int listen_on_first(async_tcp_listener_t *listener, async_reactor_t *reactor,
                           const async_address_t *addresses, int count,
                           const async_socket_options_t *options) {
    static const uint16_t families[] = {ASYNC_IPV4, ASYNC_IPV6};
    int error = ASYNC_EADDRNOTAVAIL;
    for (size_t turn = 0; turn < 2; turn++)
        for (int i = 0; i < count && is_not_ours(error); i++)
            if (addresses[i].family == families[turn])
                error = async_tcp_listen(listener, reactor, addresses[i], options);
    return error;
}

static int try_listen(async_tcp_listen_on_t *self, async_context_t *cx) {
    async_socket_options_t options = {0};
    memcpy(&options, self->options_, OPTIONS_KEPT);
    uint16_t port = 0;
    if (self->text_ && read_port(skip_space(self->text_), &port))
        return async_context_spend(cx)
                   ? listen_everywhere(self->listener_, cx->reactor, port, &options)
                   : ASYNC_EINPROGRESS;

    async_address_t addresses[ASYNC_MAX_ADDRESSES];
    int count = async__host_poll_text(&self->resolve_, self->text_, addresses, cx);
    if (count < 0) return count;
    return listen_on_first(self->listener_, cx->reactor, addresses, count, &options);
}

static async_poll_t listen_on_poll(async_tcp_listen_on_t *self, async_context_t *cx) {
    int error = try_listen(self, cx);
    if (error == ASYNC_EINPROGRESS) return ASYNC_PENDING;
    if (error) *self->listener_ = (async_tcp_listener_t){0};
    return async_future_finish(&self->future, error);
}

static async_poll_t listen_on_drop(async_tcp_listen_on_t *self, async_context_t *cx) {
    return async_future_drop(&self->resolve_.future, cx);
}

ASYNC_LEAF(async_tcp_listen_on_t, listen_on_poll, listen_on_drop);

async_tcp_listen_on_t async_tcp_listen_on(async_tcp_listener_t *listener, const char *text,
                                          const async_socket_options_t *options) {
    async_tcp_listen_on_t self =
        ASYNC_NEW(async_tcp_listen_on_t, .listener_ = listener, .text_ = text);
    if (options) memcpy(self.options_, options, OPTIONS_KEPT);
    return self;
}
