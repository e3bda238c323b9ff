/* SPDX-License-Identifier: MIT */
#include "fixture.h"

TEST(a_static_semaphore_counts) {
    static async_semaphore_t semaphore = ASYNC_SEMAPHORE_INIT(3);
    assert_int_equal(async_semaphore_try_acquire(&semaphore, 4), ASYNC_EAGAIN);
    assert_int_equal(async_semaphore_try_acquire(&semaphore, 2), 0);
    assert_int_equal(async_semaphore_available(&semaphore), 1);
    assert_int_equal(async_semaphore_release(&semaphore, 5), 0);
    assert_int_equal(async_semaphore_available(&semaphore), 6);
}

TEST(two_releases_wake_two_waiters) {
    async_semaphore_t semaphore = {0};
    async_semaphore_acquire_t x = async_semaphore_acquire(&semaphore, 1), y = x;
    spies_init();
    assert_pending(x, &a.cx);
    assert_pending(y, &b.cx);
    async_semaphore_release(&semaphore, 1);
    async_semaphore_release(&semaphore, 1);
    assert_wakes(1, 1, 0);
    assert_ready(y, &b.cx, 0);
    assert_ready(x, &a.cx, 0);
    assert_int_equal(async_semaphore_available(&semaphore), 0);
}

TEST(overflow_counts_the_permits_that_a_drop_may_return) {
    async_semaphore_t semaphore = {0};
    async_semaphore_acquire_t x = async_semaphore_acquire(&semaphore, SIZE_MAX);
    spies_init();
    assert_pending(x, &a.cx);
    assert_int_equal(async_semaphore_release(&semaphore, SIZE_MAX), 0);
    assert_int_equal(async_semaphore_available(&semaphore), 0);
    assert_int_equal(async_semaphore_release(&semaphore, 1), ASYNC_EINVAL);
    assert_dropped(x, &a.cx, ASYNC_ECANCELED);
    assert_int_equal(async_semaphore_release(&semaphore, 1), ASYNC_EINVAL);
    assert_true(async_semaphore_available(&semaphore) == SIZE_MAX);
}

enum { CLIENTS = 6, TOTAL = 5 };

typedef struct {
    enum { IDLE, QUEUED, GRANTED, HOLDING } phase;
    size_t count;
    unsigned ticket;
    int wakes;
    spy_t spy;
    async_semaphore_acquire_t acquire;
} client_t;

/* The model: numbered tickets, of which the lowest is served while there are permits for it. */
static struct {
    async_semaphore_t semaphore;
    client_t clients[CLIENTS];
    size_t available;
    unsigned tickets;
} model;

static client_t *model_head(void) {
    client_t *head = NULL;
    for (client_t *client = model.clients; client < model.clients + CLIENTS; client++)
        if (client->phase == QUEUED && (!head || client->ticket < head->ticket)) head = client;
    return head;
}

static void model_serve(void) {
    for (client_t *head; (head = model_head()) && head->count <= model.available;) {
        model.available -= head->count;
        head->phase = GRANTED;
        head->wakes++;
    }
}

static void arrive(client_t *client, size_t count, bool only_try) {
    bool served = !model_head() && count <= model.available;
    client->count = count;
    client->ticket = model.tickets++;
    if (only_try) {
        assert_int_equal(async_semaphore_try_acquire(&model.semaphore, count),
                         served ? 0 : ASYNC_EAGAIN);
    } else {
        client->acquire = async_semaphore_acquire(&model.semaphore, count);
        assert_int_equal(async_future_poll(&client->acquire.future, &client->spy.cx),
                         served ? ASYNC_READY : ASYNC_PENDING);
        client->phase = QUEUED;
    }
    if (!served) return;
    client->phase = HOLDING;
    model.available -= count;
}

static void leave(client_t *client) {
    if (client->phase == HOLDING)
        assert_int_equal(async_semaphore_release(&model.semaphore, client->count), 0);
    else
        assert_dropped(client->acquire, &client->spy.cx, ASYNC_ECANCELED);
    if (client->phase != QUEUED) model.available += client->count;
    client->phase = IDLE;
    model_serve();
}

static void act(uint64_t *seed) {
    client_t *client = &model.clients[test_random(seed) % CLIENTS];
    bool sometimes = test_random(seed) % 3 == 0;
    if (client->phase == IDLE) {
        arrive(client, test_random(seed) % (TOTAL + 1), sometimes);
    } else if (client->phase == HOLDING || sometimes) {
        leave(client);
    } else if (client->phase == QUEUED) {
        assert_pending(client->acquire, &client->spy.cx);
    } else {
        assert_ready(client->acquire, &client->spy.cx, 0);
        client->phase = HOLDING;
    }
}

TEST(random_operations_agree_with_a_model) {
    uint64_t seed = 1;
    async_semaphore_init(&model.semaphore, TOTAL);
    model.available = TOTAL;
    for (int i = 0; i < CLIENTS; i++) spy_init(&model.clients[i].spy);
    for (int step = 0; step < (ASYNC_HOSTED ? 100000 : 5000); step++) {
        act(&seed);
        assert_int_equal(async_semaphore_available(&model.semaphore), model.available);
        for (client_t *client = model.clients; client < model.clients + CLIENTS; client++) {
            assert_int_equal(client->spy.wakes, client->wakes);
            assert_int_equal(client->spy.clones, client->phase == QUEUED);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_static_semaphore_counts),
        cmocka_unit_test(two_releases_wake_two_waiters),
        cmocka_unit_test(overflow_counts_the_permits_that_a_drop_may_return),
        cmocka_unit_test(random_operations_agree_with_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
