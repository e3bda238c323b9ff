/* SPDX-License-Identifier: MIT */
/* Slabs. */
#include "fixture.h"
#include "panic.h"

static async_slab_t slab;
static char storage[3][sizeof(void *) + 3];

/* Begins with every slot out. */
static void exhaust(void) {
    assert_int_equal(async_slab_init(&slab, storage, sizeof *storage, 3), 0);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(async_slab_available(&slab), 3 - i);
        assert_ptr_equal(async_slab_try_acquire(&slab), storage[i]);
    }
    assert_null(async_slab_try_acquire(&slab));
}

TEST(impossible_storage_is_refused) {
    assert_int_equal(async_slab_init(&slab, NULL, 16, 1), ASYNC_EINVAL);
    assert_int_equal(async_slab_init(&slab, storage, 16, 0), ASYNC_EINVAL);
    assert_int_equal(async_slab_init(&slab, storage, sizeof(void *) - 1, 1), ASYNC_EINVAL);
    assert_int_equal(async_slab_init(&slab, storage, 16, SIZE_MAX / 16 + 1), ASYNC_EINVAL);
}

TEST(only_the_head_of_a_released_slot_is_written) {
    __builtin_memset(storage, 'x', sizeof storage);
    exhaust();
    async_slab_release(&slab, &storage[1][sizeof *storage - 1]);
    async_slab_release(&slab, NULL);
    for (size_t i = 0; i < sizeof *storage; i++) {
        assert_int_equal(storage[0][i], 'x');
        assert_int_equal(storage[2][i], 'x');
        if (i >= sizeof(void *)) assert_int_equal(storage[1][i], 'x');
    }
    assert_ptr_equal(async_slab_try_acquire(&slab), storage[1]);
    assert_null(async_slab_try_acquire(&slab));
}

TEST(releasing_a_foreign_pointer_panics) {
    assert_int_equal(async_slab_init(&slab, storage[1], sizeof *storage, 1), 0);
    assert_panics("not a slot", async_slab_release(&slab, storage[0]));
    assert_panics("not a slot", async_slab_release(&slab, storage[2]));
}

TEST(releasing_a_slot_that_is_not_out_panics) {
    assert_int_equal(async_slab_init(&slab, storage, sizeof *storage, 3), 0);
    void *first = async_slab_try_acquire(&slab);
    void *second = async_slab_try_acquire(&slab);
    assert_panics("not out", async_slab_release(&slab, storage[2]));
    async_slab_release(&slab, first);
    assert_panics("not out", async_slab_release(&slab, first));
    async_slab_release(&slab, second);
    assert_panics("not out", async_slab_release(&slab, first));
    assert_int_equal(async_slab_available(&slab), 3);
}

WORLD_TEST(waiters_are_served_in_order_and_nobody_jumps_the_queue) {
    exhaust();
    async_slab_acquire_t first = async_slab_acquire(&slab), second = first, late = first;
    assert_pending(first, &spy->cx);
    assert_pending(second, &spy->cx);
    assert_pending(first, &spy->cx);
    async_slab_release(&slab, storage[2]);
    assert_int_equal(async_slab_available(&slab), 0);
    assert_null(async_slab_try_acquire(&slab));
    assert_pending(late, &spy->cx);
    assert_pending(second, &spy->cx);
    assert_ready(first, &spy->cx, 0);
    assert_ptr_equal(first.out, storage[2]);

    async_slab_release(&slab, storage[0]);
    async_slab_release(&slab, storage[1]);
    assert_int_equal(spy->wakes, 3);
    assert_ready(late, &spy->cx, 0);
    assert_ready(second, &spy->cx, 0);
    assert_ptr_not_equal(late.out, second.out);
}

WORLD_TEST(an_acquire_dropped_at_any_point_hands_its_turn_on) {
    exhaust();
    async_slab_acquire_t unpolled = async_slab_acquire(&slab);
    async_slab_acquire_t waiting = unpolled, chosen = unpolled, heir = unpolled;
    assert_pending(waiting, &spy->cx);
    assert_pending(chosen, &spy->cx);
    assert_pending(heir, &spy->cx);
    assert_dropped(unpolled, &spy->cx, ASYNC_ECANCELED);
    assert_dropped(waiting, &spy->cx, ASYNC_ECANCELED);
    async_slab_release(&slab, storage[0]);
    assert_int_equal(spy->wakes, 1);
    assert_dropped(chosen, &spy->cx, ASYNC_ECANCELED);
    assert_int_equal(spy->wakes, 2);
    assert_int_equal(async_slab_available(&slab), 0);
    assert_dropped(heir, &spy->cx, ASYNC_ECANCELED);
    assert_int_equal(async_slab_available(&slab), 1);
}

WORLD_TEST(a_tasks_release_gives_its_slot_back) {
    assert_int_equal(async_slab_init(&slab, a, sizeof *a, 1), 0);
    job_t *job = async_slab_try_acquire(&slab);
    SPAWN(job, .hooks = &slab.hooks, .detached = true);
    async_slab_acquire_t acquire = async_slab_acquire(&slab);
    assert_round("a");
    assert_pending(acquire, &spy->cx);
    async_task_abort(&job->task);
    assert_round("A");
    assert_ready(acquire, &spy->cx, 0);
    assert_ptr_equal(acquire.out, job);
}

typedef struct {
    ASYNC_CORO_VOID;
    int laps;
    async_slab_acquire_t acquire;
} greedy_t;

ASYNC_FN(greedy_t) {
    ASYNC_BEGIN;
    for (;; self->laps++) {
        AWAIT_TRY(self->acquire, async_slab_acquire(&slab));
        async_slab_release(&slab, self->acquire.out);
    }
    ASYNC_END;
}

WORLD_TEST(an_always_ready_slab_yields_when_the_budget_is_spent) {
    static greedy_t greedy;
    greedy = ASYNC_NEW(greedy_t);
    assert_int_equal(async_slab_init(&slab, storage, sizeof *storage, 3), 0);
    assert_int_equal(async_spawn(executor, &a->task, &greedy.future), 0);
    spawn(b);
    assert_round("b");
    assert_int_equal(greedy.laps, ASYNC_BUDGET);
    assert_round("");
    assert_int_equal(greedy.laps, 2 * ASYNC_BUDGET);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(impossible_storage_is_refused),
        cmocka_unit_test(only_the_head_of_a_released_slot_is_written),
        cmocka_unit_test(releasing_a_foreign_pointer_panics),
        cmocka_unit_test(releasing_a_slot_that_is_not_out_panics),
        cmocka_unit_test(waiters_are_served_in_order_and_nobody_jumps_the_queue),
        cmocka_unit_test(an_acquire_dropped_at_any_point_hands_its_turn_on),
        cmocka_unit_test(a_tasks_release_gives_its_slot_back),
        cmocka_unit_test(an_always_ready_slab_yields_when_the_budget_is_spent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
