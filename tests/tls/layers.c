/* SPDX-License-Identifier: MIT */
/* Requests and replies through TLS and outboxes, stacked each way. Nobody calls flush. */
#include "../sim/fixture.h"
#include "connection.h"
#include "wire.h"

enum { ROUNDS = 5, LONGEST = 700 };

typedef struct {
    bool outbox_under, outbox_over;
} layout_t;

typedef struct {
    ASYNC_CORO_VOID;
    async_stream_t *top;
    int side, turn;
    layout_t layout;
    async_outbox_t under, over;
    async_tls_t tls;
    async_any_t op;
    char rings[2][200], message[LONGEST];
} talker_t;

/* Some messages fit a ring, and some do not. */
static size_t size_at(int turn) { return 1 + (size_t)turn * 171 % LONGEST; }

static int add_outbox(talker_t *self, async_outbox_t *outbox, char *ring, async_context_t *cx) {
    int error = async_outbox_init(outbox, cx->executor, self->top, ring, sizeof *self->rings);
    if (!error) self->top = &outbox->stream;
    return error;
}

ASYNC_FN(talker_t) {
    ASYNC_BEGIN;
    if (self->layout.outbox_under) ASYNC_TRY(add_outbox(self, &self->under, self->rings[0], cx));
    AWAIT_TRY(self->op, handshake(&self->tls, self->top, self->side));
    self->top = &self->tls.stream;
    if (self->layout.outbox_over) ASYNC_TRY(add_outbox(self, &self->over, self->rings[1], cx));

    for (; self->turn < 2 * ROUNDS; self->turn++) {
        if (self->turn % 2 == self->side) {
            memset(self->message, self->turn, sizeof self->message);
            AWAIT_TRY(self->op, async_write_all(self->top, self->message, size_at(self->turn)));
        } else {
            AWAIT_TRY(self->op, async_read_exact(self->top, self->message, size_at(self->turn)));
            for (size_t i = 0; i < size_at(self->turn); i++) EXPECT(self->message[i] == self->turn);
        }
    }
    /* The server's close must take its last reply, and close-notify, through every layer. */
    if (self->side == CLIENT) {
        AWAIT_TRY(self->op, async_read(self->top, self->message, 1));
        EXPECT(ASYNC_AS(self->op, async_read_t).out == 0);
    }
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, self->top); }
    ASYNC_END;
}

static int converse(async_sim_t *sim, void *data) {
    static wire_t wires[2];
    static talker_t talkers[2];
    static async_task_t tasks[2];
    static const size_t capacities[] = {0, 50, WIRE_WIDE};
    size_t capacity = capacities[async_sim_random(sim, COUNT_OF(capacities))];
    wires_init(wires, (wire_options_t){.capacity = capacity, .holds_back = true});
    for (int i = 0; i < 2; i++) {
        talkers[i] =
            ASYNC_NEW(talker_t, .top = &wires[i].stream, .side = i, .layout = *(layout_t *)data);
        start(&tasks[i], &talkers[i].future);
    }
    if (async_sim_run(sim) == 0) {
        MUST(talkers[CLIENT].error);
        MUST(talkers[SERVER].error);
        MUST(talkers[SERVER].op.error);
        wires_finish(wires);
    }
    return async_sim_finish(sim);
}

static void explore(layout_t layout) {
    async_sim_options_t options = default_options();
    int error = async_sim_explore(&simulation, &options, 30, converse, &layout);
    assert_string_equal(transcript.text, "");
    assert_int_equal(error, 0);
}

TEST(tls_over_a_stream_that_holds_bytes_back) { explore((layout_t){0}); }
TEST(tls_over_an_outbox) { explore((layout_t){.outbox_under = true}); }
TEST(tls_under_an_outbox) { explore((layout_t){.outbox_over = true}); }
TEST(tls_between_outboxes) { explore((layout_t){.outbox_under = true, .outbox_over = true}); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tls_over_a_stream_that_holds_bytes_back),
        cmocka_unit_test(tls_over_an_outbox),
        cmocka_unit_test(tls_under_an_outbox),
        cmocka_unit_test(tls_between_outboxes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
