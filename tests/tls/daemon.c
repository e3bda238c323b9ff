/* SPDX-License-Identifier: MIT */
/* Files, children, outboxes and TLS together, over TCP, with what async_runtime_main() chooses. */
#include "connection.h"
#include "test.h"
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = (1 << 20) + 123, SKIPPED = 7, ROUNDS = 20 };

static char contents[SIZE], received[SIZE + 16], path[64];

/* ---- One end of a connection, under the layers that `layout` spells from the bottom up ---- */

typedef struct {
    ASYNC_CORO_VOID;
    int side;
    const char *layout;
    async_stream_t *top;
    async_future_t *talk;
    async_outbox_t outbox;
    async_tls_t tls;
    async_any_t op;
    char ring[5000];
} end_t;

static end_t ends[2];

ASYNC_FN(end_t) {
    ASYNC_BEGIN;
    for (; *self->layout; self->layout++) {
        if (*self->layout == 'o') {
            ASYNC_TRY(async_outbox_init(&self->outbox, cx->executor, self->top, self->ring,
                                        sizeof self->ring));
            self->top = &self->outbox.stream;
        } else {
            AWAIT_TRY(self->op, handshake(&self->tls, self->top, self->side));
            self->top = &self->tls.stream;
        }
    }
    AWAIT_TRY(self->op, async_timeout(ASYNC_SECONDS(60), self->talk));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, self->top); }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    async_tcp_listener_t listener;
    async_address_t address;
    async_tcp_connect_t connect;
    async_tcp_accept_t accept;
    async_join_t join;
    async_any_t op;
} pair_t;

ASYNC_FN(pair_t) {
    static const async_socket_options_t options = {.no_delay = true};
    ASYNC_BEGIN;
    self->address = async_address_loopback(ASYNC_IPV4, 0);
    ASYNC_TRY(async_tcp_listen(&self->listener, cx->reactor, self->address, &options));
    ASYNC_TRY(async_tcp_listener_address(&self->listener, &self->address));
    AWAIT_TRY(self->connect, async_tcp_connect(self->address, &options));
    AWAIT_TRY(self->accept, async_tcp_accept(&self->listener));
    ends[CLIENT].top = &self->connect.out.stream;
    ends[SERVER].top = &self->accept.out.stream;
    AWAIT_TRY(self->join, async_join(async_futures2(&ends[CLIENT].future, &ends[SERVER].future),
                                     ASYNC_JOIN_ALL));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->listener); }
    ASYNC_END;
}

static const char *const layouts[] = {"", "o", "t", "ot", "to"}; /* an Outbox, and Tls */

static int converse(const char *layout, async_future_t *client, async_future_t *server) {
    ends[CLIENT] = ASYNC_NEW(end_t, .side = CLIENT, .layout = layout, .talk = client);
    ends[SERVER] = ASYNC_NEW(end_t, .side = SERVER, .layout = layout, .talk = server);
    pair_t pair = ASYNC_NEW(pair_t, .address.port = 0);
    int error = async_runtime_main(&pair.future, NULL);
    if (!error) error = ends[CLIENT].error;
    return error ? error : ends[SERVER].error;
}

/* ---- A file, between bytes that a buffer holds back ---- */

typedef struct {
    ASYNC_CORO_VOID;
    async_file_t file;
    async_send_file_t send;
    async_any_t op;
    char buffer[20000];
} send_framed_t;

ASYNC_FN(send_framed_t) {
    async_stream_t *stream = ends[SERVER].top;
    ASYNC_BEGIN;
    AWAIT_TRY(self->op,
              async_file_open(&self->file, path,
                              ASYNC_FILE_READ | ASYNC_FILE_WRITE | ASYNC_FILE_CREATE, 0600));
    ASYNC_TRY_ERRNO(unlink(path));
    AWAIT_TRY(self->op, async_write_all(&self->file.stream, contents, SIZE));
    AWAIT_TRY(self->op, async_write_all(stream, "head", 4));
    AWAIT_TRY(self->send, async_send_file(stream, &self->file, SKIPPED, SIZE - SKIPPED,
                                          self->buffer, sizeof self->buffer));
    AWAIT_TRY(self->op, async_write_all(stream, "tail", 4));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->file); }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    receive_t receive;
} fetch_t;

ASYNC_FN(fetch_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->receive, ASYNC_NEW(receive_t, .stream = ends[CLIENT].top, .into = received,
                                       .size = sizeof received));
    ASYNC_END;
}

static void fetch_over(const char *layout) {
    memset(received, 0, sizeof received);
    fetch_t fetch = ASYNC_NEW(fetch_t, .receive.out = 0);
    send_framed_t send = ASYNC_NEW(send_framed_t, .send.out = 0);
    assert_int_equal(converse(layout, &fetch.future, &send.future), 0);
    assert_int_equal(send.send.out, SIZE - SKIPPED);
    assert_int_equal(fetch.receive.out, 4 + SIZE - SKIPPED + 4);
    assert_memory_equal(received, "head", 4);
    assert_true(memcmp(received + 4, contents + SKIPPED, SIZE - SKIPPED) == 0);
    assert_memory_equal(received + 4 + SIZE - SKIPPED, "tail", 4);
}

TEST(a_file_keeps_its_place_through_every_layer) {
    for (size_t i = 0; i < COUNT_OF(layouts); i++) fetch_over(layouts[i]);
}

/* ---- A child, joined to the connection ---- */

typedef struct {
    ASYNC_CORO_VOID;
    async_process_t child;
    async_copy_both_t copy;
    async_process_wait_t wait;
    async_any_t op;
    char buffer[8192];
} join_cat_t;

ASYNC_FN(join_cat_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(async_process_start(
        &self->child, ASYNC_ARGUMENTS("cat"),
        &(async_process_options_t){.input = ASYNC_STDIO_PIPE, .output = ASYNC_STDIO_PIPE}));
    AWAIT_TRY(self->copy, async_copy_both(ends[SERVER].top, &self->child.stream, self->buffer,
                                          sizeof self->buffer, ASYNC_FOREVER));
    AWAIT_TRY(self->wait, async_process_wait(&self->child));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->child); }
    ASYNC_END;
}

/* Requests that each wait for their reply, with no flush, and then the rest both ways at once. */
typedef struct {
    ASYNC_CORO_VOID;
    size_t asked;
    send_t send;
    receive_t receive;
    async_join_t join;
    async_any_t op;
} ask_t;

ASYNC_FN(ask_t) {
    async_stream_t *stream = ends[CLIENT].top;
    ASYNC_BEGIN;
    for (; self->asked < ROUNDS; self->asked++) {
        AWAIT_TRY(self->op, async_write_all(stream, contents + self->asked, 1));
        AWAIT_TRY(self->op, async_read_exact(stream, received + self->asked, 1));
    }
    self->send =
        ASYNC_NEW(send_t, .stream = stream, .data = contents + ROUNDS, .size = SIZE - ROUNDS);
    self->receive = ASYNC_NEW(receive_t, .stream = stream, .into = received + ROUNDS,
                              .size = sizeof received - ROUNDS);
    AWAIT_TRY(self->join, async_join(async_futures2(&self->send.future, &self->receive.future),
                                     ASYNC_JOIN_ALL));
    ASYNC_TRY(self->send.error);
    ASYNC_TRY(self->receive.error);
    ASYNC_END;
}

TEST(a_child_answers_through_a_copy_and_every_layer) {
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        memset(received, 0, sizeof received);
        ask_t ask = ASYNC_NEW(ask_t, .asked = 0);
        join_cat_t cat = ASYNC_NEW(join_cat_t, .wait.out.code = -1);
        assert_int_equal(converse(layouts[i], &ask.future, &cat.future), 0);
        assert_int_equal(cat.wait.out.code, 0);
        assert_int_equal(ROUNDS + ask.receive.out, SIZE);
        assert_true(memcmp(received, contents, SIZE) == 0);
    }
}

/* ---- A fork ---- */

/* It forks between a request and its reply, so a read that was begun ahead is inherited. */
typedef struct {
    ASYNC_CORO_VOID;
    int round, status;
    async_any_t op;
} fork_between_t;

ASYNC_FN(fork_between_t) {
    async_stream_t *stream = ends[CLIENT].top;
    pid_t child;
    ASYNC_BEGIN;
    for (; self->round < ROUNDS && self->status == 0; self->round++) {
        AWAIT_TRY(self->op, async_write_all(stream, contents + self->round, 1));
        child = fork();
        if (child == 0) _exit(execlp("true", "true", (char *)NULL));
        ASYNC_TRY_ERRNO(child);
        ASYNC_TRY_ERRNO(waitpid(child, &self->status, 0));
        AWAIT_TRY(self->op, async_read_exact(stream, received + self->round, 1));
    }
    AWAIT_TRY(self->op, async_shutdown(stream));
    AWAIT_TRY(self->op, async_read(stream, received + ROUNDS, 1));
    ASYNC_END;
}

TEST(a_fork_disturbs_no_connection_or_child) {
    memset(received, 0, sizeof received);
    fork_between_t forks = ASYNC_NEW(fork_between_t, .round = 0);
    join_cat_t cat = ASYNC_NEW(join_cat_t, .wait.out.code = -1);
    assert_int_equal(converse("t", &forks.future, &cat.future), 0);
    assert_int_equal(forks.status, 0);
    assert_int_equal(cat.wait.out.code, 0);
    assert_memory_equal(received, contents, ROUNDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_keeps_its_place_through_every_layer),
        cmocka_unit_test(a_child_answers_through_a_copy_and_every_layer),
        cmocka_unit_test(a_fork_disturbs_no_connection_or_child),
    };
    (void)snprintf(path, sizeof path, "tls-daemon-%d.tmp", (int)getpid());
    for (size_t i = 0; i < SIZE; i++) contents[i] = (char)(1 + i % 251);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
