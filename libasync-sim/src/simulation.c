/* SPDX-License-Identifier: MIT */
/* A simulation's beginning, which joins its parts, and its end, which looks for what is left. */
#include "sim.h"
#include <inttypes.h>

enum { DEFAULT_POLL_LIMIT = 10000000 };

void async__sim_watch(async_sim_t *sim, const char *name, const void *object, size_t offset) {
    const size_t *word = (const void *)((const char *)object + offset);
    if (sim->watch_count_ == ASYNC_SIM_WATCHES)
        async__sim_fail(sim, ASYNC_EFULL, "no room to watch %s: the limit is %d", name,
                        ASYNC_SIM_WATCHES);
    else
        sim->watches_[sim->watch_count_++] = (async__sim_watch_t){name, word, *word};
}

static async_sim_t *sim_of(async_park_t *park) {
    return ASYNC_CONTAINER_OF(park, async_sim_t, park_);
}

static int64_t sim_now(async_park_t *park) { return sim_of(park)->now_ns_; }

static int sim_park(async_park_t *park, int64_t timeout_ns) {
    return async__sim_wait(sim_of(park), timeout_ns);
}

/* No other thread can be waiting. */
static void sim_unpark(async_park_t *park) { async__sim_check_thread(sim_of(park)); }

static void open_host(async_sim_host_t *host, async_sim_t *sim, const char *name) {
    *host = (async_sim_host_t){.executor = {&async__sim_executor_ops}, .sim_ = sim, .name_ = name};
    (void)async__reactor_open(&host->reactor, &async__sim_backend, NULL);
}

void async_sim_init(async_sim_t *sim, const async_sim_options_t *options) {
    static const async_park_ops_t park_ops = {sim_now, sim_park, sim_unpark};
    async_sim_options_t chosen = options ? *options : (async_sim_options_t){0};
    if (!chosen.poll_limit) chosen.poll_limit = DEFAULT_POLL_LIMIT;
    *sim = (async_sim_t){.faults = chosen.faults,
                         .options_ = chosen,
                         .park_ = {.ops = &park_ops},
                         .thread_ = async__sim_this_thread(),
                         .random_ = chosen.seed};
    async_timers_init(&sim->timers, &sim->park_);
    open_host(&sim->host, sim, "localhost");
}

int async_sim_host_init(async_sim_host_t *host, async_sim_t *sim, const char *name,
                        async_address_t address) {
    address.port = 0;
    int error = async__sim_check_address(sim, address);
    if (error) return error;
    async_sim_host_t *last = &sim->host;
    while (last != host && last->next_) last = last->next_;
    if (last == host) return ASYNC_EADDRINUSE;
    open_host(host, sim, name ? name : "host");
    host->address_ = address;
    last->next_ = host;
    return 0;
}

static bool check_none_left(async_sim_t *sim, size_t count, const char *what) {
    return count > 0 &&
           async__sim_fail(sim, ASYNC_EBUSY, "%s left behind: %" PRIu64, what, (uint64_t)count);
}

int async_sim_finish(async_sim_t *sim) {
    if (sim->polling_) return ASYNC_EDEADLK;
    if (sim->finished_) return sim->error_;
    sim->finished_ = true;
    if (check_none_left(sim, sim->live_count_, "tasks")) async_sim_dump(sim, &sim->options_.writer);
    check_none_left(sim, async_timers_count(&sim->timers), "timers");
    check_none_left(sim, sim->open_sockets_, "sockets");
    for (size_t i = 0; i < sim->watch_count_; i++) {
        const async__sim_watch_t *watch = &sim->watches_[i];
        if (*watch->word != watch->expected)
            async__sim_fail(sim, ASYNC_EBUSY, "%s was not left as it was found", watch->name);
    }
    return sim->error_;
}
