/* SPDX-License-Identifier: MIT */
/* libcurl's multi-socket API says which sockets to wait for, and for how long. Each such socket
 * gets a task, and so does the timer. */
#include "web.h"
#include <stdlib.h>

/* Lets libcurl work, and wakes the transfers that it has finished. */
static void act(web_t *web, curl_socket_t fd, int events) {
    int count;
    curl_multi_socket_action(web->multi_, fd, events, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(web->multi_, &count));) {
        char *private = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &private);
        web_transfer_t *transfer = (void *)private;
        transfer->result = message->data.result;
        transfer->done_ = true;
        async_waker_wake_by_ref(transfer->waker_);
    }
}

/* Waits on one socket until libcurl wants something else of it. */
typedef struct {
    ASYNC_CORO_VOID;
    async_task_t task;
    web_t *web;
    curl_socket_t fd;
    int wanted;
    async_watch_t watch;
    async_watch_wait_t readable, writable;
    async_select_t either;
    async_any_t op;
} watcher_t;

ASYNC_FN(watcher_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(async_watch_init(&self->watch, self->fd));
    while (self->wanted != CURL_POLL_REMOVE) {
        self->readable = async_watch_readable(&self->watch);
        self->writable = async_watch_writable(&self->watch);
        if (self->wanted == CURL_POLL_IN)
            AWAIT_TRY(self->readable);
        else if (self->wanted == CURL_POLL_OUT)
            AWAIT_TRY(self->writable);
        else
            AWAIT_TRY_RACE(self->either, (self->readable), (self->writable));
        act(self->web, self->fd, 0); /* libcurl sees for itself which it was */
    }
    ASYNC_FINALLY {
        if (self->wanted != CURL_POLL_REMOVE && self->web->multi_) { /* the watch failed */
            curl_multi_assign(self->web->multi_, self->fd, NULL);
            act(self->web, self->fd, CURL_CSELECT_ERR);
        }
        AWAIT_CLOSE(self->op, &self->watch);
    }
    ASYNC_END;
}

static void free_watcher(async_task_t *task, void *data) {
    (void)data;
    free(task->future);
}

static int on_socket(CURL *easy, curl_socket_t fd, int wanted, void *data, void *assigned) {
    static const async_task_hooks_t hooks = {.release = free_watcher};
    web_t *web = data;
    watcher_t *old = assigned;
    (void)easy;
    if (old) {
        old->wanted = CURL_POLL_REMOVE;
        async_task_abort(&old->task);
        curl_multi_assign(web->multi_, fd, NULL);
    }
    if (wanted == CURL_POLL_REMOVE || wanted == CURL_POLL_NONE) return 0;

    watcher_t *watcher = malloc(sizeof *watcher);
    if (!watcher) return -1;
    *watcher = ASYNC_NEW(watcher_t, .web = web, .fd = fd, .wanted = wanted);
    if (async_spawn_with(web->executor_, &watcher->task, &watcher->future,
                         &(async_spawn_options_t){.group = &web->tasks_, .hooks = &hooks})) {
        free(watcher);
        return -1;
    }
    curl_multi_assign(web->multi_, fd, watcher);
    return 0;
}

ASYNC_FN(web_timer_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_TRY(self->sleep);
        self->sleep = async_sleep(ASYNC_FOREVER); /* unless on_timer() says otherwise */
        act(self->web, CURL_SOCKET_TIMEOUT, 0);
    }
    ASYNC_END;
}

static int on_timer(CURLM *multi, long delay_ms, void *data) {
    web_t *web = data;
    (void)multi;
    async_sleep_reset(&web->timer_.sleep, delay_ms < 0 ? ASYNC_FOREVER : ASYNC_MS(delay_ms));
    return 0;
}

int web_open(web_t *web, async_executor_t *executor) {
    *web = (web_t){.multi_ = curl_multi_init(), .executor_ = executor, .tasks_ = async_group(0)};
    if (!web->multi_) return ASYNC_ENOMEM;
    web->timer_ = ASYNC_NEW(web_timer_t, .web = web, .sleep = async_sleep(ASYNC_FOREVER));
    curl_multi_setopt(web->multi_, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(web->multi_, CURLMOPT_SOCKETDATA, web);
    curl_multi_setopt(web->multi_, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(web->multi_, CURLMOPT_TIMERDATA, web);
    return async_group_spawn(&web->tasks_, executor, &web->timer_task_, &web->timer_.future);
}

ASYNC_FN(web_close_t) {
    ASYNC_BEGIN;
    ASYNC_FINALLY {
        curl_multi_cleanup(self->web_->multi_);
        self->web_->multi_ = NULL;
        AWAIT_DROP(self->web_->tasks_);
    }
    ASYNC_END;
}

web_close_t web_close(web_t *web) { return ASYNC_NEW(web_close_t, .web_ = web); }

static async_poll_t transfer_drop(web_transfer_t *self, async_context_t *cx) {
    (void)cx;
    if (self->added_) curl_multi_remove_handle(self->web_->multi_, self->easy_);
    async_waker_drop(self->waker_);
    if (!self->done_) return ASYNC_READY;
    return async_future_finish(&self->future, self->result ? ASYNC_EUSER((int)self->result) : 0);
}

static async_poll_t transfer_poll(web_transfer_t *self, async_context_t *cx) {
    if (self->done_) return transfer_drop(self, cx);
    if (!self->added_) {
        curl_easy_setopt(self->easy_, CURLOPT_PRIVATE, (void *)self);
        CURLMcode code = curl_multi_add_handle(self->web_->multi_, self->easy_);
        if (code)
            return async_future_finish(&self->future,
                                       code == CURLM_OUT_OF_MEMORY ? ASYNC_ENOMEM : ASYNC_EINVAL);
        self->added_ = true;
    }
    async_waker_drop(self->waker_);
    self->waker_ = async_waker_clone(cx->waker);
    return ASYNC_PENDING;
}

ASYNC_LEAF(web_transfer_t, transfer_poll, transfer_drop);

web_transfer_t web_transfer(web_t *web, CURL *easy) {
    return ASYNC_NEW(web_transfer_t, .web_ = web, .easy_ = easy);
}
