/* SPDX-License-Identifier: MIT */
/* Seeded random scripts, whose every result is compared with one model of connections.
 *
 * The model counts each direction's bytes and knows whether it has ended. It allows for what the
 * system may choose, such as how much one read returns, so no verdict depends on timing. To add an
 * operation, write a function that acts on one end and checks the outcome, and list it in `steps`.
 */
#include "fixture.h"
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SEEDS = 40, STEPS = 200, CONNECTIONS = 3 };

/* Every stream repeats `pattern`. A socket always has room for ROOM unread bytes. */
enum { PERIOD = 65521, LARGEST = 40000, ROOM = 2000 };

typedef struct end {
    union {
        async_stream_t stream;
        async_tcp_t tcp;
        async_unix_t local;
    };
    struct end *peer; /* NULL while it is closed */
    size_t sent, received;
    bool shut;
    bool crowded; /* it has sent more than ROOM ahead, so a write may have to wait */
} end_t;

/* How long a future is given. */
typedef enum { DROP_AT_ONCE, DROP_AFTER_A_WAIT, TIMEOUT_OF_ZERO, TO_THE_END } patience_t;

static end_t ends[CONNECTIONS][2];
static uint8_t pattern[PERIOD + LARGEST], bytes[LARGEST];
static uint64_t sequence;
static char position[64];

#define expect(condition)                                           \
    do {                                                            \
        if (!(condition)) fail_msg("%s: %s", position, #condition); \
    } while (0)

static size_t below(size_t limit) { return test_random(&sequence) % limit; }
static size_t any_size(void) { return 1 + below(below(8) ? 100 : LARGEST); }
static patience_t any_patience(bool will_end) { return (patience_t)below(TO_THE_END + will_end); }
static size_t unread(const end_t *end) { return end->peer->sent - end->received; }

static void turn(void) { expect(async_park_wait(&runtime.reactor.park, 0) == 0); }

/* Returns the future's error, which is ASYNC_ECANCELED if it was given up in time. */
static int run(async_future_t *future, patience_t patience) {
    if (patience == TO_THE_END) return finish_future(future);
    if (patience == TIMEOUT_OF_ZERO) {
        async_timeout_t timeout = async_timeout(0, future);
        int error = finish(timeout);
        return error == ASYNC_ETIMEDOUT ? ASYNC_ECANCELED : error;
    }
    if (async_future_poll(future, hand) == ASYNC_READY) return future->error;
    if (patience == DROP_AFTER_A_WAIT) turn();
    return finish_dropping(future);
}

/* Between tries at what must succeed, however impatient they are. The limit only names a failure.
 */
static void pause_before_retry(int tries) {
    expect(tries < 1000);
    expect(async_park_wait(&runtime.reactor.park, tries < 3 ? 0 : ASYNC_MS(10)) == 0);
}

static void accept_nobody(end_t *end) {
    (void)end;
    async_tcp_accept_t accept = async_tcp_accept(&listener);
    expect(run(&accept.future, any_patience(false)) == ASYNC_ECANCELED);
}

static void accept_client(end_t *end) {
    patience_t patience = any_patience(true);
    for (int tries = 0;; pause_before_retry(tries++)) {
        async_tcp_accept_t accept = async_tcp_accept(&listener);
        if (run(&accept.future, patience) == ASYNC_ECANCELED) continue;
        expect(accept.error == 0);
        end->tcp = async_tcp_take(&accept.out);
        return;
    }
}

/* As another process that shares the listener would. */
static void accept_elsewhere(end_t *end) {
    int fd;
    turn();
    for (int tries = 0;
         (fd = accept((int)async_tcp_listener_descriptor(&listener), NULL, NULL)) < 0;)
        pause_before_retry(tries++);
    expect(async_tcp_adopt(&end->tcp, fd) == 0);
}

static void open_connection(end_t pair[2]) {
    pair[0] = (end_t){.peer = &pair[1]};
    pair[1] = (end_t){.peer = &pair[0]};
    if (below(3) == 0) {
        expect(async_unix_pair(&pair[0].local, &pair[1].local) == 0);
        return;
    }
    async_tcp_connect_t connect =
        async_tcp_connect(listener_address, &(async_socket_options_t){.no_delay = true});
    expect(finish(connect) == 0);
    pair[0].tcp = async_tcp_take(&connect.out);
    (below(3) ? accept_client : accept_elsewhere)(&pair[1]);
}

/* Checks what a read that succeeded has delivered. */
static void note_read(end_t *end, size_t count) {
    expect(count <= unread(end));
    expect(count > 0 || (unread(end) == 0 && end->peer->shut));
    expect(memcmp(bytes, pattern + end->received % PERIOD, count) == 0);
    end->received += count;
}

static void read_some(end_t *end) {
    bool will_end = unread(end) > 0 || end->peer->shut;
    patience_t patience = any_patience(will_end);
    size_t size = any_size();
    for (int tries = 0;; pause_before_retry(tries++)) {
        async_read_t read = async_read(&end->stream, bytes, size);
        int error = run(&read.future, patience);
        if (error == ASYNC_ECANCELED && will_end) continue;
        expect(error == (will_end ? 0 : ASYNC_ECANCELED));
        expect(read.out <= size);
        if (will_end) note_read(end, read.out);
        return;
    }
}

/* One try, so that what a dropped read leaves behind meets the other operations. */
static void read_once(end_t *end) {
    async_read_t read = async_read(&end->stream, bytes, any_size());
    if (run(&read.future, any_patience(false)) == ASYNC_ECANCELED) return;
    expect(read.error == 0);
    note_read(end, read.out);
}

/* Returns whether it wrote anything. */
static bool try_write(end_t *end, size_t size, size_t first_size) {
    const uint8_t *data = pattern + end->sent % PERIOD;
    async_slice_t slices[] = {{data, first_size}, {data + first_size, size - first_size}};
    async_write_t write = first_size == size ? async_write(&end->stream, data, size)
                                             : async_write_vectored(&end->stream, slices, 2);
    if (unread(end->peer) + size > ROOM) end->crowded = true;
    int error = run(&write.future, any_patience(end->shut ? false : unread(end->peer) == 0));
    if (error == ASYNC_ECANCELED && end->crowded) return false;
    expect(error == (end->shut ? ASYNC_EPIPE : 0));
    if (error) return false;
    expect(write.out > 0 && write.out <= size);
    end->sent += write.out;
    return true;
}

static void write_some(end_t *end) {
    size_t size = any_size();
    try_write(end, size, size);
}

static void write_vectored(end_t *end) {
    size_t size = any_size();
    try_write(end, size, below(size));
}

static void write_until_full(end_t *end) {
    while (try_write(end, LARGEST, LARGEST)) continue;
}

static void half_close(end_t *end) {
    if (end->shut) return;
    async_shutdown_t shutdown = async_shutdown(&end->stream);
    expect(finish(shutdown) == 0);
    end->shut = true;
}

/* The end of a stream may be stuck behind bytes that there is no room for. */
static void await_hangup(end_t *end) {
    bool will_end = end->peer->shut && !end->peer->crowded;
    patience_t patience = any_patience(will_end);
    for (int tries = 0;; pause_before_retry(tries++)) {
        async_hangup_t hangup = async_hangup(&end->stream);
        int error = run(&hangup.future, patience);
        expect(error == ASYNC_ECANCELED || (error == 0 && end->peer->shut));
        if (!error || !will_end) return;
    }
}

/* A dropped read may have taken bytes from the system, which a hang-up must leave for the next. */
static void await_hangup_after_a_read(end_t *end) {
    async_read_t read = async_read(&end->stream, bytes, 1);
    if (async_future_poll(&read.future, hand) == ASYNC_PENDING) {
        turn();
        if (!end->peer->shut) write_some(end->peer);
        turn();
    }
    if (finish_dropping(&read.future) == 0) note_read(end, read.out);
    await_hangup(end);
}

static void wait_once(end_t *end) {
    (void)end;
    turn();
}

/* Sometimes under a read that waits. */
static void close_end(end_t *end) {
    async_read_t read = async_read(&end->stream, bytes, 1);
    async_close_t close = async_close(&end->stream);
    if (unread(end) == 0 && !end->peer->shut && below(2)) {
        expect(async_future_poll(&read.future, hand) == ASYNC_PENDING);
        if (below(2)) turn();
        expect(async_future_poll(&close.future, hand) == ASYNC_PENDING);
        expect(finish(read) == ASYNC_ECLOSED);
    }
    expect(finish(close) == 0);
    end->shut = true;
}

/* The peer gets every byte and then the end, unless closing with bytes unread made a reset. */
static void close_connection(end_t *end) {
    end_t *peer = end->peer;
    bool may_reset = unread(end) > 0;
    close_end(end);
    if (below(2)) await_hangup(peer);
    async_read_t read;
    do {
        read = async_read(&peer->stream, bytes, sizeof bytes);
        if (finish(read) == ASYNC_ECONNRESET && may_reset) break;
        expect(read.error == 0);
        if (read.out > 0 || !may_reset) note_read(peer, read.out);
    } while (read.out > 0);
    close_end(peer);
    end->peer = peer->peer = NULL;
}

#define STEP(act, weight) \
    { #act, act, weight }

static const struct step {
    const char *name;
    void (*act)(end_t *end);
    size_t weight;
} steps[] = {
    STEP(read_some, 120),
    STEP(read_once, 60),
    STEP(write_some, 90),
    STEP(write_vectored, 40),
    STEP(write_until_full, 1),
    STEP(accept_nobody, 20),
    STEP(half_close, 8),
    STEP(close_connection, 16),
    STEP(wait_once, 30),
    STEP(await_hangup, 40),
    STEP(await_hangup_after_a_read, 20),
};

static const struct step *any_step(void) {
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++) total += steps[i].weight;
    const struct step *step = steps;
    for (size_t lot = below(total); lot >= step->weight; step++) lot -= step->weight;
    return step;
}

/* Each step has a sequence of its own, so the system's choices do not change the script. */
static void play(unsigned seed) {
    uint64_t script = seed;
    for (int i = 0; i < STEPS; i++) {
        sequence = test_random(&script);
        end_t *pair = ends[below(CONNECTIONS)];
        const struct step *step = any_step();
        (void)snprintf(position, sizeof position, "seed %u, step %d, %s", seed, i, step->name);
        if (!pair->peer) open_connection(pair);
        step->act(&pair[below(2)]);
    }
    for (size_t i = 0; i < CONNECTIONS; i++)
        if (ends[i]->peer) close_connection(ends[i]);
}

TEST(random_scripts_deliver_what_the_model_does) {
    for (size_t i = 0; i < sizeof pattern; i++) pattern[i] = numbered_byte(i % PERIOD);
    for (unsigned seed = 1; seed <= SEEDS; seed++) play(seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {NET_TEST(random_scripts_deliver_what_the_model_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
