/* SPDX-License-Identifier: MIT */
/* The operating system under the model: threads, their locals, futexes and a clock. */
#include "bridge.h"

extern "C" char __start_model_locals[], __stop_model_locals[];

bool threads_started;

namespace {

struct Thread {
    char locals[32];
    uintptr_t asleep_on;
    bool progressed, woke_early;
    int64_t now_ns;
} threads[MAX_THREADS];

Thread *resident; /* whose locals are in the section */

Thread &self() { return threads[rl::ctx().current_thread()]; }

/* Follows anything that may have switched fibres. */
void resume() {
    size_t size = size_t(__stop_model_locals - __start_model_locals);
    if (resident == &self()) return;
    RL_VERIFY(size <= sizeof self().locals);
    if (resident) memcpy(resident->locals, __start_model_locals, size);
    resident = &self();
    memcpy(__start_model_locals, resident->locals, size);
}

struct Start {
    void (*run)(void *data);
    void *data;
} starts[MAX_THREADS];
size_t start_count;

void *thread_main(void *argument) {
    const Start *start = static_cast<Start *>(argument);
    resume();
    start->run(start->data);
    return nullptr;
}

} // namespace

void reset_threads() {
    for (Thread &thread : threads) thread = Thread();
    resident = nullptr;
    start_count = 0;
    threads_started = false;
    resume();
}

bool is_thread_local(const void *memory) {
    return memory >= __start_model_locals && memory < __stop_model_locals;
}

void let_others_run() {
    if (threads_started) rl::ctx().sched();
    resume();
    self().progressed = true;
}

/* Several pauses in a row are one. */
void model_yield() {
    if (!self().progressed) return;
    self().progressed = false;
    rl::ctx().yield(1, RL_INFO);
    resume();
}

extern "C" {

void async__backoff(unsigned) { model_yield(); }

/* Each reading is a millisecond later, so a spin that watches the clock ends at once. */
int64_t async_host_now() { return self().now_ns += 1000000; }

/* The model never forks. */
extern "C" {
uintptr_t async__generation = 1;
void async__thread_on_fork(void (*)(void)) {}
}

int async__thread_start(async__thread_t *thread, void (*run)(void *data), void *data) {
    RL_VERIFY(start_count + 1 < MAX_THREADS);
    starts[start_count] = {run, data};
    threads_started = true;
    thread->handle = uintptr_t(rl::ctx().create_thread(thread_main, &starts[start_count++]));
    resume();
    return 0;
}

void async__thread_join(async__thread_t *thread) {
    reinterpret_cast<rl::win_waitable_object *>(thread->handle)->wait(false, false, RL_INFO);
    resume();
}

/* It orders no memory and never times out, so a lost wake is a deadlock. It may return early once.
 */
int async__address_wait(uint32_t *word, uint32_t expected, int64_t) {
    let_others_run();
    if (*word != expected) return 0;
    if (!self().woke_early && rl::ctx().rand(2, rl::sched_type_user)) {
        self().woke_early = true;
        return 0;
    }
    self().asleep_on = uintptr_t(word);
    rl::ctx().park_current_thread(false, false, false, RL_INFO);
    resume();
    return 0;
}

void async__address_wake(uintptr_t address) {
    let_others_run();
    for (int id = 0; id < MAX_THREADS; id++) {
        if (threads[id].asleep_on != address) continue;
        threads[id].asleep_on = 0;
        rl::ctx().unpark_thread(id, false, RL_INFO);
    }
}
}
