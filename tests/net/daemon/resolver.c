/* SPDX-License-Identifier: MIT */
/* Host names. Only Linux tests real look-ups, because there getaddrinfo can be replaced. */
#include "fixture.h"
#include <string.h>

static async_address_t found[2 * ASYNC_MAX_ADDRESSES];

static async_resolve_t resolve_with(async_resolver_t *resolver, const char *host) {
    return async_resolve(resolver, host, 80, found, COUNT_OF(found));
}

#define assert_found(index, expected) \
    assert_string_equal(async_address_format(found[index]).text, expected)

TEST(a_host_and_a_port_are_split) {
    static const char *const bad[] = {"",          "host",       "host:",
                                      ":80",       "host:65536", "host:-1",
                                      "host:8 0",  "ho st:80",   "[::1",
                                      "[::1]80",   "::1:80",     "[]:80",
                                      "[host]:80", "[::1]",      "a]:80",
                                      "host:80x",  NULL,         "host:+80",
                                      "[",         "a:b:80",     "host:99999999999999999999"};
    char host[8];
    uint16_t port = 0;
    assert_int_equal(async_address_split("[::1%3]:0", host, sizeof host, &port), 0);
    assert_string_equal(host, "::1%3");
    assert_int_equal(async_address_split(" db.test:65535\n", host, sizeof host, &port), 0);
    assert_int_equal(async_address_split("db2.test:1", host, sizeof host, &port), ASYNC_EFULL);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(async_address_split(bad[i], host, sizeof host, &port), ASYNC_EINVAL);
    assert_string_equal(host, "db.test");
    assert_int_equal(port, 65535);
}

TEST(numeric_hosts_need_no_resolver) {
    async_resolve_t resolve = resolve_with(NULL, "127.0.0.1");
    assert_ready(resolve, hand, 0);
    assert_int_equal(resolve.out, 1);
    assert_found(0, "127.0.0.1:80");
    resolve = resolve_with(NULL, "::1");
    assert_ready(resolve, hand, 0);
    assert_found(0, "[::1]:80");
    resolve = resolve_with(NULL, "fe80::1%nowhere");
    assert_ready(resolve, hand, ASYNC_ENOTFOUND);
    resolve = resolve_with(NULL, "one.test");
    assert_ready(resolve, hand, ASYNC_ENOTSUP);
}

TEST(bad_arguments_are_refused) {
    char name[ASYNC_HOST_NAME_SIZE + 1] = {0};
    memset(name, 'a', ASYNC_HOST_NAME_SIZE);
    const char *const bad[] = {NULL, "", name, " 127.0.0.1", "a\nb", "[::1]"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        async_resolve_t resolve = resolve_with(NULL, bad[i]);
        assert_ready(resolve, hand, ASYNC_EINVAL);
    }
    async_resolve_t resolve = async_resolve(NULL, "::1", 80, found, 0);
    assert_ready(resolve, hand, ASYNC_EINVAL);

    async_resolver_t unopened;
    async_resolver_slot_t slot;
    assert_int_equal(async_resolver_init(&unopened, NULL, &slot, 1), ASYNC_EINVAL);
    resolve = resolve_with(&unopened, "one.test");
    assert_ready(resolve, hand, ASYNC_ECLOSED);
    assert_int_equal(async_resolver_close(&unopened, 0), 0);
}

/* One more turn each time, until the connect gets through untouched. */
static void drop_connects_at_each_point(async_resolver_t *resolver, const char *host) {
    for (int turns = 0;; turns++) {
        async_task_t task = {0};
        async_tcp_connect_host_t connect =
            async_tcp_connect_host(resolver, host, listener_address.port, NULL);
        assert_int_equal(async_spawn(&runtime.executor, &task, &connect.future), 0);
        for (int i = 0; i < turns && !async_task_is_finished(&task); i++)
            assert_int_equal(async_local_turn(&runtime.local_, ASYNC_MS(100)), 0);
        async_task_abort(&task);
        assert_int_equal(async_runtime_run(&runtime), 0);
        assert_int_equal(async_reactor_socket_count(&runtime.reactor), 0);
        assert_int_equal(async_tcp_descriptor(&connect.out) != -1, connect.error == 0);
        close_tcp(&connect.out);
        if (connect.error == 0) return;
        assert_int_equal(connect.error, ASYNC_ECANCELED);
    }
}

TEST(a_numeric_connect_may_be_dropped_at_any_point) {
    drop_connects_at_each_point(NULL, "127.0.0.1");
}

#ifdef __linux__
#include "fake_names.h"

static async_blocking_thread_t thread;
static async_blocking_pool_t blocking;
static async_resolver_t *resolver;
static async_resolver_slot_t *slots;

/* On the heap, so that a sanitizer sees any use after the close. */
static void open_resolver(size_t count) {
    sem_init(&entered, 0, 0);
    sem_init(&gate, 0, 0);
    resolver = malloc(sizeof *resolver);
    slots = malloc(count * sizeof *slots);
    assert_int_equal(async_blocking_pool_init(&blocking, &thread, 1), 0);
    assert_int_equal(async_resolver_init(resolver, &blocking, slots, count), 0);
}

static void close_resolver(void) {
    assert_int_equal(async_resolver_close(resolver, ASYNC_SECONDS(30)), 0);
    free(resolver);
    free(slots);
    assert_int_equal(async_blocking_pool_close(&blocking, ASYNC_FOREVER), 0);
    sem_destroy(&entered);
    sem_destroy(&gate);
}

#define run(slot) async_runtime_block_on(&runtime, &(slot).future)

static int look_up(const char *host) {
    async_resolve_t resolve = resolve_with(resolver, host);
    return run(resolve) ? resolve.error : (int)resolve.out;
}

/* Leaves the thread and one slot busy until the gate is posted. */
static void abandon_a_slow_look_up(void) {
    async_resolve_t slow = resolve_with(resolver, "slow.test");
    assert_pending(slow, hand);
    sem_wait(&entered);
    assert_dropped(slow, hand, ASYNC_ECANCELED);
}

TEST(addresses_come_in_order_without_repeats) {
    open_resolver(1);
    assert_int_equal(look_up("many.test"), ASYNC_MAX_ADDRESSES);
    assert_int_equal(look_up("three.test"), 3);
    assert_found(0, "127.0.0.3:80");
    assert_found(2, "127.0.0.1:80");
    async_resolve_t first = async_resolve(resolver, "many.test", 7, found, 1);
    assert_int_equal(run(first), 0);
    assert_int_equal(first.out, 1);
    assert_found(0, "127.0.0.1:7");
    assert_found(1, "127.0.0.2:80");
    close_resolver();
}

TEST(one_family_does_not_crowd_the_other_out) {
    open_resolver(1);
    assert_int_equal(look_up("both.test"), ASYNC_MAX_ADDRESSES);
    assert_found(12, "[ff02::d]:80");
    assert_found(13, "127.0.0.1:80");
    assert_found(15, "127.0.0.3:80");
    async_resolve_t two = async_resolve(resolver, "both.test", 7, found, 2);
    assert_int_equal(run(two), 0);
    assert_found(0, "[ff02::1]:7");
    assert_found(1, "127.0.0.1:7");
    close_resolver();
}

TEST(a_refusal_outranks_the_errors_of_unusable_addresses) {
    open_resolver(1);
    async_close_t close = async_tcp_listener_close(&listener);
    assert_int_equal(finish(close), 0);
    async_tcp_connect_host_t connect =
        async_tcp_connect_host(resolver, "between.test", listener_address.port, NULL);
    assert_int_equal(run(connect), ASYNC_ECONNREFUSED);
    close_resolver();
}

TEST(failures_are_told_apart) {
    char longest[ASYNC_HOST_NAME_SIZE] = {0};
    memset(longest, 'a', sizeof longest - 1);
    open_resolver(1);
    assert_int_equal(look_up(longest), ASYNC_ENOTFOUND);
    assert_int_equal(look_up("later.test"), ASYNC_EAGAIN);
    assert_int_equal(look_up("crowded.test"), ASYNC_EMFILE);
    assert_int_equal(async_blocking_pool_close(&blocking, ASYNC_FOREVER), 0);
    assert_int_equal(look_up("one.test"), ASYNC_ESHUTDOWN);
    close_resolver();
}

TEST(a_timeout_does_not_wait_for_the_system) {
    open_resolver(1);
    abandon_a_slow_look_up();
    assert_int_equal(look_up("::1"), 1);
    async_resolve_t resolve = resolve_with(resolver, "one.test");
    async_timeout_t timeout = async_timeout(ASYNC_MS(1), &resolve.future);
    assert_int_equal(run(timeout), ASYNC_ETIMEDOUT);
    sem_post(&gate);
    assert_int_equal(look_up("one.test"), 1);
    assert_found(0, "127.0.0.1:80");
    close_resolver();
}

/* The thread is busy throughout, so the second slot moves only when this test drops its holder. */
TEST(slots_go_in_order_and_a_dropped_waiter_hands_its_turn_on) {
    spy_t spies[4];
    async_resolve_t resolves[4];
    open_resolver(2);
    abandon_a_slow_look_up();
    for (size_t i = 0; i < COUNT_OF(resolves); i++) {
        spy_init(&spies[i]);
        resolves[i] = resolve_with(resolver, "one.test");
        assert_pending(resolves[i], &spies[i].cx);
    }
    for (size_t i = 0; i < COUNT_OF(resolves); i++) {
        for (size_t j = 1; j < COUNT_OF(resolves); j++) assert_int_equal(spies[j].wakes, j <= i);
        if (i == 2) assert_pending(resolves[i], &spies[i].cx);
        assert_dropped(resolves[i], &spies[i].cx, ASYNC_ECANCELED);
        assert_int_equal(spies[i].clones, 0);
    }
    sem_post(&gate);
    close_resolver();
}

TEST(closing_fails_waiters_and_outlasts_a_look_up_in_flight) {
    open_resolver(1);
    abandon_a_slow_look_up();
    async_resolve_t waiting = resolve_with(resolver, "one.test");
    assert_pending(waiting, hand);
    assert_int_equal(async_resolver_close(resolver, 0), ASYNC_EBUSY);
    assert_int_equal(spy.wakes, 1);
    assert_ready(waiting, hand, ASYNC_ECLOSED);
    assert_int_equal(look_up("one.test"), ASYNC_ECLOSED);
    assert_int_equal(async_resolver_close(resolver, ASYNC_MS(1)), ASYNC_EBUSY);
    sem_post(&gate);
    close_resolver();
}

TEST(workers_share_a_few_slots_while_look_ups_are_aborted) {
    static async_pool_worker_t workers[3];
    static async_runtime_t pooled;
    static struct {
        async_task_t task;
        async_resolve_t resolve;
        async_address_t address;
    } askers[600];
    async_runtime_options_t options = {.workers = workers, .worker_count = COUNT_OF(workers)};
    assert_int_equal(async_runtime_init(&pooled, &options), 0);
    open_resolver(2);
    for (size_t i = 0; i < COUNT_OF(askers); i++) {
        askers[i].resolve =
            async_resolve(resolver, i % 2 ? "one.test" : "three.test", 80, &askers[i].address, 1);
        assert_int_equal(async_spawn(&pooled.executor, &askers[i].task, &askers[i].resolve.future),
                         0);
    }
    for (size_t i = 0; i < COUNT_OF(askers); i += 3) async_task_abort(&askers[i].task);
    assert_int_equal(async_runtime_run(&pooled), 0);
    for (size_t i = 0; i < COUNT_OF(askers); i++) {
        if (i % 3 == 0 && askers[i].resolve.error == ASYNC_ECANCELED) continue;
        assert_int_equal(askers[i].resolve.error, 0);
        assert_int_equal(askers[i].address.bytes[3], i % 2 ? 1 : 3);
    }
    assert_int_equal(async_runtime_close(&pooled, ASYNC_FOREVER), 0);
    close_resolver();
}

/* The listener has only the last of the three addresses. */
TEST(a_connect_tries_each_address) {
    open_resolver(1);
    async_tcp_connect_host_t connect =
        async_tcp_connect_host(resolver, "three.test", listener_address.port, NULL);
    assert_int_equal(run(connect), 0);
    client = async_tcp_take(&connect.out);
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    assert_int_equal(finish(accept), 0);
    server = async_tcp_take(&accept.out);
    send_text(&client, "by name");
    expect_text(&server, "by name");

    async_close_t close = async_tcp_listener_close(&listener);
    assert_int_equal(finish(close), 0);
    connect = async_tcp_connect_host(resolver, "three.test", listener_address.port, NULL);
    assert_int_equal(run(connect), ASYNC_ECONNREFUSED);
    connect = async_tcp_connect_host(resolver, "none.test", listener_address.port, NULL);
    assert_int_equal(run(connect), ASYNC_ENOTFOUND);
    close_resolver();
}

TEST(a_connect_by_name_may_be_dropped_at_any_point) {
    open_resolver(1);
    drop_connects_at_each_point(resolver, "three.test");
    close_resolver();
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_and_a_port_are_split),
        NET_TEST(numeric_hosts_need_no_resolver),
        NET_TEST(bad_arguments_are_refused),
        NET_TEST(a_numeric_connect_may_be_dropped_at_any_point),
#ifdef __linux__
        NET_TEST(addresses_come_in_order_without_repeats),
        NET_TEST(one_family_does_not_crowd_the_other_out),
        NET_TEST(a_refusal_outranks_the_errors_of_unusable_addresses),
        NET_TEST(failures_are_told_apart),
        NET_TEST(a_timeout_does_not_wait_for_the_system),
        NET_TEST(slots_go_in_order_and_a_dropped_waiter_hands_its_turn_on),
        NET_TEST(closing_fails_waiters_and_outlasts_a_look_up_in_flight),
        NET_TEST(workers_share_a_few_slots_while_look_ups_are_aborted),
        NET_TEST(a_connect_tries_each_address),
        NET_TEST(a_connect_by_name_may_be_dropped_at_any_point),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
