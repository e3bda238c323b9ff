/* SPDX-License-Identifier: MIT */
/* Moving the clock, and giving each event that is due to its protocol. */
#include "network.h"

static void arrive(async_sim_t *sim, event_t *event) {
    if (event->kind == EVENT_DATAGRAM)
        async__sim_udp_arrive(packet_of(&event->link));
    else if (event->from->side_ != event->to->side_)
        async__list_push(&sim->held_, &event->link);
    else
        async__sim_tcp_arrive(event);
}

int async__sim_wait(async_sim_t *sim, int64_t timeout_ns) {
    async__list_t *in_flight = &sim->in_flight_;
    int64_t until_ns = async_time_add(sim->now_ns_, timeout_ns);
    if (in_flight->first && event_of(in_flight->first)->at_ns < until_ns)
        until_ns = event_of(in_flight->first)->at_ns;
    if (until_ns == ASYNC_FOREVER) return ASYNC_ESTALLED;
    if (until_ns > sim->now_ns_) sim->now_ns_ = until_ns;
    while (in_flight->first && event_of(in_flight->first)->at_ns <= sim->now_ns_)
        arrive(sim, event_of(async__list_pop(in_flight)));
    return 0;
}
