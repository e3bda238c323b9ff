/* SPDX-License-Identifier: MIT */
/* The idle limit over datagrams and across threads. Its timers move only when the test says. */
#include "fixture.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { IDLE = 1600, BYTES = 2000 };

static async_timers_t timers;
static int64_t now_ns;

static async_context_t start(void) {
    async_context_t cx = *hand;
    async_timers_init(&timers, NULL);
    now_ns = 0;
    cx.timers = &timers;
    return cx;
}

static void pass(int64_t duration_ns) { async_timers_advance(&timers, now_ns += duration_ns); }

/* Runs `first` to its end when it is `allowed` to, and then waits for ever. */
typedef struct {
    ASYNC_FUTURE_VOID;
    async_future_t *first;
    bool allowed;
} linger_t;

static async_poll_t linger_poll(linger_t *self, async_context_t *cx) {
    if (self->allowed && !async_future_is_done(self->first))
        (void)async_future_poll(self->first, cx);
    return ASYNC_PENDING;
}

static async_poll_t linger_drop(linger_t *self, async_context_t *cx) {
    return async_future_drop(self->first, cx);
}

ASYNC_LEAF(linger_t, linger_poll, linger_drop);

/* Lets `first` run just before the limit is up, and checks that this has put the end off. */
static void expect_to_count(async_future_t *first, async_context_t cx, int64_t slack_ns) {
    linger_t child = ASYNC_NEW(linger_t, .first = first);
    async_idle_limit_t limit = async_idle_limit(IDLE, &child.future);
    assert_pending(limit, &cx);
    pass(IDLE - 1);
    child.allowed = true;
    do {
        assert_pending(limit, &cx);
        assert_int_equal(async_park_wait(&runtime.reactor.park, 0), 0);
        sched_yield();
    } while (!async_future_is_done(first));
    assert_int_equal(first->error, 0);
    int64_t last_ns = now_ns;
    while (async_future_poll(&limit.future, &cx) == ASYNC_PENDING) {
        assert_true(now_ns < last_ns + IDLE + slack_ns);
        pass(1);
    }
    assert_true(now_ns >= last_ns + IDLE);
    assert_int_equal(limit.error, ASYNC_ETIMEDOUT);
}

TEST(even_an_empty_datagram_counts) {
    async_udp_t udp;
    char byte;
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    assert_int_equal(async_udp_bind(&udp, hand->reactor, address, NULL), 0);
    assert_int_equal(async_udp_local_address(&udp, &address), 0);
    async_udp_send_t send = async_udp_send_to(&udp, "", 0, address);
    expect_to_count(&send.future, start(), 0);
    async_udp_receive_t receive = async_udp_receive(&udp, &byte, 1);
    expect_to_count(&receive.future, start(), 0);

    static async_udp_buffer_t buffer;
    async_datagram_t empty = {.address = address};
    assert_int_equal(async_udp_use_buffers(&udp, &buffer, 1), 0);
    async_udp_send_many_t send_many = async_udp_send_many(&udp, &empty, 1);
    expect_to_count(&send_many.future, start(), 0);
    async_udp_receive_many_t receive_many = async_udp_receive_many(&udp, &empty, 1);
    expect_to_count(&receive_many.future, start(), 0);
    async_close_t close = async_udp_close(&udp);
    assert_int_equal(finish(close), 0);
}

static async_poll_t read_a_byte(async_read_t *read, async_context_t *cx) {
    if (!async_context_spend(cx)) return ASYNC_PENDING;
    read->out = 1;
    return ASYNC_READY;
}

static atomic_bool stop;

static void *keep_touching(void *limit) {
    for (; !stop; sched_yield()) async_idle_limit_touch(limit);
    return NULL;
}

/* Both limits hear of bytes that a worker moves. The inner one runs on the pool, and is touched. */
TEST(bytes_count_from_a_pool) {
    static const async_stream_ops_t ops = {.read = read_a_byte};
    static char bytes[BYTES];
    static async_runtime_t pool;
    static async_pool_worker_t workers[2];
    async_runtime_options_t options = {.workers = workers, .worker_count = COUNT_OF(workers)};
    async_stream_t stream = {&ops};
    pthread_t thread;
    assert_int_equal(async_runtime_init(&pool, &options), 0);
    async_read_exact_t read = async_read_exact(&stream, bytes, sizeof bytes);
    async_idle_limit_t inner = async_idle_limit(ASYNC_SECONDS(3600), &read.future);
    async_run_on_t elsewhere = async_run_on(&pool.executor, &inner.future);
    async_context_t cx = start();
    cx.waker = async_waker_noop();
    assert_int_equal(pthread_create(&thread, NULL, keep_touching, &inner), 0);
    expect_to_count(&elsewhere.future, cx, IDLE / 16);
    stop = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(async_runtime_close(&pool, ASYNC_FOREVER), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(even_an_empty_datagram_counts),
        NET_TEST(bytes_count_from_a_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
