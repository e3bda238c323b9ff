/* SPDX-License-Identifier: MIT */
/* Events on their way: when each will arrive, and those that a partition has held. */
#include "network.h"
#include <string.h>

static void insert_after(async__list_t *list, async__link_t *before, async__link_t *link) {
    ASYNC__ASSERT(link != before);
    link->prev = before;
    link->next = before ? before->next : list->first;
    *(before ? &before->next : &list->first) = link;
    *(link->next ? &link->next->prev : &list->last) = link;
}

void async_sim_host_set_latency(async_sim_host_t *host, int64_t latency_ns) {
    if (latency_ns < 0) latency_ns = 0;
    memcpy(host->latency_ns_, &latency_ns, sizeof latency_ns);
}

static int64_t latency_of(const async_sim_host_t *host) {
    int64_t latency_ns;
    memcpy(&latency_ns, host->latency_ns_, sizeof latency_ns);
    return latency_ns;
}

void async__sim_send(async_sim_t *sim, event_t *event, int64_t earliest_ns) {
    int64_t delay_ns = sim->faults.latency_ns > 0 ? sim->faults.latency_ns : 0;
    if (event->from != event->to)
        delay_ns = async_time_add(delay_ns,
                                  async_time_add(latency_of(event->from), latency_of(event->to)));
    if (sim->faults.jitter_ns > 0)
        delay_ns = async_time_add(delay_ns,
                                  (int64_t)async_sim_random(sim, (uint64_t)sim->faults.jitter_ns));
    event->at_ns = async_time_add(sim->now_ns_, delay_ns);
    if (event->at_ns < earliest_ns) event->at_ns = earliest_ns;
    async__link_t *before = sim->in_flight_.last;
    while (before && event_of(before)->at_ns > event->at_ns) before = before->prev;
    insert_after(&sim->in_flight_, before, &event->link);
}

/* What was held is overdue, so it goes first and keeps its order. Some of it may be held again. */
void async_sim_host_partition(async_sim_host_t *host, unsigned side) {
    async_sim_t *sim = host->sim_;
    async_sim_trace(sim, "%s: moves to side %u", host->name_, side);
    host->side_ = side;
    for (async__link_t *link, *before = NULL; (link = async__list_pop(&sim->held_)); before = link)
        insert_after(&sim->in_flight_, before, link);
}
