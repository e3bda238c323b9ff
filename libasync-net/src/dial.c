/* SPDX-License-Identifier: MIT */
/* Connecting by name: a look-up, and then a race between its addresses (RFC 8305).
 *
 * Every address has room for a socket, because with less, a few silent addresses would either hold
 * up the rest or have to be given up. All else is shared. The look-up lies where the attempts will,
 * and they have one `release_` between them: while an attempt waits in it, no other is touched, and
 * the next pass begins with that one, `first_`.
 */
#include "connection.h"
#include "host_name.h"
#include <libasync/dial.h>

#define ATTEMPT_DELAY_NS ASYNC_MS(250)

enum { DIAL_RESOLVING, DIAL_RACING, DIAL_ENDING };

static bool has_won(const async_tcp_dial_t *self) { return self->out.stream.ops != NULL; }

/* The families take turns, and each keeps its order. */
static void line_up(async_tcp_dial_t *self, async_address_t *addresses, size_t count) {
    uint16_t last_family = ASYNC_NO_FAMILY;
    for (size_t i = 0; i < count; i++) {
        size_t next = i;
        while (next < count && addresses[next].family == last_family) next++;
        if (next == count) next = i;
        async_address_t address = addresses[next];
        for (; next > i; next--) addresses[next] = addresses[next - 1];
        self->attempts_[i].connect = (async_future_t){.error = ASYNC_EINPROGRESS};
        self->attempts_[i].address = address;
        last_family = address.family;
    }
    self->port_ = self->attempts_[0].address.port;
    self->count_ = (uint8_t)count;
    self->due_ = 1;
}

static async_poll_t advance(async_tcp_dial_t *self, async__attempt_t *attempt,
                            async_context_t *cx) {
    async_stream_t *stream = &attempt->tcp.stream;
    if (self->future.step == DIAL_ENDING)
        return async__connect_drop(&attempt->connect, stream, &self->release_, cx);
    async__endpoint_t endpoint = {ASYNC__KIND_TCP, {.port = self->port_}, NULL, &self->options_};
    if (attempt->connect.step == STEP_UNPOLLED) {
        endpoint.address = attempt->address;
        attempt->tcp = (async_tcp_t){0};
    }
    return async__connect_poll(&attempt->connect, stream, &self->release_, endpoint, cx);
}

static void record_result(async_tcp_dial_t *self, async__attempt_t *attempt, async_context_t *cx) {
    int error = attempt->connect.error;
    attempt->connect.step = ASYNC__STEP_DONE;
    self->release_ = (async__release_t){0};
    if (error) {
        self->failure_ = async__connect_error_to_report(self->failure_, error);
        self->due_++;
    } else if (has_won(self)) {
        /* A connect leaves its socket on no reactor, so this cannot wait. */
        (void)async__socket_release(&attempt->tcp.socket_, &(async__release_t){0}, false, cx);
    } else {
        self->out = async_tcp_take(&attempt->tcp);
        self->future.step = DIAL_ENDING;
    }
}

typedef enum { NONE_LEFT, SOME_LEFT, RELEASE_IN_USE } pass_t;

/* Polls the unfinished attempts or, once the race is over, drops them. */
static pass_t advance_all(async_tcp_dial_t *self, async_context_t *cx) {
    pass_t pass = NONE_LEFT;
    for (size_t i = 0; i < self->started_; i++) {
        size_t index = (self->first_ + i) % self->started_;
        async__attempt_t *attempt = &self->attempts_[index];
        if (async_future_is_done(&attempt->connect)) continue;
        if (advance(self, attempt, cx) == ASYNC_READY) {
            record_result(self, attempt, cx);
        } else if (attempt->connect.step == STEP_RELEASING) {
            self->first_ = (uint8_t)index;
            return RELEASE_IN_USE;
        } else {
            pass = SOME_LEFT;
        }
    }
    self->first_ = 0;
    return pass;
}

static async_poll_t end_race(async_tcp_dial_t *self, int unless_won, async_context_t *cx) {
    self->future.step = DIAL_ENDING;
    (void)async_future_drop(&self->delay_.future, cx);
    if (advance_all(self, cx) != NONE_LEFT) return ASYNC_PENDING;
    return async_future_finish(&self->future, has_won(self) ? 0 : unless_won);
}

/* Each failure is owed one start, and so is the delay. With no timers, only failures are. */
static bool start_next(async_tcp_dial_t *self, async_context_t *cx) {
    if (self->started_ == self->count_) return false;
    if (self->due_ > 0)
        self->due_--;
    else if (!cx->timers || async_future_poll(&self->delay_.future, cx) == ASYNC_PENDING)
        return false;
    self->started_++;
    (void)async_future_drop(&self->delay_.future, cx);
    self->delay_ = async_sleep(ATTEMPT_DELAY_NS);
    return true;
}

static async_poll_t dial_poll(async_tcp_dial_t *self, async_context_t *cx) {
    if (self->future.step == DIAL_RESOLVING) {
        async_address_t addresses[ASYNC_MAX_ADDRESSES];
        int count = async__host_poll_text(&self->resolve_, self->text_, addresses, cx);
        if (count == ASYNC_EINPROGRESS) return ASYNC_PENDING;
        if (count < 0) return async_future_finish(&self->future, count);
        line_up(self, addresses, (size_t)count);
        self->future.step = DIAL_RACING;
    }
    while (self->future.step == DIAL_RACING) {
        pass_t pass = advance_all(self, cx);
        if (has_won(self) || (pass == NONE_LEFT && self->started_ == self->count_)) break;
        if (pass == RELEASE_IN_USE || !start_next(self, cx)) return ASYNC_PENDING;
    }
    return end_race(self, self->failure_, cx);
}

static async_poll_t dial_drop(async_tcp_dial_t *self, async_context_t *cx) {
    if (self->future.step == DIAL_RESOLVING) return async_future_drop(&self->resolve_.future, cx);
    return end_race(self, ASYNC_ECANCELED, cx);
}

ASYNC_LEAF(async_tcp_dial_t, dial_poll, dial_drop);

async_tcp_dial_t async_tcp_dial(const char *text, const async_socket_options_t *options) {
    return ASYNC_NEW(async_tcp_dial_t, .text_ = text,
                     .options_ = options ? *options : (async_socket_options_t){0});
}
