/* SPDX-License-Identifier: MIT */
/* A local executor on a fake park, and jobs: tasks that follow a script and log what they do. */
#ifndef TESTS_TASKS_FIXTURE_H
#define TESTS_TASKS_FIXTURE_H

#include "test.h"

typedef struct job job_t;

/* In the log, a poll is the job's `name` and a drop is that letter in upper case. */
struct job {
    ASYNC_FUTURE(int);
    async_task_t task;
    async_waker_slot_t slot;
    char name;
    bool waits;     /* until job_finish() */
    bool slow_drop; /* likewise */
    int yields;     /* how often it wakes itself first */
    int result;
    void (*on_poll)(job_t *self, async_context_t *cx);
    void (*on_drop)(job_t *self, async_context_t *cx);
    int polls, drops;
};

/* Its clock jumps over each sleep. A sleep for ever that nothing ends is ASYNC_ESTALLED. */
typedef struct {
    async_park_t park;
    int64_t now_ns, timeout_ns;
    int parks, unparks, error;
    bool unparked;
    void (*driver)(void); /* runs in each park; no sleep follows */
} fake_park_t;

static struct {
    fake_park_t fake;
    async_local_t local;
    job_t a, b, c;
    char log[48];
    size_t logged;
    int unhandled, unhandled_error;
    const char *unhandled_name;
} world;

static async_local_t *const local = &world.local;
static async_executor_t *const executor = &world.local.executor;
static job_t *const a = &world.a, *const b = &world.b, *const c = &world.c;

static inline void log_event(char event) {
    if (world.logged + 1 < sizeof world.log) world.log[world.logged++] = event;
}

static inline const char *take_log(void) {
    world.log[world.logged] = '\0';
    world.logged = 0;
    return world.log;
}

#define assert_log(expected) assert_string_equal(take_log(), expected)

/* Runs one round, which must log exactly `expected`. */
#define assert_round(expected)                         \
    do {                                               \
        assert_int_equal(async_local_round(local), 0); \
        assert_log(expected);                          \
    } while (0)

static inline async_poll_t job_wait(job_t *self, async_context_t *cx) {
    while (async_waker_slot_register(&self->slot, cx->waker)) continue;
    return ASYNC_PENDING;
}

static inline async_poll_t job_poll(job_t *self, async_context_t *cx) {
    log_event(self->name);
    self->polls++;
    if (self->on_poll) self->on_poll(self, cx);
    if (self->yields > 0) {
        self->yields--;
        async_waker_wake_by_ref(cx->waker);
        return ASYNC_PENDING;
    }
    if (self->waits) return job_wait(self, cx);
    async_waker_slot_remove(&self->slot);
    self->out = (unsigned char)self->name;
    return async_future_finish(&self->future, self->result);
}

static inline async_poll_t job_drop(job_t *self, async_context_t *cx) {
    log_event((char)(self->name - 'a' + 'A'));
    self->drops++;
    if (self->on_drop) self->on_drop(self, cx);
    if (self->slow_drop) return job_wait(self, cx);
    async_waker_slot_remove(&self->slot);
    return ASYNC_READY;
}

ASYNC_LEAF(job_t, job_poll, job_drop);

static inline void job_init(job_t *job, char name) {
    *job = ASYNC_NEW(job_t, .name = name, .waits = true);
}

static inline void job_wake(job_t *job) { async_waker_slot_wake(&job->slot); }

/* Lets the job's next poll end with `result`, or its next drop end. */
static inline void job_finish(job_t *job, int result) {
    job->waits = job->slow_drop = false;
    job->result = result;
    job_wake(job);
}

#define SPAWN(job, ...)                                                       \
    assert_int_equal(async_spawn_with(executor, &(job)->task, &(job)->future, \
                                      &(async_spawn_options_t){__VA_ARGS__}), \
                     0)

static inline void spawn(job_t *job) {
    assert_int_equal(async_spawn(executor, &job->task, &job->future), 0);
}

/* `complete` logs "!" and `release` logs "~". */
static inline void log_complete(async_task_t *task, void *data) {
    assert_ptr_equal(data, &world);
    assert_true(async_future_is_done(task->future));
    assert_false(async_task_is_finished(task));
    log_event('!');
}

static inline void log_release(async_task_t *task, void *data) {
    assert_ptr_equal(data, &world);
    assert_true(async_task_is_finished(task));
    log_event('~');
}

static const async_task_hooks_t logging_hooks = {log_complete, log_release, &world};

static inline int64_t fake_now(async_park_t *park) {
    return ASYNC_CONTAINER_OF(park, fake_park_t, park)->now_ns;
}

static inline int fake_park(async_park_t *park, int64_t timeout_ns) {
    fake_park_t *self = ASYNC_CONTAINER_OF(park, fake_park_t, park);
    self->parks++;
    self->timeout_ns = timeout_ns;
    if (self->driver) self->driver();
    bool woken = self->unparked || self->driver;
    self->unparked = false;
    if (self->error || woken) return self->error;
    if (timeout_ns == ASYNC_FOREVER) return ASYNC_ESTALLED;
    self->now_ns += timeout_ns;
    return 0;
}

static inline void fake_unpark(async_park_t *park) {
    fake_park_t *self = ASYNC_CONTAINER_OF(park, fake_park_t, park);
    self->unparks++;
    self->unparked = true;
}

static const async_park_ops_t fake_ops = {fake_now, fake_park, fake_unpark};

static inline void record_unhandled(const char *name, int error) {
    world.unhandled++;
    world.unhandled_name = name;
    world.unhandled_error = error;
}

/* Begins a test, with three jobs that wait and are not spawned yet. */
static inline void begin(void) {
    __builtin_memset(&world, 0, sizeof world);
    world.fake.park.ops = &fake_ops;
    async_local_init(local, &world.fake.park);
    async_unhandled_set_hook(record_unhandled);
    job_init(a, 'a');
    job_init(b, 'b');
    job_init(c, 'c');
}

/* Ends a test: the executor closes, and leaves no task, waker or unexpected error behind. */
static inline void end(void) {
    world.fake.error = 0;
    assert_int_equal(async_local_close(local, ASYNC_FOREVER), 0);
    assert_int_equal(async_local_live_count(local), 0);
    assert_false(async_waker_slot_is_waiting(&a->slot));
    assert_false(async_waker_slot_is_waiting(&b->slot));
    assert_false(async_waker_slot_is_waiting(&c->slot));
    assert_int_equal(world.unhandled, 0);
}

/* A test between begin() and end(), whose `spy` must have every clone of its waker back. */
#define WORLD_TEST(name)                 \
    static void name##_body(spy_t *spy); \
    TEST(name) {                         \
        spy_t spy;                       \
        spy_init(&spy);                  \
        begin();                         \
        name##_body(&spy);               \
        end();                           \
        assert_int_equal(spy.clones, 0); \
    }                                    \
    static void name##_body(spy_t *spy __attribute__((unused)))

#endif
