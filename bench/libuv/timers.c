/* SPDX-License-Identifier: MIT */
/* libuv's side of the timer workloads. Its timers count whole milliseconds. */
#include "../common/bench.h"
#include <uv.h>

static size_t fired;

static void on_timer(uv_timer_t *timer) {
    (void)timer;
    fired++;
}

static void start(uv_timer_t *timer, uint32_t duration_us, size_t operation) {
    BENCH_CHECK(uv_timer_start(timer, on_timer, (duration_us + 999) / 1000, 0) == 0);
    if (operation % BENCH_TURN == 0) uv_run(timer->loop, UV_RUN_NOWAIT);
}

/* The handles stay with the loop until the process ends. */
static uv_timer_t *make_timers(size_t count) {
    uv_timer_t *timers = bench_array(count, sizeof *timers);
    for (size_t i = 0; i < count; i++)
        BENCH_CHECK(uv_timer_init(uv_default_loop(), &timers[i]) == 0);
    return timers;
}

static double juggle(size_t count, size_t resets) {
    uv_timer_t *timers = make_timers(count);
    uint64_t seed = 0;
    double start_ns = bench_cpu_ns();
    for (size_t i = 0; i < count; i++) start(&timers[i], bench_long_us(&seed), i);
    if (resets) start_ns = bench_cpu_ns();
    for (size_t i = 0; i < resets; i++) {
        uv_timer_t *timer = &timers[bench_random(&seed, (uint32_t)count)];
        start(timer, bench_long_us(&seed), i);
    }
    double end_ns = bench_cpu_ns();
    for (size_t i = 0; i < count; i++) uv_timer_stop(&timers[i]);
    if (!resets) end_ns = bench_cpu_ns();
    BENCH_CHECK(!uv_loop_alive(uv_default_loop()) && fired == 0);
    return (end_ns - start_ns) / (double)count;
}

static double run_timer_cancel(size_t count) { return juggle(count, 0); }
static double run_timer_rearm(size_t count) { return juggle(count, count); }

static double run_timer_fire(size_t count) {
    uv_timer_t *timers = make_timers(count);
    uint64_t seed = 0;
    double start_ns = bench_cpu_ns();
    for (size_t i = 0; i < count; i++) start(&timers[i], bench_short_us(&seed), i);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    BENCH_CHECK(fired == count);
    return (bench_cpu_ns() - start_ns) / (double)count;
}

static const bench_workload_t timer_workloads[] = {
    {"timer_cancel", run_timer_cancel},
    {"timer_rearm", run_timer_rearm},
    {"timer_fire", run_timer_fire},
    {0},
};

const bench_workload_t *const bench_families[] = {timer_workloads, NULL};
