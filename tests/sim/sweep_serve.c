/* SPDX-License-Identifier: MIT */
/* The cancel sweep over a server, in the simulator and on real sockets. */
#include "sweep.h"

static async_tcp_listener_t listener;
static async_tcp_t clients[3];
static int begun, cleaned_up, aborted;

/* Echoes until the stop or a '.', and then says "bye". After a '!' its clean-up waits for the
 * client, who stays silent. */
typedef struct {
    ASYNC_CORO_VOID;
    ASYNC_SERVED;
    async_select_t race;
    async_stopping_t stopping;
    async_read_t read;
    async_any_t op;
    char byte;
} echo_t;

ASYNC_FN(echo_t) {
    ASYNC_BEGIN;
    begun++;
    while (self->byte != '.' && self->byte != '!') {
        self->read = async_read(&self->conn.stream, &self->byte, 1);
        self->stopping = async_stopping();
        AWAIT_TRY(self->race,
                  async_select(async_futures2(&self->read.future, &self->stopping.future)));
        count_if_cancelled(self->stopping);
        if (!async_succeeded(&self->read) || self->read.out == 0) break;
        AWAIT_TRY(self->op, async_write_all(&self->conn.stream, &self->byte, 1));
    }
    AWAIT_TRY(self->op, async_write_all(&self->conn.stream, "bye", 3));
    ASYNC_FINALLY {
        if (self->byte == '!') {
            AWAIT(self->read, async_read(&self->conn.stream, &self->byte, 1));
            EXPECT(self->read.error == ASYNC_ECLOSED);
        }
        cleaned_up++;
    }
    ASYNC_END;
}

static echo_t slots[3];
static async_serve_t server;
static async_waker_slot_t stop;

static int await_stop(void *data, async_context_t *cx) {
    return async_waker_slot_register(data, cx->waker) ? 0 : ASYNC_EINPROGRESS;
}

static void forget_stop(void *data) { async_waker_slot_remove(data); }

static void stop_at_last(int turn) {
    if (turn == 1) async_waker_slot_wake(&stop);
}

static void count_abort(void *shared, void *client, int error) {
    EXPECT(shared == &stop && client && error == ASYNC_ECANCELED);
    aborted++;
}

/* Each client has sent its text, and waits in the backlog. */
static void queue_clients(const char *const texts[COUNT_OF(clients)]) {
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    MUST(async_tcp_listen(&listener, sweep_reactor(), address, NULL));
    MUST(async_tcp_listener_address(&listener, &address));
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        async_tcp_connect_t connect = async_tcp_connect(address, NULL);
        MUST(await(connect));
        clients[i] = async_tcp_take(&connect.out);
        async_write_all_t write = async_write_all(&clients[i].stream, texts[i], strlen(texts[i]));
        MUST(await(write));
    }
}

/* However it ends, every connection ends too, and each handler has cleaned up. */
static void sweep_server(size_t count, int64_t idle_ns, const char *const texts[]) {
    begun = cleaned_up = aborted = 0;
    stop = (async_waker_slot_t){0};
    queue_clients(texts);
    async_poll_fn_t until = async_poll_fn(await_stop, forget_stop, &stop);
    server =
        async_tcp_serve(&listener, echo_t, slots, count, .until = &until.future, .idle_ns = idle_ns,
                        .grace_ns = ASYNC_MS(3), .shared = &stop, .on_error = count_abort);
    sweep(server, stop_at_last);
    EXPECT(async_future_is_done(&until.future));
    EXPECT(async_tcp_listener_descriptor(&listener) == -1);
    EXPECT(cleaned_up >= begun && cleaned_up <= (int)count && aborted <= cleaned_up);
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        char reply[16];
        async_read_exact_t read = async_read_exact(&clients[i].stream, reply, sizeof reply);
        int error = await(read);
        EXPECT(error == ASYNC_EEOF || error == ASYNC_ECONNRESET);
        close_and_wait(async_close(&clients[i]));
    }
}

SWEEP(serve_silent_finished_and_stuck_clients) {
    sweep_server(3, 0, (const char *[]){"", "a.unread", "!"});
}

SWEEP(serve_with_an_idle_limit) {
    sweep_server(3, ASYNC_SECONDS(60), (const char *[]){"a", ".", "!"});
}

SWEEP(serve_with_too_few_slots) { sweep_server(1, 0, (const char *[]){"a", "b", "c"}); }
