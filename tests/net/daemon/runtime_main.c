/* SPDX-License-Identifier: MIT */
#include "fixture.h"
#include <signal.h>
#include <stdlib.h>

#ifndef _WIN32
#include "fake_names.h"
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#endif

static async_runtime_options_t options_with(size_t worker_count) {
    static async_pool_worker_t workers[2];
    return (async_runtime_options_t){.reactor.backend = async_reactor_backend(&runtime.reactor),
                                     .workers = workers,
                                     .worker_count = worker_count};
}

static int answer_42(void *data, const async_blocking_job_t *job) {
    (void)data, (void)job;
    return 42;
}

/* Uses the context's pool, leaves a task behind, and fails. */
typedef struct {
    ASYNC_CORO_VOID;
    async_blocking_pool_t *pool;
    async_resolver_t *resolver;
    async_blocking_t job;
    async_task_t task;
    async_sleep_t forever;
    async_yield_t yield;
    int nested, cleanups;
} app_t;

ASYNC_FN(app_t) {
    ASYNC_BEGIN;
    self->pool = async_context_blocking_pool(cx);
    self->resolver = async_context_resolver(cx);
    self->forever = async_sleep(ASYNC_SECONDS(3600));
    self->nested = async_runtime_main(&self->forever.future, NULL);
    ASYNC_TRY(async_spawn(cx->executor, &self->task, &self->forever.future));
    AWAIT_TRY(self->job, async_blocking(self->pool, answer_42, NULL));
    ASYNC_TRY(ASYNC_EPIPE);
    ASYNC_FINALLY {
        AWAIT(self->yield, async_yield());
        self->cleanups++;
    }
    ASYNC_END;
}

static void run_app(app_t *app, const async_runtime_options_t *options) {
    *app = ASYNC_NEW(app_t);
    assert_int_equal(async_runtime_main(&app->future, options), ASYNC_EPIPE);
    assert_int_equal(app->job.out, 42);
    assert_non_null(app->resolver);
    assert_int_equal(app->nested, ASYNC_EDEADLK);
    assert_int_equal(app->forever.error, ASYNC_ECANCELED);
    assert_int_equal(app->cleanups, 1);
}

TEST(it_brings_a_pool_aborts_what_is_left_and_returns_the_error) {
    app_t app;
    async_runtime_options_t alone = options_with(0), pooled = options_with(2);
    run_app(&app, NULL);
    run_app(&app, &alone);
    run_app(&app, &pooled);
}

/* Spawns a task and then yields, so that it is the older of the two and was woken later. Returns
 * the order that the next round had. */
typedef struct {
    ASYNC_CORO(async_order_t);
    async_task_t task;
    async_sleep_t younger;
    async_task_join_t join;
} order_probe_t;

ASYNC_FN(order_probe_t) {
    ASYNC_BEGIN;
    self->younger = async_sleep(0);
    ASYNC_TRY(async_spawn(cx->executor, &self->task, &self->younger.future));
    ASYNC_YIELD;
    self->out = async_task_is_finished(&self->task) ? ASYNC_ORDER_WAKE : ASYNC_ORDER_SPAWN;
    AWAIT_TRY(self->join, async_task_join(&self->task));
    ASYNC_RETURN(self->out);
    ASYNC_END;
}

static void expect_orders(async_order_t asked, async_order_t in_main, async_order_t in_own) {
    static async_runtime_t own;
    async_runtime_options_t options = options_with(0);
    options.order = asked;
    order_probe_t probe = ASYNC_NEW(order_probe_t);
    assert_int_equal(async_runtime_main(&probe.future, &options), 0);
    assert_int_equal(probe.out, in_main);

    probe = ASYNC_NEW(order_probe_t);
    assert_int_equal(async_runtime_init(&own, &options), 0);
    assert_int_equal(async_runtime_block_on(&own, &probe.future), 0);
    assert_int_equal(async_runtime_close(&own, ASYNC_FOREVER), 0);
    assert_int_equal(probe.out, in_own);
}

TEST(wake_order_is_its_default_and_not_that_of_init) {
    expect_orders(ASYNC_ORDER_DEFAULT, ASYNC_ORDER_WAKE, ASYNC_ORDER_SPAWN);
    expect_orders(ASYNC_ORDER_SPAWN, ASYNC_ORDER_SPAWN, ASYNC_ORDER_SPAWN);
    expect_orders(ASYNC_ORDER_WAKE, ASYNC_ORDER_WAKE, ASYNC_ORDER_WAKE);
}

TEST(an_unknown_order_is_refused) {
    async_runtime_options_t options = {.order = (async_order_t)(ASYNC_ORDER_WAKE + 1)};
    order_probe_t probe = ASYNC_NEW(order_probe_t);
    assert_int_equal(async_runtime_main(&probe.future, &options), ASYNC_EINVAL);
    assert_int_equal(probe.error, ASYNC_ECANCELED);
}

TEST(the_callers_pool_and_resolver_are_used_and_stay_open) {
    static async_blocking_thread_t thread;
    static async_resolver_slot_t slot;
    async_blocking_pool_t pool;
    async_resolver_t resolver;
    app_t app;
    async_runtime_options_t options = options_with(0);
    assert_int_equal(async_blocking_pool_init(&pool, &thread, 1), 0);
    assert_int_equal(async_resolver_init(&resolver, &pool, &slot, 1), 0);
    options.blocking_pool = &pool;
    run_app(&app, &options);
    assert_true(app.pool == &pool && app.resolver != &resolver);
    options.resolver = &resolver;
    run_app(&app, &options);
    assert_true(app.pool == &pool && app.resolver == &resolver);

    async_runtime_t own;
    app = ASYNC_NEW(app_t);
    assert_int_equal(async_runtime_init(&own, &options), 0);
    assert_int_equal(async_runtime_block_on(&own, &app.future), ASYNC_EPIPE);
    assert_int_equal(async_runtime_close(&own, ASYNC_FOREVER), 0);
    assert_true(app.pool == &pool && app.resolver == &resolver);
    assert_int_equal(async_resolver_close(&resolver, ASYNC_FOREVER), 0);
    assert_int_equal(async_blocking_pool_close(&pool, ASYNC_FOREVER), 0);
}

TEST(other_contexts_have_neither) {
    async_context_t bare = async_context_noop();
    assert_true(!async_context_blocking_pool(&bare) && !async_context_resolver(&bare));
    assert_true(!async_context_blocking_pool(hand) && !async_context_resolver(hand));
}

TEST(if_it_cannot_open_the_future_is_dropped_unpolled) {
    app_t app = ASYNC_NEW(app_t);
    async_runtime_options_t options = {.reactor.backend = "absent"};
    assert_int_equal(async_runtime_main(&app.future, &options), ASYNC_ENOBACKEND);
    assert_null(app.pool);
    assert_int_equal(app.cleanups, 1);
    assert_int_equal(app.error, ASYNC_ECANCELED);
}

/* Waits on a signal set for one poll. */
typedef struct {
    ASYNC_CORO_VOID;
    bool forgets;
    async_signal_set_t signals;
    async_signal_set_wait_t wait;
    async_timeout_t timeout;
    async_any_t op;
} waiter_t;

ASYNC_FN(waiter_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(async_signal_set_init(&self->signals, SIGINT, SIGTERM));
    AWAIT_TRY_WITHIN(self->timeout, 1, self->wait, async_signal_set_wait(&self->signals));
    ASYNC_FINALLY {
        if (!self->forgets) AWAIT_CLOSE(self->op, &self->signals);
    }
    ASYNC_END;
}

TEST(a_signal_set_opens_waits_and_closes_on_every_system) {
    _Static_assert(sizeof(async_signal_set_wait_t) <= sizeof(async_any_t), "it fits the any-slot");
    waiter_t waiter = ASYNC_NEW(waiter_t);
    async_runtime_options_t options = options_with(2);
    assert_int_equal(async_runtime_main(&waiter.future, &options), ASYNC_ETIMEDOUT);
}

#ifndef _WIN32
TEST(a_null_resolver_is_the_contexts) {
    async_address_t address;
    async_runtime_options_t options = options_with(2);
    async_resolve_t resolve = async_resolve(NULL, "one.test", 80, &address, 1);
    assert_int_equal(async_runtime_main(&resolve.future, &options), 0);
    assert_true(async_address_equal(address, async_address_loopback(ASYNC_IPV4, 80)));

    async_tcp_connect_host_t connect =
        async_tcp_connect_host(NULL, "one.test", listener_address.port, NULL);
    assert_int_equal(async_runtime_main(&connect.future, &options), 0);
    client = async_tcp_take(&connect.out);
}

typedef struct {
    ASYNC_FUTURE_VOID;
    pthread_t opener;
} abandoner_t;

static atomic_bool opened;

/* The pause only gives a wrong return the time to happen: a right one passes however short it is.
 */
static void *open_gate(void *unused) {
    nanosleep(&(struct timespec){.tv_nsec = ASYNC_MS(20)}, NULL);
    opened = true;
    sem_post(&gate);
    return unused;
}

static async_poll_t abandon_look_up(abandoner_t *self, async_context_t *cx) {
    async_address_t address;
    async_resolve_t resolve = async_resolve(NULL, "slow.test", 80, &address, 1);
    assert_pending(resolve, cx);
    assert_int_equal(sem_wait(&entered), 0);
    assert_dropped(resolve, cx, ASYNC_ECANCELED);
    assert_int_equal(pthread_create(&self->opener, NULL, open_gate, NULL), 0);
    return ASYNC_READY;
}

ASYNC_LEAF(abandoner_t, abandon_look_up, abandon_look_up);

TEST(a_look_up_in_progress_delays_the_return) {
    if (sem_init(&entered, 0, 0) != 0 || sem_init(&gate, 0, 0) != 0) {
        print_message("this system has no unnamed semaphores\n");
        skip();
    }
    abandoner_t abandoner = ASYNC_NEW(abandoner_t);
    async_runtime_options_t options = options_with(0);
    assert_int_equal(async_runtime_main(&abandoner.future, &options), 0);
    assert_true(opened);
    assert_int_equal(pthread_join(abandoner.opener, NULL), 0);
}

static void exit_if_it_has_the_remedy(const char *file, int line, const char *message) {
    (void)file, (void)line;
    _exit(strstr(message, "await async_close()") ? 0 : 2);
}

static void expect_success_in_child(bool (*body)(void)) {
    int status;
    pid_t child = fork();
    if (child == 0) _exit(!body());
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool forget_to_close(void) {
    waiter_t waiter = ASYNC_NEW(waiter_t, .forgets = true);
    async_runtime_options_t options = options_with(0);
    async_panic_set_hook(exit_if_it_has_the_remedy);
    async_runtime_main(&waiter.future, &options);
    return false;
}

TEST(what_is_left_open_is_a_panic_with_the_remedy) { expect_success_in_child(forget_to_close); }

static bool start_with_no_standard_descriptors(void) {
    char byte;
    async_yield_t yield = async_yield();
    async_runtime_options_t options = options_with(0);
    for (int fd = 0; fd <= 2; fd++) close(fd);
    bool good = async_runtime_main(&yield.future, &options) == 0;
    for (int fd = 0; fd <= 2; fd++)
        good = good && fcntl(fd, F_GETFD) == 0 && write(fd, "x", 1) == 1 && read(fd, &byte, 1) == 0;
    return good;
}

TEST(closed_standard_descriptors_become_the_null_device) {
    expect_success_in_child(start_with_no_standard_descriptors);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(it_brings_a_pool_aborts_what_is_left_and_returns_the_error),
        NET_TEST(wake_order_is_its_default_and_not_that_of_init),
        NET_TEST(an_unknown_order_is_refused),
        NET_TEST(the_callers_pool_and_resolver_are_used_and_stay_open),
        NET_TEST(other_contexts_have_neither),
        NET_TEST(if_it_cannot_open_the_future_is_dropped_unpolled),
        NET_TEST(a_signal_set_opens_waits_and_closes_on_every_system),
#ifndef _WIN32
        NET_TEST(a_null_resolver_is_the_contexts),
        NET_TEST(a_look_up_in_progress_delays_the_return),
        NET_TEST(what_is_left_open_is_a_panic_with_the_remedy),
        NET_TEST(closed_standard_descriptors_become_the_null_device),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
