/* SPDX-License-Identifier: MIT */
/* libev's side of the timer workloads. */
#include "../common/bench.h"
#include <ev.h>
#include <stdlib.h>

static size_t fired;

static void on_timer(struct ev_loop *loop, ev_timer *timer, int events) {
    (void)loop, (void)timer, (void)events;
    fired++;
}

static void arm_all(ev_timer *timers, size_t count, uint32_t (*duration_us)(uint64_t *),
                    uint64_t *seed) {
    struct ev_loop *loop = EV_DEFAULT;
    for (size_t i = 0; i < count; i++) {
        ev_timer_init(&timers[i], on_timer, duration_us(seed) * 1e-6, 0);
        ev_timer_start(loop, &timers[i]);
        if (i % BENCH_TURN == 0) ev_run(loop, EVRUN_NOWAIT);
    }
}

static double juggle(size_t count, size_t resets) {
    struct ev_loop *loop = EV_DEFAULT;
    ev_timer *timers = bench_array(count, sizeof *timers);
    uint64_t seed = 0;
    double start_ns = bench_cpu_ns();
    arm_all(timers, count, bench_long_us, &seed);
    if (resets) start_ns = bench_cpu_ns();
    for (size_t i = 0; i < resets; i++) {
        ev_timer *timer = &timers[bench_random(&seed, (uint32_t)count)];
        timer->repeat = bench_long_us(&seed) * 1e-6;
        ev_timer_again(loop, timer);
        if (i % BENCH_TURN == 0) ev_run(loop, EVRUN_NOWAIT);
    }
    double end_ns = bench_cpu_ns();
    for (size_t i = 0; i < count; i++) ev_timer_stop(loop, &timers[i]);
    if (!resets) end_ns = bench_cpu_ns();
    BENCH_CHECK(!ev_run(loop, EVRUN_NOWAIT) && fired == 0);
    free(timers);
    return (end_ns - start_ns) / (double)count;
}

static double run_timer_cancel(size_t count) { return juggle(count, 0); }
static double run_timer_rearm(size_t count) { return juggle(count, count); }

static double run_timer_fire(size_t count) {
    ev_timer *timers = bench_array(count, sizeof *timers);
    uint64_t seed = 0;
    double start_ns = bench_cpu_ns();
    arm_all(timers, count, bench_short_us, &seed);
    ev_run(EV_DEFAULT, 0);
    double total_ns = bench_cpu_ns() - start_ns;
    BENCH_CHECK(fired == count);
    free(timers);
    return total_ns / (double)count;
}

static const bench_workload_t timer_workloads[] = {
    {"timer_cancel", run_timer_cancel},
    {"timer_rearm", run_timer_rearm},
    {"timer_fire", run_timer_fire},
    {0},
};

const bench_workload_t *const bench_families[] = {timer_workloads, NULL};
