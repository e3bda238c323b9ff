/* SPDX-License-Identifier: MIT */
/* asio's side, as C++20 coroutines on one thread. The context is told that it needs no locking, and
 * the executor's type is spelled out, so that nothing is type-erased. */
#include "../common/bench.h"
#include <utility> /* asio 1.22 forgets it */

#include <asio.hpp>
#include <asio/experimental/channel.hpp>

namespace {

using executor = asio::io_context::executor_type;
using task = asio::awaitable<void, executor>;
using timer = asio::steady_timer::rebind_executor<executor>::other;
using channel = asio::experimental::channel<executor, void(asio::error_code, uint64_t)>;
constexpr asio::use_awaitable_t<executor> use;

asio::io_context context(ASIO_CONCURRENCY_HINT_UNSAFE);
size_t tally;

void spawn(task work) { asio::co_spawn(context.get_executor(), std::move(work), asio::detached); }

double finish(double start_ns, size_t count) {
    context.run();
    context.restart();
    BENCH_CHECK(tally == count);
    return (bench_cpu_ns() - start_ns) / static_cast<double>(count);
}

task empty() {
    tally++;
    co_return;
}

/* It has no join: running out of work stands in for one. */
double run_spawn(size_t count) {
    double start_ns = bench_cpu_ns();
    for (size_t i = 1; i <= count; i++) {
        spawn(empty());
        if (i % 1000 == 0) context.run(), context.restart();
    }
    return finish(start_ns, count);
}

task yielder(size_t turns) {
    for (; turns > 0; turns--, tally++) co_await asio::defer(context.get_executor(), use);
}

double run_yield(size_t count) {
    size_t turns = (count + 99) / 100;
    double start_ns = bench_cpu_ns();
    for (int i = 0; i < 100; i++) spawn(yielder(turns));
    return finish(start_ns, turns * 100);
}

task sleeper() {
    timer sleep(context.get_executor(), std::chrono::hours(1));
    tally++;
    co_await sleep.async_wait(use);
}

double run_task_bytes(size_t count) {
    double before = bench_resident_bytes();
    for (size_t i = 0; i < count; i++) {
        spawn(sleeper());
        context.poll();
    }
    BENCH_CHECK(tally == count);
    return (bench_resident_bytes() - before) / static_cast<double>(count);
}

/* Trying first avoids a trip through the scheduler. */
#define SEND(to, value)                            \
    if (!(to).try_send(asio::error_code(), value)) \
    co_await (to).async_send(asio::error_code(), value, use)
#define RECEIVE(from, value)                                                         \
    if (!(from).try_receive([&](asio::error_code, uint64_t got) { (value) = got; })) \
    (value) = co_await (from).async_receive(use)

task ping(channel *to, channel *from, size_t count) {
    for (uint64_t i = 0, value = 0; i < count; i++) {
        if (to) SEND(*to, i);
        if (!from) continue;
        RECEIVE(*from, value);
        BENCH_CHECK(value == i);
        tally++;
    }
}

task pong(channel &to, channel &from, size_t count) {
    for (uint64_t i = 0, value = 0; i < count; i++) {
        RECEIVE(from, value);
        SEND(to, value);
    }
}

double run_pingpong(size_t count) {
    channel there(context.get_executor(), 1);
    channel back(context.get_executor(), 1);
    double start_ns = bench_cpu_ns();
    spawn(ping(&there, &back, count));
    spawn(pong(back, there, count));
    return finish(start_ns, count);
}

double run_channel(size_t count) {
    channel numbers(context.get_executor(), 1024);
    double start_ns = bench_cpu_ns();
    spawn(ping(&numbers, nullptr, count));
    spawn(ping(nullptr, &numbers, count));
    return finish(start_ns, count);
}

const bench_workload_t task_workloads[] = {
    {"spawn", run_spawn},       {"yield", run_yield},     {"task_bytes", run_task_bytes},
    {"pingpong", run_pingpong}, {"channel", run_channel}, {},
};

} // namespace

const bench_workload_t *const bench_families[] = {task_workloads, nullptr};
