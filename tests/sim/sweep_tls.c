/* SPDX-License-Identifier: MIT */
/* The cancel sweep over TLS, in the simulator and on real sockets. Where the subject has to wait
 * for room, it runs over a narrow wire instead. */
#include <fcntl.h> /* before the first coroutine */

#include "../tls/connection.h"
#include "../tls/wire.h"
#include "sweep.h"

static async_tcp_t sockets[2];
static wire_t wires[2];
static async_stream_t *inner[2];
static async_tls_t near, far;
static char text[300], got[400];

static void join_sockets(void) {
    near = far = (async_tls_t){0};
    connect_pair(&sockets[0], &sockets[1]);
    for (int i = 0; i < 2; i++) inner[i] = &sockets[i].stream;
}

static void join_wires(void) {
    near = far = (async_tls_t){0};
    wires_init(wires, (wire_options_t){.capacity = 150, .late_drops = true});
    for (int i = 0; i < 2; i++) inner[i] = &wires[i].stream;
}

static void shake_hands(void) {
    async_tls_handshake_t connect = handshake(&near, inner[0], CLIENT);
    async_tls_handshake_t accept = handshake(&far, inner[1], SERVER);
    async_join_t both = async_join(async_futures2(&connect.future, &accept.future), ASYNC_JOIN_ALL);
    MUST(await(both));
    for (size_t i = 0; i < sizeof text; i++) text[i] = (char)('a' + i % 26);
}

/* The peer may have gone, so a close may fail to send. */
static void close_all(void) {
    async_close_t closes[] = {async_close(&near), async_close(inner[0]), async_close(&far),
                              async_close(inner[1])};
    for (size_t i = 0; i < COUNT_OF(closes); i++) (void)await(closes[i]);
    if (inner[0] == &wires[0].stream) wires_finish(wires);
}

/* A sweep runs every task to its end, and the peer's ends with the connection. So the subject runs
 * inside this, which then closes the near end however the subject ended. */
typedef struct {
    ASYNC_FUTURE_VOID;
    async_future_t *subject;
    bool polled;
    async_close_t closes[2];
} session_t;

static async_poll_t hang_up(session_t *self, async_context_t *cx) {
    for (async_close_t *close = self->closes; close < self->closes + 2; close++)
        if (!async_future_is_done(&close->future) &&
            async_future_poll(&close->future, cx) == ASYNC_PENDING)
            return ASYNC_PENDING;
    return async_future_finish(&self->future, self->subject->error);
}

static async_poll_t session_poll(session_t *self, async_context_t *cx) {
    self->polled = true;
    if (!async_future_is_done(self->subject) &&
        async_future_poll(self->subject, cx) == ASYNC_PENDING)
        return ASYNC_PENDING;
    return hang_up(self, cx);
}

static async_poll_t session_drop(session_t *self, async_context_t *cx) {
    if (self->polled && !async_future_is_done(self->subject)) record_drop(self->subject);
    if (async_future_drop(self->subject, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return hang_up(self, cx);
}

ASYNC_WRAPPER(session_t, session_poll, session_drop, subject);

static bool sweep_beside(async_future_t *subject, async_future_t *peer) {
    static async_task_t task;
    session_t session = ASYNC_NEW(session_t, .subject = subject,
                                  .closes = {async_close(&near), async_close(inner[0])});
    start(&task, peer);
    return sweep(session, NULL);
}

static void sweep_handshake(int side) {
    join_sockets();
    async_tls_handshake_t future = handshake(&near, inner[0], side);
    async_tls_handshake_t peer = handshake(&far, inner[1], !side);
    if (sweep_beside(&future.future, &peer.future)) MUST(peer.error);
    close_all();
}

SWEEP(connects) { sweep_handshake(CLIENT); }
SWEEP(accepts) { sweep_handshake(SERVER); }

static void send_a_letter(int turn) {
    async_write_all_t write = async_write_all(&far.stream, text + turn, 1);
    MUST(at_once(write));
}

SWEEP(reads) {
    join_sockets();
    shake_hands();
    async_read_t future = async_read(&near.stream, got, 1);
    size_t taken = sweep(future, send_a_letter) ? future.out : 0;
    async_close_t close = async_close(&far);
    MUST(await(close));
    receive_t rest = ASYNC_NEW(receive_t, .stream = &near.stream, .into = got + taken, .size = 9);
    MUST(await(rest));
    EXPECT(taken + rest.out == 2 && memcmp(got, text, 2) == 0);
    close_all();
}

static void hang_up_second(int turn) {
    async_shutdown_t shutdown = async_shutdown(&far.stream);
    if (turn == 0)
        send_a_letter(0);
    else
        MUST(at_once(shutdown));
}

SWEEP(watches_for_a_hang_up) {
    join_sockets();
    shake_hands();
    async_hangup_t future = async_hangup(&near.stream);
    sweep(future, hang_up_second);
    receive_t rest = ASYNC_NEW(receive_t, .stream = &near.stream, .into = got, .size = 9);
    MUST(await(rest));
    EXPECT(rest.out == 1 && *got == *text);
    close_all();
}

static receive_t peer;

static bool sweep_beside_reader(async_future_t *subject) {
    peer = ASYNC_NEW(receive_t, .stream = &far.stream, .into = got, .size = sizeof got);
    bool succeeded = sweep_beside(subject, &peer.future);
    EXPECT(peer.out <= sizeof text && memcmp(got, text, peer.out) == 0);
    close_all();
    return succeeded;
}

/* Leaves the layer holding bytes that the wire has no room for. Returns how many it has taken. */
static size_t overfill(void) {
    join_wires();
    shake_hands();
    async_write_t write = async_write(&near.stream, text, 200);
    async_timeout_t limit = async_timeout(0, &write.future);
    MUST(await(limit));
    return write.out;
}

SWEEP(writes) {
    join_sockets();
    shake_hands();
    async_write_all_t future = async_write_all(&near.stream, text, sizeof text);
    sweep_beside_reader(&future.future);
    EXPECT(peer.error == 0 && peer.out == future.out);
}

SWEEP(write_waits_for_room) {
    size_t taken = overfill();
    async_write_t future = async_write(&near.stream, text + taken, sizeof text - taken);
    if (sweep_beside_reader(&future.future)) taken += future.out;
    EXPECT(peer.error == 0 && peer.out == taken);
}

SWEEP(flushes) {
    size_t taken = overfill();
    async_flush_t future = async_flush(&near.stream);
    sweep_beside_reader(&future.future);
    EXPECT(peer.error == 0 && peer.out == taken);
}

SWEEP(shuts_down) {
    size_t taken = overfill();
    async_shutdown_t future = async_shutdown(&near.stream);
    sweep_beside_reader(&future.future);
    EXPECT(peer.error == 0 && peer.out == taken);
}

/* The peer sees a clean end only if it has had every byte. */
static void sweep_close(size_t taken) {
    async_close_t future = async_close(&near);
    bool closed = sweep_beside_reader(&future.future);
    EXPECT(peer.error == 0 ? peer.out == taken : peer.error == ASYNC_EEOF);
    EXPECT(!closed || peer.out == taken);
}

SWEEP(closes) {
    join_sockets();
    shake_hands();
    sweep_close(0);
}

SWEEP(close_waits_for_room) { sweep_close(overfill()); }
