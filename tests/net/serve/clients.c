/* SPDX-License-Identifier: MIT */
/* A server's clients: their slots, their idle limit, and the end of their connections. */
#include "server.h"
#include <libasync/internal/idle.h>

static client_t slots[3];
static async_tcp_t silent, rude;

#define VIRTUAL_TIME "it measures time on the virtual clock"

TEST(a_client_waits_for_a_slot_and_finds_it_zeroed) {
    memset(slots, 0xA5, sizeof slots);
    start(async_tcp_serve(&listener, client_t, slots, 1));
    dial(&silent);
    converse(&silent, 'a');
    dial(&client);
    say(&client, 'b');
    converse(&silent, 'c');
    assert_int_equal(slots[0].commands, 2);
    hang_up(&silent);
    hear(&client, 'b');
    assert_int_equal(slots[0].commands, 1);
    assert_int_equal(slots[0].buffer[63], 0);
    abort_server();
}

TEST(a_silent_and_a_rude_client_shut_nobody_out) {
    start(async_tcp_serve(&listener, client_t, slots, 3, RECORDED));
    dial(&silent);
    dial(&rude);
    say(&rude, FAIL);
    dial(&client);
    say(&client, WORK);
    hear(&client, WORK);
    say(&client, 'a');
    hear(&client, 'n');
    hear_end(&rude);
    assert_int_equal(seen.count, 1);
    assert_int_equal(seen.errors[0], ASYNC_EINVAL);
    assert_ptr_equal(seen.clients[0], &slots[1]);
    abort_server();
    hang_up(&silent);
    hang_up(&rude);
}

TEST(the_idle_limit_takes_back_a_silent_slot) {
    only_on("sim", VIRTUAL_TIME);
    start(async_tcp_serve(&listener, client_t, slots, 1, .idle_ns = ASYNC_SECONDS(16), RECORDED));
    int64_t began_ns = now_ns();
    dial(&silent);
    dial(&client);
    converse(&client, 'a');
    assert_in_range(now_ns() - began_ns, ASYNC_SECONDS(16), ASYNC_SECONDS(17));
    hear_end(&silent);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(run(async_sleep(ASYNC_SECONDS(15))), 0);
        converse(&client, 'b');
    }
    assert_int_equal(seen.count, 1);
    assert_int_equal(seen.errors[0], ASYNC_ETIMEDOUT);
    abort_server();
    hang_up(&silent);
}

TEST(the_idle_limit_ends_a_clean_up_that_waits) {
    start(async_tcp_serve(&listener, client_t, slots, 1, .idle_ns = ASYNC_MS(20), RECORDED));
    async_tcp_connect_t connect = async_tcp_connect(listener_address, NULL);
    assert_int_equal(finish(connect), 0); /* by hand, so that the byte is there before the accept */
    client = async_tcp_take(&connect.out);
    send_text(&client, (char[]){STICK, 0});
    hear(&client, STICK);
    hear_end(&client);
    abort_server();
    assert_int_equal(seen.count, 1);
    assert_int_equal(seen.errors[0], ASYNC_ETIMEDOUT);
}

/* After a few exchanges in one tick, the server polls the handler without going through the limit.
 */
static void become_busy(void) {
    dial(&client);
    for (int i = 0; i < 4; i++) converse(&client, 'a');
    assert_int_equal(slots[0].async__needs_ASYNC_SERVED.idle.future.step, ASYNC__IDLE_BUSY);
}

TEST(a_busy_handler_still_fails_times_out_and_sees_the_stop) {
    only_on("sim", VIRTUAL_TIME);
    start(async_tcp_serve(&listener, client_t, slots, 1, .idle_ns = ASYNC_SECONDS(16),
                          .until = &stop.future, .grace_ns = ASYNC_FOREVER, RECORDED));
    become_busy();
    say(&client, FAIL);
    hear_end(&client);
    hang_up(&client);

    become_busy();
    int64_t began_ns = now_ns();
    hear_end(&client);
    assert_in_range(now_ns() - began_ns, ASYNC_SECONDS(16), ASYNC_SECONDS(17));
    hang_up(&client);

    become_busy();
    converse(&client, WORK);
    begin_stop();
    assert_int_equal(run(async_sleep(ASYNC_MS(1))), 0);
    say(&client, 'a');
    hear(&client, 'y');
    hear_end(&client);
    hang_up(&client);
    assert_int_equal(server_result(), 0);
    assert_int_equal(seen.count, 2);
    assert_int_equal(seen.errors[0], ASYNC_EINVAL);
    assert_int_equal(seen.errors[1], ASYNC_ETIMEDOUT);
}

TEST(writes_from_another_task_are_not_idleness) {
    only_on("sim", VIRTUAL_TIME);
    start(async_tcp_serve(&listener, client_t, slots, 1, .idle_ns = ASYNC_SECONDS(10), RECORDED));
    dial(&client);
    for (int i = 0; i < 8; i++) {
        assert_int_equal(run(async_sleep(ASYNC_SECONDS(9))), 0);
        say(&slots[0].conn, 'a');
        hear(&client, 'a');
    }
    int64_t began_ns = now_ns();
    hear_end(&client);
    assert_in_range(now_ns() - began_ns, ASYNC_SECONDS(9), ASYNC_SECONDS(21));
    abort_server();
}

typedef struct {
    ASYNC_CORO_VOID;
    async_any_t op;
} uploader_t;

ASYNC_FN(uploader_t) {
    static const char chunk[16384];
    ASYNC_BEGIN;
    for (;;) AWAIT_TRY(self->op, async_write_all(&client.stream, chunk, sizeof chunk));
    ASYNC_END;
}

/* The client reads in small pieces, so much of the reply is unsent when the handler returns. */
TEST(a_refusal_arrives_whole_while_the_client_uploads) {
    static uint8_t piece[4096];
    for (size_t i = 0; i < sizeof big; i++) big[i] = numbered_byte(i);
    start(async_tcp_serve(&listener, client_t, slots, 1, .linger_ns = ASYNC_FOREVER, RECORDED));
    dial(&client);
    say(&client, REFUSE);
    uploader_t uploader = ASYNC_NEW(uploader_t);
    async_task_t task = {0};
    assert_int_equal(async_spawn(net_executor, &task, &uploader.future), 0);
    for (size_t at = 0; at < sizeof big; at += sizeof piece) {
        assert_int_equal(run(async_read_exact(&client.stream, piece, sizeof piece)), 0);
        assert_memory_equal(piece, big + at, sizeof piece);
    }
    hear_end(&client);
    async_task_abort(&task);
    assert_int_equal(run(async_task_join(&task)), ASYNC_ECANCELED);
    assert_int_equal(seen.count, 0);
    abort_server();
}

/* How long the one slot stays with a client whose handler has ended. */
static int64_t time_to_free_slot(int64_t linger_ns, bool client_ends) {
    start(async_tcp_serve(&listener, client_t, slots, 1, .linger_ns = linger_ns, RECORDED));
    dial(&silent);
    int64_t began_ns = now_ns();
    say(&silent, QUIT);
    hear_end(&silent);
    if (client_ends) hang_up(&silent);
    dial(&client);
    converse(&client, 'a');
    int64_t taken_ns = now_ns() - began_ns;
    assert_int_equal(seen.count, 0);
    abort_server();
    hang_up(&silent);
    return taken_ns;
}

TEST(a_client_that_stays_is_closed_after_five_seconds) {
    only_on("sim", VIRTUAL_TIME);
    assert_in_range(time_to_free_slot(0, false), ASYNC_SECONDS(5), ASYNC_MS(5100));
}

TEST(lingering_can_be_shortened) {
    assert_true(time_to_free_slot(ASYNC_MS(10), false) >= ASYNC_MS(10));
}

TEST(lingering_can_be_turned_off) {
    only_on("sim", VIRTUAL_TIME);
    assert_in_range(time_to_free_slot(-1, false), 0, ASYNC_MS(100));
}

TEST(lingering_ends_with_the_client) { (void)time_to_free_slot(ASYNC_FOREVER, true); }

TEST(bad_arguments_are_refused_and_close_the_listener) {
    async_serve_t bad[] = {
        async_tcp_serve(&listener, client_t, slots, 0),
        async_tcp_serve(&listener, client_t, slots, COUNT_OF(slots) + 1),
        async_tcp_serve(&listener, client_t, slots, 1, .idle_ns = -1),
        async_tcp_serve(&listener, client_t, slots, 1, .buffers_at = offsetof(client_t, shared)),
        async_tcp_serve(&listener, client_t, slots, 1, .buffers_at = sizeof(client_t) + 1),
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(run_future(&bad[i].future), ASYNC_EINVAL);
    assert_int_equal(run(async_tcp_accept(&listener)), ASYNC_ECLOSED);
}

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
} giver_t;

ASYNC_FN(giver_t) {
    ASYNC_BEGIN;
    server = async_tcp_take(&self->conn);
    begin_stop();
    ASYNC_END;
}

TEST(a_connection_that_is_taken_outlives_the_server) {
    static giver_t giver;
    start(async_tcp_serve(&listener, giver_t, &giver, 1, .until = &stop.future));
    dial(&client);
    assert_int_equal(server_result(), 0);
    memset(&serve, 0, sizeof serve);
    say(&server, 'a');
    hear(&client, 'a');
}

typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_outbox_t outbox;
    async_any_t op;
    char buffer[16];
} buffered_t;

ASYNC_FN(buffered_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(async_outbox_init(&self->outbox, cx->executor, &self->conn.stream, self->buffer,
                                sizeof self->buffer));
    ASYNC_TRY(async_outbox_try_append(&self->outbox, "a", 1));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->outbox); }
    ASYNC_END;
}

/* Had the layer closed the socket, what the client goes on sending would bring a reset. */
TEST(closing_a_layer_leaves_the_connection_to_the_server) {
    static buffered_t buffered;
    start(
        async_tcp_serve(&listener, buffered_t, &buffered, 1, .linger_ns = ASYNC_FOREVER, RECORDED));
    dial(&client);
    hear(&client, 'a');
    hear_end(&client);
    assert_true(async_future_succeeded(&buffered.future));
    assert_int_equal(run(async_write_all(&client.stream, big, sizeof big)), 0);
    say(&client, 'b');
    abort_server();
    assert_int_equal(seen.count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(a_client_waits_for_a_slot_and_finds_it_zeroed),
        NET_TEST(a_silent_and_a_rude_client_shut_nobody_out),
        NET_TEST(the_idle_limit_takes_back_a_silent_slot),
        NET_TEST(the_idle_limit_ends_a_clean_up_that_waits),
        NET_TEST(a_busy_handler_still_fails_times_out_and_sees_the_stop),
        NET_TEST(writes_from_another_task_are_not_idleness),
        NET_TEST(a_refusal_arrives_whole_while_the_client_uploads),
        NET_TEST(a_client_that_stays_is_closed_after_five_seconds),
        NET_TEST(lingering_can_be_shortened),
        NET_TEST(lingering_can_be_turned_off),
        NET_TEST(lingering_ends_with_the_client),
        NET_TEST(bad_arguments_are_refused_and_close_the_listener),
        NET_TEST(a_connection_that_is_taken_outlives_the_server),
        NET_TEST(closing_a_layer_leaves_the_connection_to_the_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
