/* SPDX-License-Identifier: MIT */
/* One end of a full-duplex transfer of numbered bytes: a reader task and a writer task, whose
 * operations have random sizes and time limits, with key updates among them. */
#ifndef TESTS_TLS_DUPLEX_H
#define TESTS_TLS_DUPLEX_H

#include "connection.h"
#include "wire.h"

enum { MOST_AT_ONCE = 20000 }; /* more than a record holds */

typedef struct {
    size_t total;       /* bytes in each direction */
    size_t largest;     /* read or write */
    int64_t longest_ns; /* time limit or pause */
} plan_t;

typedef struct {
    size_t read_timeouts, write_timeouts, key_updates;
} tally_t;

/* The reader or the writer. */
typedef struct {
    ASYNC_CORO_VOID;
    async_tls_t *tls;
    const plan_t *plan;
    uint64_t seed;
    size_t moved, timeouts;
    bool writes, wants_key_update;
    async_timeout_t timer;
    async_any_t op;
    uint8_t *buffer;
} mover_t;

static inline size_t roll(mover_t *self, size_t sides) { return test_random(&self->seed) % sides; }
static inline uint8_t byte_at(size_t position) { return (uint8_t)(position % 251); }

static inline int64_t some_time(mover_t *self) {
    return (int64_t)roll(self, (size_t)self->plan->longest_ns);
}

/* A third have no limit, because a timeout would make up for a lost wake. */
static inline int64_t some_limit(mover_t *self) {
    return roll(self, 3) ? some_time(self) / 8 : ASYNC_FOREVER;
}

static inline void choose_operation(mover_t *self) {
    async_stream_t *stream = &self->tls->stream;
    size_t size = least(1 + roll(self, self->plan->largest), self->plan->total - self->moved);
    if (!self->writes) {
        ASYNC_PUT(self->op, async_read(stream, self->buffer, size ? size : 1));
    } else if (!size) {
        ASYNC_PUT(self->op, async_shutdown(stream));
    } else {
        for (size_t i = 0; i < size; i++) self->buffer[i] = byte_at(self->moved + i);
        ASYNC_PUT(self->op, async_write(stream, self->buffer, size));
    }
}

/* Counts what an operation moved. Returns 1 to go on, 0 at the end, or ASYNC_EINVAL. */
static inline int take_result(mover_t *self) {
    if (self->writes && self->moved == self->plan->total) return 0;
    if (self->writes) {
        self->moved += ASYNC_AS(self->op, async_write_t).out;
        return 1;
    }
    size_t size = ASYNC_AS(self->op, async_read_t).out;
    for (size_t i = 0; i < size; i++)
        if (self->buffer[i] != byte_at(self->moved++)) return ASYNC_EINVAL;
    return size ? 1 : self->moved == self->plan->total ? 0 : ASYNC_EINVAL;
}

ASYNC_FN(mover_t) {
    ASYNC_BEGIN;
    for (;;) {
        if (roll(self, 4) == 0) AWAIT_TRY(self->op, async_sleep(some_time(self)));
        if (self->writes && self->moved < self->plan->total && roll(self, 4) == 0) {
            self->wants_key_update = true;
            ASYNC_YIELD;
        }
        choose_operation(self);
        AWAIT_WITHIN(self->timer, some_limit(self), self->op);
        if (self->timer.error == ASYNC_ETIMEDOUT) {
            self->timeouts++;
            memset(self->buffer, 0xff, self->plan->largest);
            continue;
        }
        ASYNC_TRY(self->timer.error);
        int outcome = take_result(self);
        if (outcome < 0) ASYNC_FAIL(outcome);
        if (outcome == 0) break;
    }
    ASYNC_END;
}

/* Runs a mover, and makes its key updates. The test may touch the SSL only while the library does
 * not, so polls share a lock that an update takes alone. Sharing orders nothing between them. */
typedef struct {
    ASYNC_FUTURE_VOID;
    mover_t mover;
    CRYPTO_RWLOCK *lock;
    size_t key_updates;
} updater_t;

static async_poll_t updater_poll(updater_t *self, async_context_t *cx) {
    mover_t *mover = &self->mover;
    if (mover->wants_key_update && CRYPTO_THREAD_write_lock(self->lock)) {
        int kind = roll(mover, 2) ? SSL_KEY_UPDATE_REQUESTED : SSL_KEY_UPDATE_NOT_REQUESTED;
        self->key_updates += SSL_key_update(async_tls_ssl(mover->tls), kind) == 1;
        ERR_clear_error(); /* it is refused while another is under way */
        CRYPTO_THREAD_unlock(self->lock);
        mover->wants_key_update = false;
    }
    if (!CRYPTO_THREAD_read_lock(self->lock)) ASYNC_PANIC("a lock failed");
    async_poll_t poll = async_future_poll(&mover->future, cx);
    CRYPTO_THREAD_unlock(self->lock);
    return poll == ASYNC_PENDING ? poll : async_future_finish(&self->future, mover->error);
}

static async_poll_t updater_drop(updater_t *self, async_context_t *cx) {
    if (async_future_drop(&self->mover.future, cx) == ASYNC_PENDING) return ASYNC_PENDING;
    return async_future_finish(&self->future, self->mover.error);
}

ASYNC_LEAF(updater_t, updater_poll, updater_drop);

typedef struct {
    ASYNC_CORO_VOID;
    async_stream_t *inner;
    int side;
    const plan_t *plan;
    uint64_t seed;
    async_tls_t tls;
    CRYPTO_RWLOCK *lock;
    updater_t halves[2]; /* the reader and the writer */
    async_task_t tasks[2];
    async_task_join_t joins[2];
    async_join_t both;
    async_any_t op;
    uint8_t buffers[2][MOST_AT_ONCE];
} end_t;

ASYNC_FN(end_t) {
    ASYNC_BEGIN;
    self->lock = CRYPTO_THREAD_lock_new();
    AWAIT_TRY(self->op, handshake(&self->tls, self->inner, self->side));
    for (unsigned i = 0; i < 2; i++) {
        mover_t mover = ASYNC_NEW(mover_t, .tls = &self->tls, .plan = self->plan, .writes = i,
                                  .seed = self->seed * 4 + (uint64_t)self->side * 2 + i,
                                  .buffer = self->buffers[i]);
        self->halves[i] = ASYNC_NEW(updater_t, .mover = mover, .lock = self->lock);
        ASYNC_TRY(async_spawn(cx->executor, &self->tasks[i], &self->halves[i].future));
        self->joins[i] = async_task_join(&self->tasks[i]);
    }
    AWAIT_JOIN(self->both, (self->joins[0]), (self->joins[1]));
    ASYNC_TRY(self->both.error);
    ASYNC_FINALLY {
        AWAIT_CLOSE(self->op, &self->tls, self->inner);
        CRYPTO_THREAD_lock_free(self->lock);
    }
    ASYNC_END;
}

/* Checks an end that has finished, and adds up what it went through. */
static inline void assert_transferred(const end_t *end, tally_t *tally) {
    if (end->error || end->op.error)
        fail_msg("seed %u: %s; the reader: %s; the writer: %s; the close: %s", (unsigned)end->seed,
                 async_strerror(end->error), async_strerror(end->halves[0].error),
                 async_strerror(end->halves[1].error), async_strerror(end->op.error));
    for (int i = 0; i < 2; i++) assert_int_equal(end->halves[i].mover.moved, end->plan->total);
    tally->read_timeouts += end->halves[0].mover.timeouts;
    tally->write_timeouts += end->halves[1].mover.timeouts;
    tally->key_updates += end->halves[1].key_updates;
}

static inline void print_tally(const tally_t *tally) {
    print_message("%u reads and %u writes timed out, among %u key updates\n",
                  (unsigned)tally->read_timeouts, (unsigned)tally->write_timeouts,
                  (unsigned)tally->key_updates);
}

#endif
