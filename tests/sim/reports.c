/* SPDX-License-Identifier: MIT */
/* What a simulation says when something is left behind, stuck or misused. */
#include "fixture.h"
#include <pthread.h>

static async_sim_t *const sim = &simulation;

static void begin(void) {
    async_sim_options_t options = default_options();
    options.seed = 9;
    options.poll_limit = 5000;
    async_sim_init(sim, &options);
}

static int poll_once(void *future, async_context_t *cx) {
    (void)async_future_poll(future, cx);
    return 0;
}

TEST(a_waiter_left_in_any_primitive) {
    async_notify_t notify = {0};
    async_notify_wait_t wait = async_notify_wait(&notify);
    async_poll_fn_t forgetful = async_poll_fn(poll_once, NULL, &wait);
    begin();
    assert_int_equal(await(forgetful), ASYNC_EBUSY);
    assert_written("seed 9: task 1, async_poll_fn_t, left a waiter or a timer behind");
}

TEST(a_timer_a_socket_or_a_task_left) {
    static async_udp_t udp;
    async_task_t task;
    async_sleep_t sleep = async_sleep(1);
    async_context_t cx = async_context_noop();
    begin();
    cx.timers = &sim->timers;
    assert_pending(sleep, &cx);
    assert_int_equal(async_sim_finish(sim), ASYNC_EBUSY);
    assert_written("timers left behind: 1");

    begin();
    MUST(async_udp_bind(&udp, &sim->host.reactor, async_address_any(ASYNC_IPV4, 0), NULL));
    assert_int_equal(async_sim_finish(sim), ASYNC_EBUSY);
    assert_written("sockets left behind: 1");

    begin();
    async_pending_t never = async_pending();
    start(&task, &never.future);
    assert_int_equal(async_sim_finish(sim), ASYNC_EBUSY);
    assert_written("tasks left behind: 1\n1 task;");
    assert_written("  async_pending_t\n");
}

TEST(a_permit_a_share_a_slot_or_a_count_left) {
    static const char *const names[] = {"&permits", "&rwlock", "&slab", "&count"};
    for (size_t leak = 0; leak <= COUNT_OF(names); leak++) {
        async_semaphore_t permits = ASYNC_SEMAPHORE_INIT(2);
        async_rwlock_t rwlock = {0};
        async_rwlock_guard_t guard;
        async_slab_t slab;
        void *slots[2];
        size_t count = 0;
        begin();
        MUST(async_slab_init(&slab, slots, sizeof *slots, 2));
        ASYNC_SIM_WATCH(sim, &permits);
        ASYNC_SIM_WATCH(sim, &rwlock);
        ASYNC_SIM_WATCH(sim, &slab);
        ASYNC_SIM_WATCH(sim, &count);
        MUST(async_semaphore_try_acquire(&permits, 1) || async_rwlock_try_read(&rwlock, &guard));
        void *slot = async_slab_try_acquire(&slab);
        if (leak != 0) async_semaphore_release(&permits, 1);
        if (leak != 1) async_rwlock_unlock(&guard);
        if (leak != 2) async_slab_release(&slab, slot);
        count = leak == 3;
        assert_int_equal(async_sim_finish(sim), leak < COUNT_OF(names) ? ASYNC_EBUSY : 0);
        if (leak < COUNT_OF(names)) assert_written(names[leak]);
    }
}

typedef struct {
    ASYNC_CORO_VOID;
    bool spins;
    async_pending_t never;
} stuck_t;

ASYNC_FN(stuck_t) {
    ASYNC_BEGIN;
    EXPECT(async_sim_run(sim) == ASYNC_EDEADLK && async_block_on(&self->future) == ASYNC_EDEADLK);
    while (self->spins) ASYNC_YIELD;
    AWAIT(self->never, async_pending());
    ASYNC_END;
}

TEST(a_deadlock_and_a_livelock_are_dumped) {
    stuck_t stuck = ASYNC_NEW(stuck_t);
    begin();
    assert_int_equal(await(stuck), ASYNC_ESTALLED);
    assert_written("seed 9: deadlock");
    assert_written("task 1: waiting\n  stuck_t at ");

    stuck = ASYNC_NEW(stuck_t, .spins = true);
    begin();
    assert_int_equal(await(stuck), ASYNC_ETIMEDOUT);
    assert_written("livelock\n1 task; polls 5000,");
    assert_int_equal(async_timers_now(&sim->timers), ASYNC_MS(5));
    assert_int_equal(async_sim_counters(sim).polls, 5000);
}

static int unfinished(async_sim_t *unused, void *error) {
    (void)unused;
    return *(int *)error;
}

static int finished(async_sim_t *own, void *data) {
    if (data) ASYNC_PANIC("planted");
    return async_sim_finish(own);
}

TEST(a_scenario_that_is_wrong_is_told_why) {
    async_sim_options_t options = default_options();
    assert_int_equal(async_sim_explore(sim, &options, 1, unfinished, &(int){0}), ASYNC_EINVAL);
    assert_written("must end with async_sim_finish");
    assert_int_equal(async_sim_explore(sim, &options, 1, unfinished, &(int){ASYNC_EEOF}),
                     ASYNC_EEOF);
    assert_int_equal(async_sim_explore(sim, &options, 0, finished, NULL), ASYNC_EINVAL);
    assert_int_equal(async_sim_sweep(sim, &options, finished, NULL), ASYNC_EINVAL);
    assert_written("call async_sim_set_subject");
    options.seed = 77;
    assert_panics("planted", async_sim_explore(sim, &options, 1, finished, &options));
    assert_written("seed 77: ");

    async_task_t task = {0};
    begin();
    async_sim_set_subject(sim, &task);
    assert_written("no task of this simulation");
}

static void *spawn_from_afar(void *future) {
    static async_task_t task;
    assert_panics("another thread", start(&task, future));
    return NULL;
}

TEST(another_thread_is_refused) {
    pthread_t thread;
    async_pending_t never = async_pending();
    begin();
    assert_int_equal(pthread_create(&thread, NULL, spawn_from_afar, &never), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_any_t op;
    char byte;
} greeter_t;

ASYNC_FN(greeter_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->op, async_read(&self->conn.stream, &self->byte, 1));
    ASYNC_END;
}

static async_poll_t close_when_dropped(async_close_t *close, async_context_t *cx) {
    (void)cx;
    return async_close_is_dropped(close) ? ASYNC_READY : ASYNC_PENDING;
}

typedef struct {
    ASYNC_CORO_VOID;
    async_stream_t *stream;
    async_any_t op;
} closer_t;

ASYNC_FN(closer_t) {
    ASYNC_BEGIN;
    AWAIT_CLOSE(self->op, self->stream);
    ASYNC_END;
}

TEST(a_dump_shows_the_close_that_is_awaited) {
    static const async_stream_ops_t ops = {.close = close_when_dropped};
    async_stream_t stream = {&ops};
    closer_t closer = ASYNC_NEW(closer_t, .stream = &stream);
    async_context_t cx = async_context_noop();
    assert_pending(closer, &cx);
    async_future_dump(&closer.future, transcribe());
    assert_written("\n    async_close_t\n");
    assert_dropped(closer, &cx, ASYNC_ECANCELED);
}

static int private_names, handler_polls, handler_rows;

static void count_names(void *row, const char *line) {
    private_names += strstr(line, "async__") != NULL;
    handler_polls += strstr(line, ", greeter_t") != NULL;
    handler_rows += strncmp(line, row, strlen(row)) == 0;
}

TEST(a_served_task_goes_by_its_handler) {
    static greeter_t slots[1];
    static char rows[][20] = {"  greeter_t at ", "    greeter_t at "};
    for (int limited = 0; limited < 2; limited++) {
        async_tcp_listener_t listener;
        async_task_t task;
        async_address_t address = async_address_loopback(ASYNC_IPV4, 1);
        async_sim_options_t options = default_options();
        options.trace = true;
        options.writer = (async_writer_t){.line = count_names, .data = rows[limited]};
        private_names = handler_polls = handler_rows = 0;
        async_sim_init(sim, &options);
        MUST(async_tcp_listen(&listener, &sim->host.reactor, address, NULL));
        async_serve_t serve =
            async_tcp_serve(&listener, greeter_t, slots, 1, .idle_ns = limited * ASYNC_SECONDS(60));
        async_tcp_connect_t connect = async_tcp_connect(address, NULL);
        async_sleep_t pause = async_sleep(ASYNC_SECONDS(1));
        start(&task, &serve.future);
        MUST(await(connect));
        MUST(await(pause));
        async_sim_dump(sim, &options.writer);
        async_task_abort(&task);
        close_and_wait(async_close(&connect.out));
        MUST(async_sim_run(sim));
        assert_int_equal(async_sim_finish(sim), 0);
        assert_int_equal(private_names, 0);
        assert_true(handler_polls > 0);
        assert_int_equal(handler_rows, 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_waiter_left_in_any_primitive),
        cmocka_unit_test(a_timer_a_socket_or_a_task_left),
        cmocka_unit_test(a_permit_a_share_a_slot_or_a_count_left),
        cmocka_unit_test(a_deadlock_and_a_livelock_are_dumped),
        cmocka_unit_test(a_scenario_that_is_wrong_is_told_why),
        cmocka_unit_test(another_thread_is_refused),
        cmocka_unit_test(a_dump_shows_the_close_that_is_awaited),
        cmocka_unit_test(a_served_task_goes_by_its_handler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
