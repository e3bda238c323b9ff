/* SPDX-License-Identifier: MIT */
/* Slots and lists that are freed while a wake is still running. AddressSanitizer sees any late
 * read; without it, the pattern shows a late write and derails a late read. */
#include "test.h"
#include <stdlib.h>
#include <string.h>

enum { WAITERS = MANY(10000, 100), PATTERN = 0xA5 };

typedef struct {
    async_waker_slot_t slot;
    async_wait_list_t list;
    async_waiter_t waiters[WAITERS];
} primitive_t;

static struct {
    primitive_t *primitive;
    async_wake_target_t target;
    int wakes, clones;
    int last_wake; /* the one whose hook ends the primitive */
    bool keep;     /* fill it with the pattern instead of freeing it */
} world;

static void on_wake(void *data, uintptr_t tag) {
    (void)data;
    (void)tag;
    if (++world.wakes != world.last_wake) return;
    primitive_t *primitive = world.primitive;
    for (size_t i = 0; i < WAITERS; i++)
        (void)async_wait_list_remove(&primitive->list, &primitive->waiters[i]);
    memset(primitive, PATTERN, sizeof *primitive);
    if (!world.keep) free(primitive);
}

static void on_clone(void *data, uintptr_t tag) {
    (void)tag;
    ++*(int *)data;
}

static void on_drop(void *data, uintptr_t tag) {
    (void)tag;
    --*(int *)data;
}

static primitive_t *begin(int last_wake, bool keep, size_t waiters) {
    primitive_t *primitive = world.primitive = calloc(1, sizeof *primitive);
    assert_non_null(primitive);
    world.target = (async_wake_target_t){
        .wake = on_wake, .clone = on_clone, .drop = on_drop, .data = &world.clones};
    world.wakes = 0;
    world.last_wake = last_wake;
    world.keep = keep;
    for (size_t i = 0; i < waiters; i++)
        assert_false(async_wait_list_register(&primitive->list, &primitive->waiters[i],
                                              async_waker(&world.target, i)));
    return primitive;
}

static void end(void) {
    assert_int_equal(world.wakes, world.last_wake);
    assert_int_equal(world.clones, 0);
    if (!world.keep) return;
    const unsigned char *bytes = (const unsigned char *)world.primitive;
    for (size_t i = 0; i < sizeof(primitive_t); i++) assert_int_equal(bytes[i], PATTERN);
    free(world.primitive);
}

TEST(a_hook_may_free_the_slot) {
    for (int keep = 0; keep < 2; keep++) {
        primitive_t *primitive = begin(1, keep, 0);
        assert_false(async_waker_slot_register(&primitive->slot, async_waker(&world.target, 0)));
        assert_true(async_waker_slot_wake(&primitive->slot));
        end();
    }
}

TEST(a_hook_may_free_the_list_during_wake_one) {
    for (int keep = 0; keep < 2; keep++) {
        assert_true(async_wait_list_wake_one(&begin(1, keep, 3)->list));
        end();
    }
}

TEST(any_hook_may_free_the_list_and_its_waiters_during_wake_all) {
    static const int last_wakes[] = {1, 2, WAITERS / 2, WAITERS};
    for (size_t i = 0; i < 2 * COUNT_OF(last_wakes); i++) {
        primitive_t *primitive = begin(last_wakes[i / 2], i % 2, WAITERS);
        assert_int_equal(async_wait_list_wake_all(&primitive->list), WAITERS);
        end();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hook_may_free_the_slot),
        cmocka_unit_test(a_hook_may_free_the_list_during_wake_one),
        cmocka_unit_test(any_hook_may_free_the_list_and_its_waiters_during_wake_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
