/* SPDX-License-Identifier: MIT */
#include "world.h"
#include "../proxy/proxy.h"
#include "peers.h"
#include <string.h>

enum { CLIENTS = 4, PROXY_SLOTS = 3, ECHO_SLOTS = 8, PROXY_PORT = 80, ECHO_PORT = 7 };

/* Cuts a host off for a while. */
typedef struct {
    ASYNC_CORO_VOID;
    async_sim_t *sim;
    async_sim_host_t *host;
    async_any_t op;
} outage_t;

ASYNC_FN(outage_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->op, async_sleep(ASYNC_MS(async_sim_random(self->sim, 60))));
    async_sim_host_partition(self->host, 1);
    AWAIT_TRY(self->op, async_sleep(ASYNC_MS(async_sim_random(self->sim, 2500))));
    ASYNC_FINALLY { async_sim_host_partition(self->host, 0); }
    ASYNC_END;
}

static struct {
    async_sim_host_t office, gateway, farm;
    async_task_t client_tasks[CLIENTS], proxy_task, echo_task, outage_task;
    async_group_t client_group;
    client_t clients[CLIENTS];
    async_tcp_listener_t proxy_listener, echo_listener;
    async_serve_t proxy, echo;
    relay_t relays[PROXY_SLOTS];
    mirror_t mirrors[ECHO_SLOTS];
    outage_t outage;
} world;

async_sim_options_t world_options(void) {
    static async_sim_block_t blocks[512];
    return (async_sim_options_t){.blocks = blocks,
                                 .block_count = sizeof blocks / sizeof *blocks,
                                 .faults = {.latency_ns = ASYNC_MS(1),
                                            .jitter_ns = ASYNC_MS(9),
                                            .short_read_chance = 0.3,
                                            .short_write_chance = 0.3,
                                            .reset_chance = 0.01}};
}

static async_address_t machine(uint8_t number, uint16_t port) {
    return (async_address_t){.bytes = {10, 0, 0, number}, .port = port, .family = ASYNC_IPV4};
}

#define MUST(call) ASYNC_SIM_EXPECT(sim, (call) == 0)

static void start_servers(async_sim_t *sim) {
    static upstream_t farm = {.to = "farm:7", .connect_ns = ASYNC_MS(300)};
    MUST(async_tcp_listen(&world.echo_listener, &world.farm.reactor, machine(3, ECHO_PORT), NULL));
    world.echo = async_tcp_serve(&world.echo_listener, mirror_t, world.mirrors, ECHO_SLOTS,
                                 .idle_ns = ASYNC_SECONDS(5));
    MUST(async_spawn(&world.farm.executor, &world.echo_task, &world.echo.future));

    MUST(async_tcp_listen(&world.proxy_listener, &world.gateway.reactor, machine(2, PROXY_PORT),
                          NULL));
    world.proxy = async_tcp_serve(&world.proxy_listener, relay_t, world.relays, PROXY_SLOTS,
                                  .shared = &farm, .until = &world.client_group.future,
                                  .idle_ns = ASYNC_MS(700), .grace_ns = ASYNC_MS(100));
    MUST(async_spawn(&world.gateway.executor, &world.proxy_task, &world.proxy.future));
    async_sim_set_subject(sim, &world.proxy_task);
}

static void start_clients(async_sim_t *sim) {
    world.client_group = async_group(0);
    for (size_t i = 0; i < CLIENTS; i++) {
        client_t *client = &world.clients[i];
        ASYNC_INIT(*client, client_t);
        client->address = machine(2, PROXY_PORT);
        for (size_t k = 0; k < MESSAGE_SIZE; k++)
            client->message[k] = (char)async_sim_random(sim, 128);
        MUST(async_group_spawn(&world.client_group, &world.office.executor, &world.client_tasks[i],
                               &client->future));
    }
}

int world_run(async_sim_t *sim, void *attempts) {
    memset(&world, 0, sizeof world);
    MUST(async_sim_host_init(&world.office, sim, "office", machine(1, 0)));
    MUST(async_sim_host_init(&world.gateway, sim, "gateway", machine(2, 0)));
    MUST(async_sim_host_init(&world.farm, sim, "farm", machine(3, 0)));
    start_servers(sim);
    start_clients(sim);
    world.outage = ASYNC_NEW(outage_t, .sim = sim,
                             .host = async_sim_random(sim, 2) ? &world.farm : &world.office);
    MUST(async_spawn(&sim->host.executor, &world.outage_task, &world.outage.future));

    /* The proxy stops when the clients are done, unless a sweep aborts it first. */
    async_task_join_t stopped = async_task_join(&world.proxy_task);
    int error = async_sim_block_on(sim, &stopped.future);
    bool swept = async_task_is_aborted(&world.proxy_task);
    ASYNC_SIM_EXPECT(sim, error == 0 || swept);
    async_task_abort(&world.echo_task);
    async_sim_run(sim);

    for (client_t *client = world.clients; client < world.clients + CLIENTS; client++) {
        if (swept && !async_succeeded(client)) continue;
        ASYNC_SIM_EXPECT(sim, async_succeeded(client));
        ASYNC_SIM_EXPECT(sim, memcmp(client->answer, client->message, MESSAGE_SIZE) == 0);
        *(size_t *)attempts += client->attempts;
    }
    return async_sim_finish(sim);
}
