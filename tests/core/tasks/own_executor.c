/* SPDX-License-Identifier: MIT */
/* An executor written on the public interface alone: one thread, newest wake first. */
#include "fixture.h"

typedef struct {
    async_executor_t executor;
    async_task_t *top;
    int live;
    bool closed;
} lifo_t;

static lifo_t *lifo_of(async_executor_t *base) {
    return ASYNC_CONTAINER_OF(base, lifo_t, executor);
}

static async_waker_t lifo_mark(uintptr_t tag) {
    async_task_t *task = (async_task_t *)tag;
    if (!task->state) {
        task->state = 1;
        task->next = lifo_of(task->executor)->top;
        lifo_of(task->executor)->top = task;
    }
    return async_waker_noop();
}

static int lifo_admit(async_executor_t *base, async_task_t *task, async_waker_t *after) {
    if (lifo_of(base)->closed) return ASYNC_ESHUTDOWN;
    lifo_of(base)->live++;
    *after = lifo_mark((uintptr_t)task);
    return 0;
}

static bool lifo_retire(async_executor_t *base, async_task_t *task) {
    if (task->state) return false;
    lifo_of(base)->live--;
    return true;
}

static const async_executor_ops_t lifo_ops = {
    .wake = {.mark = lifo_mark}, .admit = lifo_admit, .retire = lifo_retire};

/* Returns how many tasks finished. */
static int lifo_run(lifo_t *lifo) {
    async_context_t cx = async_context_noop();
    int finished = 0;
    while (lifo->top) {
        async_task_t *task = lifo->top;
        lifo->top = task->next;
        task->state = 0;
        finished += async_task_run(task, &cx);
    }
    return finished;
}

WORLD_TEST(it_spawns_wakes_aborts_and_refuses) {
    lifo_t lifo = {.executor = {&lifo_ops}};
    assert_int_equal(async_spawn(&lifo.executor, &a->task, &a->future), 0);
    assert_int_equal(async_spawn(&lifo.executor, &b->task, &b->future), 0);
    assert_int_equal(lifo_run(&lifo), 0);
    async_task_abort(&b->task);
    job_finish(a, ASYNC_EPIPE);
    assert_int_equal(lifo_run(&lifo), 2);
    assert_log("baaB");
    assert_int_equal(async_task_take(&a->task), ASYNC_EPIPE);
    assert_int_equal(async_task_take(&b->task), ASYNC_ECANCELED);
    lifo.closed = true;
    assert_int_equal(async_spawn(&lifo.executor, &c->task, &c->future), ASYNC_ESHUTDOWN);
    assert_int_equal(lifo.live, 0);
}

static void wake_self(job_t *self, async_context_t *cx) {
    (void)self;
    async_waker_wake_by_ref(cx->waker);
}

WORLD_TEST(a_task_still_in_a_queue_is_retired_at_its_next_run) {
    lifo_t lifo = {.executor = {&lifo_ops}};
    async_spawn_options_t options = {.hooks = &logging_hooks, .detached = true};
    a->waits = false;
    a->on_poll = wake_self;
    assert_int_equal(async_spawn_with(&lifo.executor, &a->task, &a->future, &options), 0);
    assert_int_equal(lifo_run(&lifo), 1);
    assert_log("a!~");
}

WORLD_TEST(a_group_spans_it_and_the_local_executor) {
    lifo_t lifo = {.executor = {&lifo_ops}};
    async_group_t group = async_group(ASYNC_GROUP_FAIL_FAST);
    assert_int_equal(async_group_spawn(&group, executor, &a->task, &a->future), 0);
    assert_int_equal(async_group_spawn(&group, &lifo.executor, &b->task, &b->future), 0);
    job_finish(b, ASYNC_EPIPE);
    assert_int_equal(lifo_run(&lifo), 1);
    assert_int_equal(async_local_block_on(local, &group.future), ASYNC_EPIPE);
    assert_log("bA");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_spawns_wakes_aborts_and_refuses),
        cmocka_unit_test(a_task_still_in_a_queue_is_retired_at_its_next_run),
        cmocka_unit_test(a_group_spans_it_and_the_local_executor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
