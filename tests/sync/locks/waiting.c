/* SPDX-License-Identifier: MIT */
/* What every waiting future has in common, tried on each kind. */
#include "fixture.h"

typedef enum { MUTEX, READ, WRITE, SEMAPHORE, NOTIFY, TOKEN, WITH_TOKEN, KINDS } kind_t;

typedef union {
    async_future_t future;
    async_mutex_lock_t lock;
    async_rwlock_read_t read;
    async_rwlock_write_t write;
    async_semaphore_acquire_t acquire;
    async_notify_wait_t notified;
    async_token_wait_t cancelled;
    struct {
        async_with_token_t with;
        async_pending_t child;
    };
} slot_t;

static struct scene {
    kind_t kind;
    async_mutex_t mutex;
    async_mutex_guard_t mutex_guard;
    async_rwlock_t rwlock;
    async_rwlock_guard_t rwlock_guard;
    async_semaphore_t semaphore;
    async_notify_t notify;
    async_token_t token;
} scene;

static slot_t x, y, z;

static void make(slot_t *slot) {
    switch (scene.kind) {
    case MUTEX: slot->lock = async_mutex_lock(&scene.mutex); break;
    case READ: slot->read = async_rwlock_read(&scene.rwlock); break;
    case WRITE: slot->write = async_rwlock_write(&scene.rwlock); break;
    case SEMAPHORE: slot->acquire = async_semaphore_acquire(&scene.semaphore, 1); break;
    case NOTIFY: slot->notified = async_notify_wait(&scene.notify); break;
    case TOKEN: slot->cancelled = async_token_wait(&scene.token); break;
    default:
        slot->child = async_pending();
        slot->with = async_with_token(&scene.token, &slot->child.future);
    }
}

/* Makes three futures that have to wait. */
static void start(kind_t kind) {
    scene = (struct scene){.kind = kind};
    assert_int_equal(async_mutex_try_lock(&scene.mutex, &scene.mutex_guard), 0);
    assert_int_equal(async_rwlock_try_write(&scene.rwlock, &scene.rwlock_guard), 0);
    spies_init();
    make(&x);
    make(&y);
    make(&z);
}

/* Lets the first waiter through, or all of them where they share. */
static void open_up(void) {
    async_mutex_unlock(&scene.mutex_guard);
    async_rwlock_unlock(&scene.rwlock_guard);
    async_semaphore_release(&scene.semaphore, 1);
    async_notify_one(&scene.notify);
    async_token_cancel(&scene.token);
}

static bool shares(void) { return scene.kind == READ || scene.kind >= TOKEN; }

static void finishes(slot_t *slot, spy_t *spy) {
    assert_int_equal(async_future_poll(&slot->future, &spy->cx), ASYNC_READY);
    assert_int_equal(slot->future.error, scene.kind == WITH_TOKEN ? ASYNC_ECANCELED : 0);
}

static void drop(slot_t *slot) {
    async_context_t cx = async_context_noop();
    assert_int_equal(async_future_drop(&slot->future, &cx), ASYNC_READY);
}

TEST(a_drop_at_any_point_leaves_the_turn_to_the_next) {
    enum { UNPOLLED, QUEUED, CHOSEN };
    for (kind_t kind = 0; kind < KINDS; kind++)
        for (int point = UNPOLLED; point <= CHOSEN; point++) {
            start(kind);
            if (point >= QUEUED) assert_pending(x, &a.cx);
            assert_pending(y, &b.cx);
            assert_pending(z, &c.cx);
            if (point == CHOSEN) open_up();
            drop(&x);
            drop(&x);
            assert_int_equal(x.future.error, ASYNC_ECANCELED);
            if (point != CHOSEN) open_up();
            assert_wakes(point == CHOSEN, 1, shares());
            finishes(&y, &b);
            drop(&y);
            assert_wakes(point == CHOSEN, 1, shares());
            drop(&z);
            assert_no_waker_left();
        }
}

TEST(the_last_waiter_gives_its_turn_back) {
    for (kind_t kind = 0; kind < KINDS; kind++) {
        start(kind);
        assert_pending(x, &a.cx);
        open_up();
        drop(&x);
        finishes(&y, &b);
        assert_no_waker_left();
    }
}

TEST(only_the_latest_waker_is_woken) {
    for (kind_t kind = 0; kind < KINDS; kind++) {
        start(kind);
        assert_pending(x, &a.cx);
        assert_pending(x, &b.cx);
        assert_pending(x, &b.cx);
        assert_true(a.clones == 0 && b.clones == 1);
        open_up();
        assert_wakes(0, 1, 0);
        finishes(&x, &c);
        assert_no_waker_left();
    }
}

TEST(a_future_that_need_not_wait_spends_the_budget) {
    for (kind_t kind = 0; kind < KINDS; kind++) {
        start(kind);
        open_up();
        a.cx.budget = 0;
        assert_pending(x, &a.cx);
        assert_wakes(1, 0, 0);
        drop(&x);
        b.cx.budget = 1;
        finishes(&y, &b);
        assert_int_equal(b.cx.budget, 0);
        assert_no_waker_left();
    }
}

/* A wake hook, which runs while the waking call has yet to reach the other waiters. */
static void drop_two_and_finish_the_third(void *data, uintptr_t tag) {
    (void)data;
    (void)tag;
    a.wakes++;
    drop(&x);
    drop(&y);
    finishes(&z, &c);
    __builtin_memset(&scene, 0xff, sizeof scene);
    __builtin_memset(&x, 0xff, sizeof x);
    __builtin_memset(&y, 0xff, sizeof y);
    __builtin_memset(&z, 0xff, sizeof z);
}

TEST(a_waker_may_finish_every_future_and_reuse_the_memory) {
    for (kind_t kind = 0; kind < KINDS; kind++) {
        start(kind);
        a.target.wake = drop_two_and_finish_the_third;
        assert_pending(x, &a.cx);
        assert_pending(y, &b.cx);
        assert_pending(z, &c.cx);
        if (kind == MUTEX) async_mutex_unlock(&scene.mutex_guard);
        if (kind == READ || kind == WRITE) async_rwlock_unlock(&scene.rwlock_guard);
        if (kind == SEMAPHORE) async_semaphore_release(&scene.semaphore, 3);
        if (kind == NOTIFY) async_notify_all(&scene.notify);
        if (kind >= TOKEN) async_token_cancel(&scene.token);
        assert_int_equal(a.wakes, 1);
        assert_no_waker_left();
        for (size_t i = 0; i < sizeof scene; i++) assert_int_equal(((uint8_t *)&scene)[i], 0xff);
    }
}

/* Clone and drop hooks that take the primitive's own lock. */
static void pass_through(int change) {
    slot_t visitor;
    async_context_t cx = async_context_noop();
    a.clones += change;
    make(&visitor);
    assert_pending(visitor, &cx);
    drop(&visitor);
}

static void clone_and_reenter(void *data, uintptr_t tag) {
    (void)data;
    (void)tag;
    pass_through(1);
}

static void drop_and_reenter(void *data, uintptr_t tag) {
    (void)data;
    (void)tag;
    pass_through(-1);
}

TEST(clone_and_drop_hooks_may_use_the_primitive) {
    for (kind_t kind = 0; kind < KINDS; kind++) {
        start(kind);
        a.target.clone = clone_and_reenter;
        a.target.drop = drop_and_reenter;
        assert_pending(x, &a.cx);
        assert_pending(x, &b.cx);
        assert_pending(x, &a.cx);
        assert_int_equal(a.clones, 1);
        drop(&x);
        assert_no_waker_left();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drop_at_any_point_leaves_the_turn_to_the_next),
        cmocka_unit_test(the_last_waiter_gives_its_turn_back),
        cmocka_unit_test(only_the_latest_waker_is_woken),
        cmocka_unit_test(a_future_that_need_not_wait_spends_the_budget),
        cmocka_unit_test(a_waker_may_finish_every_future_and_reuse_the_memory),
        cmocka_unit_test(clone_and_drop_hooks_may_use_the_primitive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
