/* SPDX-License-Identifier: MIT */
/* Calls from another thread that land in the middle of an executor's operation. The executor starts
 * that thread itself, and lingers to give it every chance of getting in too early. */
#include "threads.h"
#include <sched.h>

enum { LINGER_YIELDS = 20, LINGER_STEPS = 200000 };

static struct {
    async_executor_t executor;
    async_task_t task;
    async_pending_t work;
    async_group_t group;
    async_waker_slot_t slot;
    void (*intrude)(void); /* what the other thread does */
    pthread_t thread;
    atomic_bool started, returned;
    bool got_in; /* it returned during the operation */
    int answer;  /* of `admit` */
    int marks, releases, result;
} race;

static void *intruder_main(void *unused) {
    race.started = true;
    race.intrude();
    race.returned = true;
    return unused;
}

static void start_intruder_and_linger(void) {
    CHECK(pthread_create(&race.thread, NULL, intruder_main, NULL) == 0);
    while (!race.started) sched_yield();
    for (int i = 0; i < LINGER_YIELDS; i++) sched_yield();
    for (int i = 0; i < LINGER_STEPS && !race.got_in; i++) race.got_in = race.returned;
}

static async_waker_t count_mark(uintptr_t tag) {
    (void)tag;
    race.marks++;
    return async_waker_noop();
}

static int slow_admit(async_executor_t *executor, async_task_t *task, async_waker_t *after) {
    (void)executor, (void)task, (void)after;
    start_intruder_and_linger();
    return race.answer;
}

static bool retire(async_executor_t *executor, async_task_t *task) {
    (void)executor, (void)task;
    return true;
}

static void count_release(async_task_t *task, void *data) {
    (void)task, (void)data;
    race.releases++;
}

/* Spawns with `intrude` landing inside an `admit` that returns `answer`. */
static void spawn_against(void (*intrude)(void), int answer, bool grouped) {
    static const async_executor_ops_t ops = {
        .wake = {.mark = count_mark}, .admit = slow_admit, .retire = retire};
    static const async_task_hooks_t hooks = {NULL, count_release, NULL};
    async_spawn_options_t options = {.group = grouped ? &race.group : NULL, .hooks = &hooks};
    __builtin_memset(&race, 0, sizeof race);
    race.executor.ops = &ops;
    race.work = async_pending();
    race.group = async_group(0);
    race.intrude = intrude;
    race.answer = answer;
    assert_int_equal(async_spawn_with(&race.executor, &race.task, &race.work.future, &options),
                     answer);
    assert_int_equal(pthread_join(race.thread, NULL), 0);
    assert_false(race.got_in);
}

static bool run_task(void) {
    async_context_t cx = async_context_noop();
    return async_task_run(&race.task, &cx);
}

static void abort_task(void) { async_task_abort(&race.task); }
static void abort_group(void) { async_group_abort(&race.group); }
static void detach_task(void) { async_task_detach(&race.task); }
static void take_task(void) { race.result = async_task_take(&race.task); }
static void look_at_slot(void) { race.result = async_waker_slot_is_waiting(&race.slot); }

static void join_task(void) {
    async_context_t cx = async_context_noop();
    async_task_join_t join = async_task_join(&race.task);
    CHECK(async_future_poll(&join.future, &cx) == ASYNC_READY);
    race.result = join.error;
}

static async_waker_t slow_mark(uintptr_t tag) {
    (void)tag;
    start_intruder_and_linger();
    return async_waker_noop();
}

/* This comes first, while the process has one thread. */
TEST(a_lock_holds_against_the_first_thread_to_be_started_under_it) {
    static const async_wake_target_t target = {.mark = slow_mark};
    race.intrude = look_at_slot;
    assert_false(async_waker_slot_register(&race.slot, async_waker(&target, 0)));
    assert_true(async_waker_slot_wake(&race.slot));
    assert_int_equal(pthread_join(race.thread, NULL), 0);
    assert_false(race.got_in);
}

TEST(an_abort_waits_for_the_admission) {
    for (int kind = 0; kind < 3; kind++) {
        spawn_against(kind == 2 ? abort_group : abort_task, 0, kind > 0);
        assert_int_equal(race.marks, 1);
        assert_true(run_task());
        assert_int_equal(race.work.error, ASYNC_ECANCELED);
        assert_int_equal(async_group_length(&race.group), 0);
    }
}

TEST(a_detach_waits_for_the_admission) {
    spawn_against(detach_task, 0, false);
    abort_task();
    assert_true(run_task());
    assert_int_equal(race.releases, 1);
}

TEST(a_refused_task_is_never_seen_live) {
    void (*const intruders[])(void) = {abort_task, detach_task, take_task, join_task, abort_group};
    for (size_t i = 0; i < COUNT_OF(intruders); i++) {
        for (int grouped = intruders[i] == abort_group; grouped < 2; grouped++) {
            bool answers = intruders[i] == take_task || intruders[i] == join_task;
            spawn_against(intruders[i], ASYNC_ESHUTDOWN, grouped);
            assert_int_equal(race.result, answers ? ASYNC_EINVAL : 0);
            assert_int_equal(race.marks + race.releases, 0);
            assert_false(async_task_is_aborted(&race.task));
            assert_false(async_task_is_finished(&race.task));
        }
    }
}

enum { RESPAWNS = RACE_ROUNDS(2000) };

static void *abort_often(void *task) {
    for (uint64_t seed = 1; !race.returned; jitter(&seed)) async_task_abort(task);
    return NULL;
}

TEST(a_task_is_spawned_again_and_again_under_a_stream_of_aborts) {
    runner_t *runner = runner_new();
    async_task_t task = {0};
    race.returned = false;
    assert_int_equal(pthread_create(&race.thread, NULL, abort_often, &task), 0);
    for (int i = 0; i < RESPAWNS; i++) {
        async_ready_t work = async_ready(0);
        CHECK(async_spawn(&runner->local.executor, &task, &work.future) == 0);
        CHECK(async_local_run(&runner->local) == 0);
        CHECK(async_task_take(&task) == work.error);
    }
    race.returned = true;
    assert_int_equal(pthread_join(race.thread, NULL), 0);
    assert_int_equal(async_local_live_count(&runner->local), 0);
    runner_free(runner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lock_holds_against_the_first_thread_to_be_started_under_it),
        cmocka_unit_test(an_abort_waits_for_the_admission),
        cmocka_unit_test(a_detach_waits_for_the_admission),
        cmocka_unit_test(a_refused_task_is_never_seen_live),
        cmocka_unit_test(a_task_is_spawned_again_and_again_under_a_stream_of_aborts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
