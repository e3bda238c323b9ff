/* SPDX-License-Identifier: MIT */
/* asio's echo server, as C++20 coroutines with no locking and no type-erased executor. */
#include "../common/bench.h"
#include <utility> /* asio 1.22 forgets it */

#include <asio.hpp>

namespace {

using executor = asio::io_context::executor_type;
using task = asio::awaitable<void, executor>;
using tcp = asio::ip::tcp;
constexpr asio::use_awaitable_t<executor> use;

task echo(asio::basic_stream_socket<tcp, executor> connection) {
    char buffer[BENCH_BUFFER_SIZE];
    for (;;) { /* the end of the stream is an exception, which ends the task */
        size_t size = co_await connection.async_read_some(asio::buffer(buffer), use);
        co_await asio::async_write(connection, asio::buffer(buffer, size), use);
    }
}

task serve(executor where, size_t connections) {
    asio::basic_socket_acceptor<tcp, executor> listener(where, tcp::v4(), bench_listen());
    for (; connections > 0; connections--)
        asio::co_spawn(where, echo(co_await listener.async_accept(use)), asio::detached);
}

} // namespace

void bench_echo(size_t connections) {
    asio::io_context context(ASIO_CONCURRENCY_HINT_UNSAFE);
    asio::co_spawn(context.get_executor(), serve(context.get_executor(), connections),
                   asio::detached);
    context.run();
}
