/* SPDX-License-Identifier: MIT */
/* Seeded random operations on an outbox, against a model: a string and a queue. */
#include "outbox_fixture.h"

enum { ACTORS = 4, WRITER = 0, LONGEST = RING_SIZE + 6 };
typedef enum { IDLE, APPEND, WRITE, LONG_WRITE, FLUSH } kind_t;

typedef struct {
    kind_t kind;
    union {
        async_future_t future;
        async_outbox_append_t append;
        async_write_t write;
        async_flush_t flush;
    } op;
    spy_t spy;
    int wakes;       /* at its last poll */
    unsigned ticket; /* its place in the queue */
    bool dropping;
    size_t size, position; /* `position` is the model's length when it began */
    async_slice_t slices[3];
    char data[LONGEST];
} actor_t;

static uint64_t seed;
static actor_t actors[ACTORS];
static struct {
    char bytes[WIRE_SIZE];
    size_t length, copied;
    unsigned tickets;
} model;

static size_t below(size_t limit) { return test_random(&seed) % limit; }
static size_t unsent(void) { return model.copied - wire.taken_from_ring; }

static void accept_bytes(size_t position, const char *data, size_t size) {
    memmove(model.bytes + position + size, model.bytes + position, model.length - position);
    memcpy(model.bytes + position, data, size);
    model.length += size;
}

static bool may_append(size_t size, unsigned ticket) {
    for (actor_t *other = actors; other < actors + ACTORS; other++)
        if ((other->kind == APPEND || other->kind == WRITE) && other->ticket < ticket) return false;
    return size <= RING_SIZE - unsent();
}

static void compose(actor_t *actor, size_t size) {
    size_t cut = below(size + 1);
    for (size_t i = 0; i < size; i++) actor->data[i] = (char)below(128);
    actor->size = size;
    actor->slices[0] = (async_slice_t){actor->data, cut};
    actor->slices[1] = (async_slice_t){NULL, 0};
    actor->slices[2] = (async_slice_t){actor->data + cut, size - cut};
}

static void try_append(void) {
    static actor_t from;
    compose(&from, below(3) ? below(5) : below(LONGEST));
    int expected = from.size > RING_SIZE               ? ASYNC_EMSGSIZE
                   : may_append(from.size, UINT32_MAX) ? 0
                                                       : ASYNC_EFULL;
    int error = below(2) ? async_outbox_try_append(&outbox, from.data, from.size)
                         : async_outbox_try_append_vectored(&outbox, from.slices, 3);
    if (!wire.error || error != wire.error) assert_int_equal(error, expected);
    if (error) return;
    accept_bytes(model.length, from.data, from.size);
    model.copied += from.size;
}

static void advance(actor_t *actor) {
    bool copies = actor->kind == APPEND || actor->kind == WRITE;
    bool due = copies && !actor->dropping && may_append(actor->size, actor->ticket);
    async_future_t *future = &actor->op.future;
    actor->wakes = actor->spy.wakes;
    async_poll_t poll = actor->dropping ? async_future_drop(future, &actor->spy.cx)
                                        : async_future_poll(future, &actor->spy.cx);
    if (poll == ASYNC_PENDING) {
        assert_false(due);
        return;
    }
    if (future->error) {
        if (future->error != wire.error) {
            assert_true(actor->dropping);
            assert_int_equal(future->error, ASYNC_ECANCELED);
        }
    } else if (copies) {
        assert_true(due);
        if (actor->kind == WRITE) assert_int_equal(actor->op.write.out, actor->size);
        accept_bytes(model.length, actor->data, actor->size);
        model.copied += actor->size;
    } else if (actor->kind == LONG_WRITE) {
        accept_bytes(actor->position, actor->data, actor->op.write.out);
    } else {
        assert_true(wire.flushed >= actor->position);
    }
    actor->kind = IDLE;
}

static void start(actor_t *actor) {
    actor->kind = actor == &actors[WRITER] ? (kind_t)(WRITE + below(3)) : APPEND;
    actor->dropping = false;
    actor->ticket = model.tickets++;
    actor->position = model.length;
    compose(actor, 1 + (actor->kind == LONG_WRITE ? RING_SIZE + below(6) : below(RING_SIZE)));
    if (actor->kind == APPEND)
        actor->op.append = async_outbox_append(&outbox, actor->data, actor->size);
    else if (actor->kind == FLUSH)
        actor->op.flush = async_flush(&outbox.stream);
    else
        actor->op.write = async_write_vectored(&outbox.stream, actor->slices, 3);
    advance(actor);
}

static void step(void) {
    actor_t *actor = &actors[below(ACTORS)];
    size_t choice = below(10);
    if (choice < 4) {
        if (choice < 3) wire_resume();
        run_sender();
    } else if (choice == 4) {
        try_append();
    } else if (actor->kind == IDLE) {
        if (choice < 7) start(actor);
    } else {
        if (choice == 5) actor->dropping = true;
        if (choice < 7 || actor->spy.wakes > actor->wakes) advance(actor);
    }
    assert_int_equal(async_outbox_length(&outbox), unsent());
    if (actors[WRITER].kind == LONG_WRITE) return; /* its bytes arrive before they are reported */
    assert_true(wire.taken <= model.length);
    assert_int_equal(memcmp(wire.bytes, model.bytes, wire.taken), 0);
}

/* Each future is polled only after a wake, so a lost wake leaves it waiting. */
static void settle(void) {
    for (int round = 0; round < 200; round++) {
        wire_resume();
        run_sender();
        for (actor_t *actor = actors; actor < actors + ACTORS; actor++)
            if (actor->kind != IDLE && actor->spy.wakes > actor->wakes) advance(actor);
    }
    for (actor_t *actor = actors; actor < actors + ACTORS; actor++) {
        assert_int_equal(actor->kind, IDLE);
        assert_int_equal(actor->spy.clones, 0);
    }
}

WORLD_TEST(it_agrees_with_the_model) {
    for (uint64_t run = 0; run < MANY(1000, 20); run++) {
        seed = run;
        memset(&model, 0, sizeof model);
        for (size_t i = 0; i < ACTORS; i++) spy_init(&actors[i].spy);
        open_outbox();
        wire.seed = &seed;
        for (int i = 0; i < 400 && model.length < WIRE_SIZE - 8 * LONGEST; i++) {
            if (below(800) == 0) wire.error = ASYNC_ECONNRESET;
            step();
        }
        settle();
        int sticky = async_outbox_try_append(&outbox, NULL, 0);
        assert_true(sticky == 0 || sticky == wire.error);
        if (!sticky) assert_int_equal(wire.flushed, model.length);
        assert_int_equal(memcmp(wire.bytes, model.bytes, wire.taken), 0);

        async_close_t close = async_close(&outbox);
        if (async_future_poll(&close.future, &spy->cx) == ASYNC_PENDING) {
            run_sender();
            assert_int_equal(async_future_poll(&close.future, &spy->cx), ASYNC_READY);
        }
        assert_int_equal(close.error, sticky);
        assert_int_equal(async_outbox_length(&outbox), model.length - wire.taken);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
