/* SPDX-License-Identifier: MIT */
#include "fixture.h"
#include <stdlib.h>
#include <string.h>

#ifdef TEST_SIMULATED
#include <libasync/sim.h>
#endif

#ifdef __linux__
#include <dirent.h>

static int count_descriptors(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    assert_non_null(folder);
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}
#else
static int count_descriptors(void) { return 0; }
#endif

async_runtime_t runtime;
async_executor_t *net_executor;
async_timers_t *net_timers;
spy_t spy;
async_context_t *const hand = &spy.cx;
async_tcp_listener_t listener;
async_address_t listener_address;
async_tcp_t client, server;
static int descriptors_before;

#ifdef TEST_SIMULATED

static async_sim_t sim;

static void open_network(void) {
    static async_sim_block_t blocks[1024];
    async_sim_init(&sim, &(async_sim_options_t){.blocks = blocks, .block_count = COUNT_OF(blocks)});
    net_executor = &sim.host.executor;
    net_timers = &sim.timers;
    hand->reactor = &sim.host.reactor;
}

static int close_network(void) { return async_sim_finish(&sim); }
int net_run(void) { return async_sim_run(&sim); }
int net_block_on(async_future_t *future) { return async_sim_block_on(&sim, future); }

#else

static void open_network(void) {
    async_runtime_options_t options = {
        .reactor = {.backend = getenv("ASYNC_TEST_BACKEND"),
                    .one_thread = !!getenv("ASYNC_TEST_ONE_THREAD")}};
    int error = async_runtime_init(&runtime, &options);
    if (error == ASYNC_EACCES || error == ASYNC_ENOTSUP) {
        print_message("the system refuses this back end: %s\n", async_strerror(error));
        exit(77); /* NOLINT(concurrency-mt-unsafe): Meson's code for a skip */
    }
    assert_int_equal(error, 0);
    net_executor = &runtime.executor;
    net_timers = async_runtime_timers(&runtime);
    hand->reactor = &runtime.reactor;
}

static int close_network(void) { return async_runtime_close(&runtime, ASYNC_FOREVER); }
int net_run(void) { return async_runtime_run(&runtime); }
int net_block_on(async_future_t *future) { return async_runtime_block_on(&runtime, future); }

#endif

int net_setup(void **state) {
    (void)state;
    descriptors_before = count_descriptors();
    spy_init(&spy);
    open_network();
    hand->timers = net_timers;
    assert_int_equal(async_tcp_listen(&listener, hand->reactor,
                                      async_address_loopback(ASYNC_IPV4, 0),
                                      &(async_socket_options_t){.no_delay = true}),
                     0);
    assert_int_equal(async_tcp_listener_address(&listener, &listener_address), 0);
    return 0;
}

int net_teardown(void **state) {
    (void)state;
    close_tcp(&client);
    close_tcp(&server);
    async_close_t close = async_tcp_listener_close(&listener);
    assert_int_equal(finish(close), 0);
    assert_int_equal(close_network(), 0);
    assert_int_equal(async_timers_count(net_timers), 0);
    assert_int_equal(spy.clones, 0);
    assert_int_equal(count_descriptors(), descriptors_before);
    return 0;
}

static bool is_on(const char *backend) {
    return strcmp(async_reactor_backend(hand->reactor), backend) == 0;
}

void only_on(const char *backend, const char *reason) {
    if (is_on(backend)) return;
    print_message("only for %s: %s\n", backend, reason);
    skip();
}

void not_on(const char *backend, const char *reason) {
    if (!is_on(backend)) return;
    print_message("not for %s: %s\n", backend, reason);
    skip();
}

/* The limit only turns a lost wake into a failure that names the test. */
void await_wake(int wakes) {
    int64_t give_up_ns = async_park_now(&net_timers->park) + ASYNC_SECONDS(30);
    while (spy.wakes == wakes) {
        assert_true(async_park_now(&net_timers->park) < give_up_ns);
        assert_int_equal(async_park_wait(&net_timers->park, ASYNC_SECONDS(1)), 0);
    }
}

static int drive(async_future_t *future,
                 async_poll_t (*advance)(async_future_t *, async_context_t *)) {
    for (int wakes = spy.wakes; advance(future, hand) == ASYNC_PENDING; wakes = spy.wakes)
        await_wake(wakes);
    return future->error;
}

int finish_future(async_future_t *future) { return drive(future, async_future_poll); }

int finish_dropping(async_future_t *future) { return drive(future, async_future_drop); }

void connect_pair(async_tcp_t *connected, async_tcp_t *accepted) {
    async_tcp_connect_t connect =
        async_tcp_connect(listener_address, &(async_socket_options_t){.no_delay = true});
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    assert_int_equal(finish(connect), 0);
    assert_int_equal(finish(accept), 0);
    *connected = async_tcp_take(&connect.out);
    *accepted = async_tcp_take(&accept.out);
}

void close_tcp(async_tcp_t *tcp) {
    async_close_t close = async_tcp_close(tcp);
    assert_int_equal(finish(close), 0);
}

void send_text(async_tcp_t *tcp, const char *text) {
    async_write_all_t write = async_write_all(&tcp->stream, text, strlen(text));
    assert_int_equal(finish(write), 0);
    assert_int_equal(write.out, strlen(text));
}

void expect_text(async_tcp_t *tcp, const char *text) {
    char buffer[64];
    for (size_t left = strlen(text); left > 0;) {
        async_read_t read =
            async_read(&tcp->stream, buffer, left < sizeof buffer ? left : sizeof buffer);
        assert_int_equal(finish(read), 0);
        assert_in_range(read.out, 1, left);
        assert_memory_equal(buffer, text, read.out);
        text += read.out;
        left -= read.out;
    }
}

void expect_end(async_tcp_t *tcp) {
    char byte;
    async_read_t read = async_read(&tcp->stream, &byte, 1);
    assert_int_equal(finish(read), 0);
    assert_int_equal(read.out, 0);
}
