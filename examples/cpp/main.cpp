/* SPDX-License-Identifier: MIT */
/* Awaits libasync's futures with C++20's `co_await`, and checks what happens. */
#include "task.h"
#include <cstdio>
#include <libasync/host.h>
#include <stdexcept>
#include <string>

static std::string events;

/* Notes when it is destroyed. */
struct local {
    const char *name;
    ~local() { events += name; }
};

static task count_to(int last) {
    for (int i = 1; i <= last; i++) {
        if (int error = co_await async_sleep(ASYNC_MS(1))) co_return error;
        events += std::to_string(i);
    }
    co_return 0;
}

static task count_twice() {
    if (int error = co_await count_to(2)) co_return error;
    co_return co_await count_to(3);
}

/* A future in C's style, which waits for ever and notes when it is dropped. */
static async_poll_fn_t silence() {
    return async_poll_fn([](void *, async_context_t *) -> int { return ASYNC_EINPROGRESS; },
                         [](void *) { events += "child dropped, "; }, nullptr);
}

static task stuck() {
    local inner{"inner destroyed, "};
    co_await silence();
    events += "resumed, ";
    co_return 0;
}

static task waits_for_stuck() {
    local outer{"outer destroyed"};
    co_return co_await stuck();
}

/* A shield's drop waits for its child, so this task's destructors wait too. */
static task finishes_its_step() {
    local guard{" destroyed"};
    task step = count_to(3);
    co_await async_shield(&step.future);
    co_return co_await async_pending();
}

static task within(int64_t limit_ns, task work) {
    co_return co_await async_timeout(limit_ns, &work.future);
}

static task throws() {
    local guard{"destroyed"};
    co_await async_yield();
    throw std::runtime_error("lost");
}

static bool check(const char *what, task work, int expected_error, const char *expected_events) {
    events.clear();
    int error = async_block_on(&work.future);
    bool right = error == expected_error && events == expected_events;
    std::printf("%s: %s (%s)%s\n", what, events.c_str(), async_strerror(error),
                right ? "" : ": WRONG");
    return right;
}

int main() {
    bool right = check("awaits", count_twice(), 0, "12123");
    right &= check("timeout", within(ASYNC_MS(5), waits_for_stuck()), ASYNC_ETIMEDOUT,
                   "child dropped, inner destroyed, outer destroyed");
    right &= check("slow drop", within(0, finishes_its_step()), ASYNC_ETIMEDOUT, "123 destroyed");
    right &= check("exception", throws(), task::threw, "destroyed");
    return right ? 0 : 1;
}
