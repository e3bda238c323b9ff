/* SPDX-License-Identifier: MIT */
/* Seeded races of jobs and joins against drops and closes. Every future and executor is freed the
 * moment that it has finished, for the sanitizers to watch. */
#include "fixture.h"

enum { CLIENTS = 4, ROUNDS = 40, STEPS = 60, CHILDREN = 3 };

static async_blocking_pool_t *blocking;
static async_pool_t pool;
static atomic_int steps, calls, successes;

static int count_call(void *data, const async_blocking_job_t *job) {
    (void)job;
    calls++;
    return ++*(int *)data;
}

/* Ready after some polls, to drop the other arm of a select. */
static int count_down(void *polls, async_context_t *cx) {
    if ((*(uint32_t *)polls)-- == 0) return 0;
    async_waker_wake_by_ref(cx->waker);
    return ASYNC_EINPROGRESS;
}

static void run_or_drop(async_future_t *future, uint64_t *seed) {
    uint32_t polls = test_random(seed) % 256;
    polls >>= test_random(seed) % 8;
    async_poll_fn_t rival = async_poll_fn(count_down, NULL, &polls);
    async_select_t race = async_select(async_futures2(future, &rival.future));
    (void)async_block_on(test_random(seed) % 2 ? future : &race.future);
    CHECK(async_future_is_done(future));
    CHECK(!future->error || future->error == ASYNC_ECANCELED || future->error == ASYNC_ESHUTDOWN);
}

/* A job that succeeded ran once, and one that failed never ran. */
static bool audit(const async_blocking_t *job, int runs) {
    CHECK(async_future_is_done(&job->future));
    CHECK(runs == (job->error == 0) && job->out == runs);
    successes += runs;
    return runs;
}

static void one_job(uint64_t *seed) {
    struct {
        async_blocking_t job;
        int runs;
    } *it = allocate(sizeof *it);
    it->job = async_blocking(blocking, count_call, &it->runs);
    run_or_drop(&it->job.future, seed);
    audit(&it->job, it->runs);
    free(it);
}

static void one_run_on(uint64_t *seed) {
    struct {
        async_run_on_t run;
        async_yield_t child;
    } *it = allocate(sizeof *it);
    it->child = async_yield();
    it->run = async_run_on(&pool.executor, &it->child.future);
    run_or_drop(&it->run.future, seed);
    CHECK(async_future_is_done(&it->child.future));
    CHECK((it->run.error == 0) == (it->child.error == 0));
    free(it);
}

static void one_join(uint64_t *seed) {
    struct {
        async_join_parallel_t join;
        async_parallel_node_t nodes[CHILDREN];
        async_blocking_t jobs[CHILDREN];
        int runs[CHILDREN];
    } *it = allocate(sizeof *it);
    for (size_t i = 0; i < CHILDREN; i++)
        it->jobs[i] = async_blocking(blocking, count_call, &it->runs[i]);
    it->join = async_join_parallel(&pool.executor, async_futures_array(it->jobs, CHILDREN),
                                   it->nodes, (async_join_mode_t)(test_random(seed) % 3));
    run_or_drop(&it->join.future, seed);
    size_t succeeded = 0;
    for (size_t i = 0; i < CHILDREN; i++) succeeded += audit(&it->jobs[i], it->runs[i]);
    CHECK(it->join.out == succeeded);
    free(it);
}

static void client(void *seed) {
    static void (*const kinds[])(uint64_t *) = {one_job, one_run_on, one_join};
    for (int i = 0; i < STEPS; i++, steps++) kinds[test_random(seed) % COUNT_OF(kinds)](seed);
}

/* Once the clients have made `step` steps, closes one pool or both under them. */
static void close_at(int step, uint32_t choice) {
    WAIT_UNTIL(steps >= step);
    if (choice & 1) assert_int_equal(async_pool_close(&pool, ASYNC_FOREVER), 0);
    if (choice & 2) assert_int_equal(async_blocking_pool_close(blocking, ASYNC_FOREVER), 0);
}

TEST(no_work_is_lost_or_repeated_under_drops_and_closes) {
    static async_pool_worker_t workers[3];
    uint64_t seed = 1;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        async__thread_t clients[CLIENTS];
        uint64_t seeds[CLIENTS];
        steps = 0;
        blocking = blocking_new(1 + round % 3);
        assert_int_equal(async_pool_init(&pool, workers, COUNT_OF(workers), NULL), 0);
        for (size_t i = 0; i < CLIENTS; i++) {
            seeds[i] = test_random(&seed);
            assert_int_equal(async__thread_start(&clients[i], client, &seeds[i]), 0);
        }
        close_at((int)(test_random(&seed) % (CLIENTS * STEPS)), round);
        for (size_t i = 0; i < CLIENTS; i++) async__thread_join(&clients[i]);
        assert_int_equal(async_pool_close(&pool, ASYNC_FOREVER), 0);
        blocking_free(blocking);
    }
    assert_int_equal(calls, successes);
    assert_true(successes > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_work_is_lost_or_repeated_under_drops_and_closes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
