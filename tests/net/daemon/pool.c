/* SPDX-License-Identifier: MIT */
/* The runtime with several threads: sockets and timers on a pool, and wakes from outside. */
#include "fixture.h"
#include <stdlib.h>

enum { WORKERS = 4, PAIRS = 3, STREAM_SIZE = 1 << 19, CHUNK = 4096, CLOSES = 150 };

static async_pool_worker_t workers[WORKERS];
static async_runtime_t pooled;

static async_runtime_options_t pool_options(void) {
    return (async_runtime_options_t){.reactor.backend = async_reactor_backend(&runtime.reactor),
                                     .workers = workers,
                                     .worker_count = WORKERS};
}

static int pool_setup(void **state) {
    net_setup(state);
    async_runtime_options_t options = pool_options();
    return async_runtime_init(&pooled, &options);
}

static int pool_teardown(void **state) {
    assert_int_equal(async_runtime_close(&pooled, ASYNC_SECONDS(30)), 0);
    assert_int_equal(async_timers_count(async_runtime_timers(&pooled)), 0);
    return net_teardown(state);
}

#define POOL_TEST(name) cmocka_unit_test_setup_teardown(name, pool_setup, pool_teardown)

static void spawn(async_task_t *task, async_future_t *future) {
    *task = (async_task_t){0};
    assert_int_equal(async_spawn(&pooled.executor, task, future), 0);
}

static void close_on_pool(async_tcp_t *tcp) {
    async_close_t close = async_tcp_close(tcp);
    assert_int_equal(async_runtime_block_on(&pooled, &close.future), 0);
}

/* Writes the numbered stream, with a pause now and then. */
typedef struct {
    ASYNC_CORO(size_t);
    async_tcp_t *tcp;
    async_write_all_t write;
    async_sleep_t sleep;
    uint8_t buffer[CHUNK];
} pour_t;

ASYNC_FN(pour_t) {
    ASYNC_BEGIN;
    for (; self->out < STREAM_SIZE; self->out += CHUNK) {
        for (size_t i = 0; i < CHUNK; i++) self->buffer[i] = numbered_byte(self->out + i);
        AWAIT_TRY(self->write, async_write_all(&self->tcp->stream, self->buffer, CHUNK));
        if (self->out % (STREAM_SIZE / 8) == 0) AWAIT_TRY(self->sleep, async_sleep(ASYNC_MS(1)));
    }
    ASYNC_RETURN(self->out);
    ASYNC_END;
}

/* Reads the numbered stream, and returns how many bytes were wrong. */
typedef struct {
    ASYNC_CORO(size_t);
    async_tcp_t *tcp;
    size_t offset;
    async_timeout_t timeout;
    async_read_t read;
    uint8_t buffer[CHUNK];
} check_t;

ASYNC_FN(check_t) {
    ASYNC_BEGIN;
    while (self->offset < STREAM_SIZE) {
        AWAIT_TRY_WITHIN(self->timeout, ASYNC_SECONDS(30), self->read,
                         async_read(&self->tcp->stream, self->buffer, CHUNK));
        if (self->read.out == 0) break;
        for (size_t i = 0; i < self->read.out; i++)
            self->out += self->buffer[i] != numbered_byte(self->offset++);
    }
    ASYNC_RETURN(self->out);
    ASYNC_END;
}

TEST(each_socket_has_a_reader_and_a_writer_at_once) {
    static struct {
        async_tcp_t tcp;
        pour_t pour;
        check_t check;
        async_task_t tasks[2];
    } ends[2 * PAIRS];
    for (size_t i = 0; i < COUNT_OF(ends); i += 2) connect_pair(&ends[i].tcp, &ends[i + 1].tcp);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        ends[i].pour = ASYNC_NEW(pour_t, .tcp = &ends[i].tcp);
        ends[i].check = ASYNC_NEW(check_t, .tcp = &ends[i].tcp);
        spawn(&ends[i].tasks[0], &ends[i].pour.future);
        spawn(&ends[i].tasks[1], &ends[i].check.future);
    }
    assert_int_equal(async_runtime_run(&pooled), 0);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        assert_true(async_succeeded(&ends[i].pour) && async_succeeded(&ends[i].check));
        assert_int_equal(ends[i].check.offset, STREAM_SIZE);
        assert_int_equal(ends[i].check.out, 0);
        close_on_pool(&ends[i].tcp);
    }
}

/* Makes events for its own socket, and frees that in the poll in which the close ends. */
typedef struct {
    ASYNC_CORO_VOID;
    async_tcp_t *tcp, *peer;
    char byte;
    async_write_all_t write;
    async_read_t read;
    async_close_t close;
} vanish_t;

ASYNC_FN(vanish_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->write, async_write_all(&self->peer->stream, "a", 1));
    AWAIT_TRY(self->read, async_read(&self->tcp->stream, &self->byte, 1));
    AWAIT_TRY(self->write, async_write_all(&self->peer->stream, "b", 1));
    ASYNC_FINALLY {
        AWAIT(self->close, async_tcp_close(self->tcp));
        free(self->tcp);
        AWAIT(self->close, async_tcp_close(self->peer));
        free(self->peer);
    }
    ASYNC_END;
}

/* Every third is aborted, at whatever point it has reached. */
TEST(a_closed_socket_is_free_at_once) {
    static vanish_t vanishes[CLOSES];
    static async_task_t tasks[CLOSES];
    for (size_t i = 0; i < CLOSES; i++) {
        vanishes[i] = ASYNC_NEW(vanish_t, .tcp = malloc(sizeof(async_tcp_t)),
                                .peer = malloc(sizeof(async_tcp_t)));
        connect_pair(vanishes[i].tcp, vanishes[i].peer);
        spawn(&tasks[i], &vanishes[i].future);
        if (i % 3 == 0) async_task_abort(&tasks[i]);
    }
    assert_int_equal(async_runtime_run(&pooled), 0);
    for (size_t i = 0; i < CLOSES; i++)
        assert_true(vanishes[i].error == 0 || (i % 3 == 0 && vanishes[i].error == ASYNC_ECANCELED));
    assert_int_equal(async_reactor_socket_count(&pooled.reactor), 0);
}

TEST(a_close_fails_the_read_of_another_task) {
    for (int i = 0; i < CLOSES; i++) {
        char byte;
        async_task_t task;
        connect_pair(&client, &server);
        async_read_t read = async_read(&client.stream, &byte, 1);
        spawn(&task, &read.future);
        close_on_pool(&client);
        assert_int_equal(async_task_wait(&task), ASYNC_ECLOSED);
        close_tcp(&server);
    }
}

TEST(closing_aborts_tasks_and_reports_a_socket_left_open) {
    char byte;
    async_task_t task;
    connect_pair(&client, &server);
    async_read_t read = async_read(&client.stream, &byte, 1);
    async_timeout_t timeout = async_timeout(ASYNC_MS(1), &read.future);
    assert_int_equal(async_runtime_block_on(&pooled, &timeout.future), ASYNC_ETIMEDOUT);

    async_sleep_t sleep = async_sleep(ASYNC_SECONDS(600));
    spawn(&task, &sleep.future);
    assert_int_equal(async_runtime_close(&pooled, ASYNC_FOREVER), ASYNC_EBUSY);
    assert_int_equal(sleep.error, ASYNC_ECANCELED);
    async_close_t close = async_tcp_close(&client);
    assert_int_equal(async_runtime_block_on(&pooled, &close.future), ASYNC_ESHUTDOWN);
    /* The workers have gone, so this thread drives the reactor. */
    while (async_future_poll(&close.future, hand) == ASYNC_PENDING)
        assert_int_equal(async_park_wait(&pooled.reactor.park, ASYNC_MS(1)), 0);
}

static int nap(void *data, const async_blocking_job_t *job) {
    async_sleep_t sleep = async_sleep(ASYNC_MS(2));
    (void)data;
    (void)job;
    return async_block_on(&sleep.future);
}

/* Neither runtime has a timer or a socket, so nothing else could end its wait. */
TEST(a_wake_from_another_thread_ends_the_wait) {
    async_blocking_thread_t thread;
    async_blocking_pool_t blocking;
    assert_int_equal(async_blocking_pool_init(&blocking, &thread, 1), 0);
    for (int i = 0; i < 10; i++) {
        async_blocking_t job = async_blocking(&blocking, nap, NULL);
        assert_int_equal(async_runtime_block_on(i % 2 ? &pooled : &runtime, &job.future), 0);
    }
    assert_int_equal(async_blocking_pool_close(&blocking, ASYNC_FOREVER), 0);
}

typedef struct {
    ASYNC_CORO_VOID;
    async_runtime_t *own;
    bool has_its_drivers;
    int run, close;
} look_inside_t;

ASYNC_FN(look_inside_t) {
    ASYNC_BEGIN;
    self->has_its_drivers =
        cx->timers == async_runtime_timers(self->own) && cx->reactor == &self->own->reactor;
    self->run = async_runtime_run(self->own);
    self->close = async_runtime_close(self->own, 0);
    ASYNC_END;
}

TEST(a_task_has_the_drivers_and_cannot_block_its_runtime) {
    for (int i = 0; i < 2; i++) {
        look_inside_t look = ASYNC_NEW(look_inside_t, .own = i ? &pooled : &runtime);
        assert_int_equal(async_runtime_block_on(look.own, &look.future), 0);
        assert_true(look.has_its_drivers);
        assert_int_equal(look.run, ASYNC_EDEADLK);
        assert_int_equal(look.close, ASYNC_EDEADLK);
    }
}

TEST(a_pool_cannot_be_stepped) {
    int64_t timeout_ns = 1;
    assert_int_equal(async_runtime_descriptor(&pooled), -1);
    assert_int_equal(async_runtime_step(&pooled, &timeout_ns), ASYNC_ENOTSUP);
    assert_int_equal(timeout_ns, 0);
}

TEST(a_count_with_no_workers_is_refused_and_leaks_nothing) {
    async_runtime_options_t options = pool_options();
    options.workers = NULL;
    assert_int_equal(async_runtime_init(&pooled, &options), ASYNC_EINVAL);
    assert_int_equal(async_runtime_run(&pooled), ASYNC_ESHUTDOWN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        POOL_TEST(each_socket_has_a_reader_and_a_writer_at_once),
        POOL_TEST(a_closed_socket_is_free_at_once),
        POOL_TEST(a_close_fails_the_read_of_another_task),
        POOL_TEST(closing_aborts_tasks_and_reports_a_socket_left_open),
        POOL_TEST(a_wake_from_another_thread_ends_the_wait),
        POOL_TEST(a_task_has_the_drivers_and_cannot_block_its_runtime),
        POOL_TEST(a_pool_cannot_be_stepped),
        NET_TEST(a_count_with_no_workers_is_refused_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
