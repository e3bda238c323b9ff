/* SPDX-License-Identifier: MIT */
/* The cancel sweep over dialling and listening by text. */
#include "sweep.h"

static async_tcp_listener_t listeners[2];
static async_tcp_dial_t dial;

static void close_all(bool connected) {
    EXPECT(connected == (dial.out.stream.ops != NULL));
    close_and_wait(async_close(&dial.out));
    for (int i = 0; i < 2; i++) close_and_wait(async_close(&listeners[i]));
}

static async_address_t open_listener(int number, async_address_t address) {
    async_socket_options_t options = {.backlog = 1};
    MUST(async_tcp_listen(&listeners[number], sweep_reactor(), address, &options));
    MUST(async_tcp_listener_address(&listeners[number], &address));
    return address;
}

SWEEP(dial_a_number) {
    async_address_text_t address =
        async_address_format(open_listener(0, async_address_loopback(ASYNC_IPV4, 0)));
    dial = async_tcp_dial(address.text, NULL);
    close_all(sweep(dial, NULL));
}

static void sweep_listen_on(const char *text) {
    async_address_t address;
    async_tcp_listen_on_t future = async_tcp_listen_on(&listeners[0], text, NULL);
    bool listening = sweep(future, NULL);
    count_if_cancelled(future);
    EXPECT(async_tcp_listener_address(&listeners[0], &address) == (listening ? 0 : ASYNC_ECLOSED));
    close_and_wait(async_close(&listeners[0]));
}

SWEEP(listen_on_a_number) { sweep_listen_on("127.0.0.1:0"); }

#ifndef SWEEP_REAL
/* The attempts are silent, refused, slow and quick. The last two connect at about the same time. */
SWEEP(dial_a_race) {
    static async_sim_host_t client, servers[4];
    static const int latencies_ms[] = {0, 10, 125, 0};
    async_address_t address = {.bytes = {10, 0, 0, 9}, .port = 80, .family = ASYNC_IPV4};
    MUST(async_sim_host_init(&client, &simulation, "client", address));
    for (uint8_t i = 0; i < 4; i++) {
        address.bytes[3] = i;
        MUST(async_sim_host_init(&servers[i], &simulation, "db", address));
        async_sim_host_set_latency(&servers[i], ASYNC_MS(latencies_ms[i]));
        if (i >= 2) MUST(async_tcp_listen(&listeners[i - 2], &servers[i].reactor, address, NULL));
    }
    async_sim_host_partition(&servers[0], 1);

    /* The first host has no address, so the subject runs on another. */
    static async_task_t task;
    task = (async_task_t){0};
    dial = async_tcp_dial("db:80", NULL);
    MUST(async_spawn(&client.executor, &task, &dial.future));
    async_sim_set_subject(&simulation, &task);
    async_sim_run(&simulation);
    EXPECT(dial.error == 0 || dial.error == ASYNC_ECANCELED);
    cancelled_runs += async_task_is_aborted(&task);
    completed_runs += !async_task_is_aborted(&task) && dial.error == 0;
    close_all(dial.error == 0);
}

#elif defined(__linux__)
#include "../net/daemon/fake_names.h"

static async_blocking_pool_t pool;
static async_resolver_t resolver;

static void open_resolver(void) {
    static async_blocking_thread_t threads[1];
    static async_resolver_slot_t slots[1];
    MUST(async_blocking_pool_init(&pool, threads, 1));
    MUST(async_resolver_init(&resolver, &pool, slots, 1));
    runtime.reactor.resolver_ = &resolver;
}

static void close_resolver(void) {
    MUST(async_resolver_close(&resolver, PATIENCE_NS));
    MUST(async_blocking_pool_close(&pool, PATIENCE_NS));
}

SWEEP(listen_on_a_name) {
    open_resolver();
    sweep_listen_on("one.test:0");
    close_resolver();
}

/* Runs `dial` with its first delay cut short, so that no run takes 250 ms. */
typedef struct {
    ASYNC_FUTURE_VOID;
} hurry_t;

static async_poll_t hurry_poll(hurry_t *self, async_context_t *cx) {
    if (async_future_poll(&dial.future, cx) == ASYNC_READY)
        return async_future_finish(&self->future, dial.error);
    if (dial.started_ == 1) async_sleep_reset(&dial.delay_, 0);
    return ASYNC_PENDING;
}

static async_poll_t hurry_drop(hurry_t *self, async_context_t *cx) {
    if (async_future_drop(&dial.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async_future_finish(&self->future, dial.error);
}

ASYNC_LEAF(hurry_t, hurry_poll, hurry_drop);

/* Linux does not answer for a listener whose backlog is full, and a backlog of 1 holds two. */
SWEEP(dial_past_a_silent_address) {
    async_address_t good = open_listener(0, async_address_loopback(ASYNC_IPV4, 0));
    async_address_t silent = good, peer;
    silent.bytes[3] = 2;
    open_listener(1, silent);
    async_tcp_connect_t fillers[2];
    for (int i = 0; i < 2; i++) {
        fillers[i] = async_tcp_connect(silent, NULL);
        MUST(await(fillers[i]));
    }

    char text[32];
    (void)snprintf(text, sizeof text, "two.test:%u", good.port);
    open_resolver();
    dial = async_tcp_dial(text, NULL);
    hurry_t hurry = ASYNC_NEW(hurry_t);
    bool connected = sweep(hurry, NULL);
    if (connected)
        EXPECT(async_tcp_peer_address(&dial.out, &peer) == 0 && async_address_equal(peer, good));
    close_resolver();
    for (int i = 0; i < 2; i++) close_and_wait(async_close(&fillers[i].out));
    close_all(connected);
}
#endif
