/* SPDX-License-Identifier: MIT */
/* Dumps and counters of the local executor. */
#include "fixture.h"
#include "transcript.h"

typedef struct {
    ASYNC_CORO_VOID;
    async_select_t race;
    async_pending_t never;
    async_task_join_t join;
    async_shield_t shield;
} parent_t;

/* clang-format off */
#line 100 "parent.c"
ASYNC_FN(parent_t) {
    ASYNC_BEGIN;
    AWAIT_RACE(self->race, (self->never, async_pending()), (self->join, async_task_join(&a->task)));
    ASYNC_FINALLY { AWAIT(self->shield, async_shield(&b->future)); }
    ASYNC_END;
}
#line 23 "tests/core/tasks/dump.c"
/* clang-format on */

WORLD_TEST(a_dump_shows_each_task_and_what_it_awaits) {
    static parent_t parent;
    static async_task_t task;
    parent = ASYNC_NEW(parent_t);
    spawn(a);
    assert_int_equal(async_spawn(executor, &task, &parent.future), 0);
    async_local_dump(local, transcribe());
    assert_written("2 tasks");
    assert_written("task 1: ready\n  job_t\n");
    assert_written("task 2: ready\n  parent_t in parent.c\n");

    assert_round("a");
    async_local_dump(local, transcribe());
    assert_written("task 1: waiting\n  job_t\n");
    assert_written("task 2: waiting\n  parent_t at parent.c:102\n    async_select_t\n"
                   "      async_pending_t\n      async_task_join_t of job_t\n");

    async_task_abort(&task);
    assert_round("b");
    async_local_dump(local, transcribe());
    assert_written("task 2: waiting, aborted\n  parent_t at parent.c:103, in ASYNC_FINALLY\n"
                   "    async_shield_t\n      job_t\n");
    job_finish(b, 0);
}

static void dump_from_inside(job_t *self, async_context_t *cx) {
    (void)self, (void)cx;
    async_local_dump(local, transcribe());
}

WORLD_TEST(a_task_may_dump_and_the_counters_add_up) {
    a->on_poll = dump_from_inside;
    a->yields = 1;
    spawn(a);
    assert_round("a");
    assert_written(ASYNC__BOARD ? "task 1: waiting\n" : "task 1: running\n");
    assert_round("a");
    assert_int_equal(async_local_turn(local, 5), 0);
    job_wake(a);
    async_local_dump(local, transcribe());
    assert_written(ASYNC__BOARD ? "1 task\n" : "1 task; polls 2, wakes 2, parks 1\n");
    assert_int_equal(async_local_counters(local).polls, ASYNC__BOARD ? 0 : 2);
}

TEST(a_chain_that_is_too_deep_or_oddly_named_stays_text) {
    static async_shield_t shields[40];
    static const async_future_ops_t odd_ops = {.name = "two\nlines"};
    async_future_t odd = {.ops = &odd_ops};
    async_future_dump(&odd, transcribe());
    assert_string_equal(transcript.text, "  two?lines\n");
    if (ASYNC__BOARD) return; /* its transcript is too short for the rest */
    for (size_t i = 0; i < COUNT_OF(shields); i++)
        shields[i] = async_shield(i ? &shields[i - 1].future : &odd);
    async_future_dump(&shields[COUNT_OF(shields) - 1].future, transcribe());
    assert_written("  ...\n");
    assert_false(text_contains(transcript.text, "lines"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dump_shows_each_task_and_what_it_awaits),
        cmocka_unit_test(a_task_may_dump_and_the_counters_add_up),
        cmocka_unit_test(a_chain_that_is_too_deep_or_oddly_named_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
