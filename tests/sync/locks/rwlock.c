/* SPDX-License-Identifier: MIT */
#include "fixture.h"
#include "panic.h"

TEST(readers_share_and_a_writer_excludes) {
    async_rwlock_t lock = {0};
    async_rwlock_guard_t x = {0}, y = {0}, z = {0};
    async_rwlock_unlock(&x);
    assert_int_equal(async_rwlock_try_read(&lock, &x), 0);
    assert_int_equal(async_rwlock_try_read(&lock, &y), 0);
    async_rwlock_unlock(&x);
    async_rwlock_unlock(&x);
    assert_int_equal(async_rwlock_try_write(&lock, &z), ASYNC_EAGAIN);
    async_rwlock_unlock(&y);
    assert_int_equal(async_rwlock_try_write(&lock, &z), 0);
    assert_int_equal(async_rwlock_try_read(&lock, &x), ASYNC_EAGAIN);
    assert_int_equal(async_rwlock_try_write(&lock, &x), ASYNC_EAGAIN);
    x = z;
    async_rwlock_unlock(&z);
    assert_panics("only one copy", async_rwlock_unlock(&x));
}

TEST(readers_and_writers_take_turns) {
    async_rwlock_t lock = {0};
    async_rwlock_guard_t guard = {0};
    async_rwlock_read_t early = async_rwlock_read(&lock), x = early, y = early;
    async_rwlock_write_t writer = async_rwlock_write(&lock), late = writer;
    spies_init();
    assert_ready(early, &a.cx, 0);
    assert_pending(writer, &a.cx);
    assert_int_equal(async_rwlock_try_read(&lock, &guard), ASYNC_EAGAIN);
    assert_pending(x, &b.cx);
    assert_pending(y, &b.cx);
    assert_pending(late, &c.cx);
    async_rwlock_unlock(&early.out);
    assert_wakes(1, 0, 0);
    assert_ready(writer, &a.cx, 0);
    async_rwlock_unlock(&writer.out);
    assert_wakes(1, 2, 0);
    assert_ready(y, &b.cx, 0);
    async_rwlock_unlock(&y.out);
    assert_pending(late, &c.cx);
    assert_ready(x, &b.cx, 0);
    async_rwlock_unlock(&x.out);
    assert_wakes(1, 2, 1);
    assert_ready(late, &c.cx, 0);
    assert_no_waker_left();
}

TEST(a_dropped_writer_lets_the_readers_behind_it_in) {
    async_rwlock_t lock = {0};
    async_rwlock_read_t x = async_rwlock_read(&lock), y = x;
    async_rwlock_write_t writer = async_rwlock_write(&lock);
    spies_init();
    assert_ready(x, &a.cx, 0);
    assert_pending(writer, &b.cx);
    assert_pending(y, &c.cx);
    assert_dropped(writer, &b.cx, ASYNC_ECANCELED);
    async_rwlock_unlock(&writer.out);
    assert_wakes(0, 0, 1);
    assert_ready(y, &c.cx, 0);
    assert_no_waker_left();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_share_and_a_writer_excludes),
        cmocka_unit_test(readers_and_writers_take_turns),
        cmocka_unit_test(a_dropped_writer_lets_the_readers_behind_it_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
