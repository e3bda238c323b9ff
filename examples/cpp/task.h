/* SPDX-License-Identifier: MIT */
/* A C++20 coroutine that can `co_await` any libasync future, and is one itself.
 *
 *     task nap() { co_return co_await async_sleep(ASYNC_MS(10)); }
 *
 * `co_await` gives the future's `error`. To read its `out`, give the future a name first.
 *
 * Dropping a task drops the future that it awaits, waits for that, and only then runs the
 * destructors of its locals, to which that future may refer. Unlike ours, its frame is on the heap.
 */
#ifndef EXAMPLES_CPP_TASK_H
#define EXAMPLES_CPP_TASK_H

#include <coroutine>
#include <libasync/core.h>
#include <utility>

struct task {
    struct promise_type;
    using handle = std::coroutine_handle<promise_type>;

    /* What a task fails with if an exception leaves it: none may unwind through C. */
    static constexpr int threw = ASYNC_EUSER(0);

    struct promise_type {
        async_context_t *cx = nullptr; /* that of the poll in progress */
        task *owner = nullptr;
        int error = 0;

        struct awaiter {
            async_future_t *child;
            promise_type *promise;

            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it never sees `cx` set */
            bool await_ready() { return async_future_poll(child, promise->cx) == ASYNC_READY; }
            void await_suspend(handle) { promise->owner->child_ = child; }
            int await_resume() { return child->error; }
        };

        /* A temporary lives in the frame until the end of the statement that awaits it. */
        template <class Future> awaiter await_transform(Future &&child) {
            return {&child.future, this};
        }

        task get_return_object() { return task(handle::from_promise(*this)); }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_value(int code) { error = code; }
        void unhandled_exception() { error = threw; }
    };

    async_future_t future = {&ops, ASYNC_EINPROGRESS, 0};

    /* As any future, it may move until its first poll, and must then be Ready before it goes. */
    task(task &&other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
    ~task() {
        if (child_) ASYNC_PANIC("a task was destroyed while it waits: drop it first");
        destroy_frame();
    }

    /* The rest is its own, but public: that keeps the layout standard, with `future` first. */
    explicit task(handle frame) : frame_(frame) {}

    void destroy_frame() {
        if (frame_) std::exchange(frame_, nullptr).destroy();
    }

    static async_poll_t poll(async_future_t *header, async_context_t *cx) {
        task *self = reinterpret_cast<task *>(header);
        if (self->child_ && async_future_poll(self->child_, cx) == ASYNC_PENDING)
            return ASYNC_PENDING;
        self->child_ = nullptr;
        promise_type &promise = self->frame_.promise();
        promise.cx = cx;
        promise.owner = self;
        self->frame_.resume();
        if (!self->frame_.done()) return ASYNC_PENDING;
        int error = promise.error;
        self->destroy_frame();
        return async_future_finish(header, error);
    }

    static async_poll_t drop(async_future_t *header, async_context_t *cx) {
        task *self = reinterpret_cast<task *>(header);
        if (self->child_ && async_future_drop(self->child_, cx) == ASYNC_PENDING)
            return ASYNC_PENDING;
        self->child_ = nullptr;
        self->destroy_frame();
        return ASYNC_READY;
    }

    static constexpr async_future_ops_t ops = [] {
        async_future_ops_t made{};
        made.poll = poll;
        made.drop = drop;
        made.name = "task";
        return made;
    }();

    handle frame_;
    async_future_t *child_ = nullptr;
};

#endif
