/* SPDX-License-Identifier: MIT */
#include "fixture.h"
#include "panic.h"
#include "script.h"

TEST(a_guard_unlocks_once) {
    async_mutex_t mutex = {0};
    async_mutex_guard_t first = {0}, second = {0};
    async_mutex_unlock(&first);
    assert_int_equal(async_mutex_try_lock(&mutex, &first), 0);
    assert_int_equal(async_mutex_try_lock(&mutex, &first), ASYNC_EAGAIN);
    async_mutex_unlock(&first);
    assert_int_equal(async_mutex_try_lock(&mutex, &second), 0);
    async_mutex_unlock(&first);
    assert_int_equal(async_mutex_try_lock(&mutex, &first), ASYNC_EAGAIN);
    first = second;
    async_mutex_unlock(&second);
    assert_panics("only one copy", async_mutex_unlock(&first));
}

TEST(nobody_jumps_the_queue) {
    async_mutex_t mutex = {0};
    async_mutex_guard_t guard = {0};
    async_mutex_lock_t x = async_mutex_lock(&mutex), y = x, z = x;
    spies_init();
    assert_ready(x, &a.cx, 0);
    assert_pending(y, &b.cx);
    assert_pending(z, &c.cx);
    assert_pending(y, &b.cx);
    async_mutex_unlock(&x.out);
    assert_wakes(0, 1, 0);
    assert_int_equal(async_mutex_try_lock(&mutex, &guard), ASYNC_EAGAIN);
    x = async_mutex_lock(&mutex);
    assert_pending(x, &a.cx);
    assert_pending(z, &c.cx);
    assert_ready(y, &b.cx, 0);
    async_mutex_unlock(&y.out);
    assert_wakes(0, 1, 1);
    assert_ready(z, &c.cx, 0);
    async_mutex_unlock(&z.out);
    assert_int_equal(async_mutex_try_lock(&mutex, &guard), ASYNC_EAGAIN);
    assert_ready(x, &a.cx, 0);
    async_mutex_unlock(&x.out);
    assert_int_equal(async_mutex_try_lock(&mutex, &guard), 0);
    assert_no_waker_left();
}

TEST(a_lock_that_was_not_taken_has_an_empty_guard) {
    async_mutex_t mutex = {0};
    async_mutex_lock_t x = async_mutex_lock(&mutex), y = x, z = x;
    spies_init();
    assert_ready(x, &a.cx, 0);
    assert_pending(y, &b.cx);
    assert_dropped(y, &b.cx, ASYNC_ECANCELED);
    async_mutex_unlock(&y.out);
    async_mutex_unlock(&z.out);
    assert_int_equal(async_mutex_try_lock(&mutex, &y.out), ASYNC_EAGAIN);
    async_mutex_unlock(&x.out);
    assert_ready(z, &c.cx, 0);
}

typedef struct {
    ASYNC_CORO_VOID;
    async_mutex_t *mutex;
    script_t *script;
    async_mutex_lock_t lock;
    scripted_t work;
} locked_t;

ASYNC_FN(locked_t) {
    ASYNC_BEGIN;
    AWAIT(self->lock, async_mutex_lock(self->mutex));
    AWAIT_TRY(self->work, scripted(self->script));
    ASYNC_FINALLY { async_mutex_unlock(&self->lock.out); }
    ASYNC_END;
}

TEST(finally_unlocks_wherever_the_coroutine_is_dropped) {
    enum { UNPOLLED, QUEUED, CHOSEN, HOLDING };
    for (int point = UNPOLLED; point <= HOLDING; point++) {
        async_mutex_t mutex = {0};
        async_mutex_guard_t guard = {0};
        script_t script = {0};
        locked_t locked = ASYNC_NEW(locked_t, .mutex = &mutex, .script = &script);
        spies_init();
        assert_int_equal(async_mutex_try_lock(&mutex, &guard), 0);
        if (point >= QUEUED) assert_pending(locked, &a.cx);
        if (point >= CHOSEN) async_mutex_unlock(&guard);
        if (point >= HOLDING) assert_pending(locked, &a.cx);
        assert_dropped(locked, &a.cx, ASYNC_ECANCELED);
        assert_int_equal(script.polls, point == HOLDING);
        assert_int_equal(async_mutex_try_lock(&mutex, &guard), point >= CHOSEN ? 0 : ASYNC_EAGAIN);
        assert_no_waker_left();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_guard_unlocks_once),
        cmocka_unit_test(nobody_jumps_the_queue),
        cmocka_unit_test(a_lock_that_was_not_taken_has_an_empty_guard),
        cmocka_unit_test(finally_unlocks_wherever_the_coroutine_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
