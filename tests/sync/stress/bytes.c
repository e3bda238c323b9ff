/* SPDX-License-Identifier: MIT */
/* Byte rings and wait-until, across threads. Bytes go from a put, through a ring, a relay and a
 * second ring, to a take, and arrive in order. Meanwhile a closer frees a third
 * ring the moment that its close is Ready, while a read on another thread is failing. */
#include "harness.h"

enum { BYTES = 300 };

typedef struct {
    async_byte_ring_t input, output, *doomed;
    uint8_t input_storage[7], output_storage[5];
    async_notify_t progress;
    atomic_int taken, starts, reading;
    uint32_t refused;
} line_t;

static void start_output(async_byte_ring_t *ring) {
    line_t *line = ASYNC_CONTAINER_OF(ring, line_t, output);
    atomic_fetch_add(&line->starts, 1);
    async_notify_all(&line->progress);
}

typedef struct {
    ASYNC_CORO_VOID;
    line_t *line;
    uint64_t seed;
    int count, seen;
    uint8_t buffer[6];
    async_read_t read;
    async_any_t op;
    async_timeout_t timer;
    async_task_t task;
} part_t;

typedef part_t putter_t, relay_t, taker_t, watcher_t, victim_t, closer_t;

ASYNC_FN(putter_t) {
    ASYNC_BEGIN;
    while (self->count < BYTES) {
        jitter(&self->seed);
        if (async_byte_ring_put(&self->line->input, (uint8_t)self->count) == 0) {
            self->count++;
        } else {
            self->line->refused++;
            AWAIT_TRY(self->op, async_flush(&self->line->input.stream));
        }
    }
    AWAIT_TRY(self->op, async_shutdown(&self->line->input.stream));
    ASYNC_END;
}

ASYNC_FN(relay_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_WITHIN(self->timer, patience_ns(&self->seed), self->read,
                     async_read(&self->line->input.stream, self->buffer, sizeof self->buffer));
        if (self->timer.error == ASYNC_ETIMEDOUT) continue;
        ASYNC_TRY(self->timer.error);
        if (self->read.out == 0) break;
        AWAIT_TRY(self->op,
                  async_write_all(&self->line->output.stream, self->buffer, self->read.out));
    }
    AWAIT_TRY(self->op, async_close(&self->line->output));
    CHECK(atomic_load(&self->line->taken) >= BYTES - 1);
    ASYNC_END;
}

/* As a transmit handler, it rests when the ring is empty until it is started again. */
ASYNC_FN(taker_t) {
    ASYNC_BEGIN;
    while (self->count < BYTES) {
        AWAIT_UNTIL(self->op, &self->line->progress, atomic_load(&self->line->starts) > self->seen);
        self->seen = atomic_load(&self->line->starts);
        while (async_byte_ring_take(&self->line->output, self->buffer) == 0) {
            CHECK(self->buffer[0] == (uint8_t)self->count);
            atomic_store(&self->line->taken, ++self->count);
            async_notify_all(&self->line->progress);
        }
    }
    ASYNC_END;
}

ASYNC_FN(watcher_t) {
    ASYNC_BEGIN;
    while (self->count < BYTES) {
        AWAIT_UNTIL_WITHIN(self->timer, patience_ns(&self->seed), self->op, &self->line->progress,
                           atomic_load(&self->line->taken) > self->count);
        if (!self->timer.error) self->count++;
    }
    ASYNC_END;
}

ASYNC_FN(victim_t) {
    ASYNC_BEGIN;
    self->read = async_read(&self->line->doomed->stream, self->buffer, 1);
    CHECK(async_future_poll(&self->read.future, cx) == ASYNC_PENDING);
    atomic_store(&self->line->reading, 1);
    async_notify_all(&self->line->progress);
    AWAIT(self->read);
    CHECK(self->read.error == ASYNC_ECLOSED);
    ASYNC_END;
}

ASYNC_FN(closer_t) {
    ASYNC_BEGIN;
    AWAIT_UNTIL(self->op, &self->line->progress, atomic_load(&self->line->reading));
    AWAIT_TRY(self->op, async_close(self->line->doomed));
    free(self->line->doomed);
    ASYNC_END;
}

static void part_done(async_task_t *task, void *round) {
    part_t *part = ASYNC_CONTAINER_OF(task, part_t, task);
    CHECK(part->error == 0);
    latch_raise(&((round_t *)round)->done);
}

static void play(round_t *round) {
    line_t line = {.doomed = allocate(sizeof *line.doomed)};
    uint8_t doomed_storage[1];
    CHECK(!async_byte_ring_init(&line.input, line.input_storage, sizeof line.input_storage, NULL));
    CHECK(!async_byte_ring_init(&line.output, line.output_storage, sizeof line.output_storage,
                                start_output));
    CHECK(!async_byte_ring_init(line.doomed, doomed_storage, 1, NULL));
    part_t parts[] = {ASYNC_NEW(putter_t),  ASYNC_NEW(relay_t),   ASYNC_NEW(taker_t),
                      ASYNC_NEW(watcher_t), ASYNC_NEW(watcher_t), ASYNC_NEW(victim_t),
                      ASYNC_NEW(closer_t)};
    async_task_hooks_t hooks = {.release = part_done, .data = round};
    async_spawn_options_t options = {.hooks = &hooks, .detached = true};
    for (part_t *part = parts; part < parts + COUNT_OF(parts); part++, round->actors++) {
        part->line = &line;
        part->seed = split(&round->seed);
        CHECK(!async_spawn_with(somewhere(round, &round->seed), &part->task, &part->future,
                                &options));
    }
    round_finish(round);
    CHECK(async_byte_ring_overruns(&line.input) == line.refused);
}

TEST(bytes_arrive_in_order_and_no_wake_is_lost) { stress(play, 20); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_arrive_in_order_and_no_wake_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
