/* SPDX-License-Identifier: MIT */
/* libcurl's transfers as futures. Everything here belongs to one thread.
 *
 *     ASYNC_TRY(web_open(&self->web, cx->executor));
 *     AWAIT_TRY(self->transfer, web_transfer(&self->web, easy));
 *     ASYNC_FINALLY { AWAIT(self->close, web_close(&self->web)); }
 */
#ifndef EXAMPLES_WEB_H
#define EXAMPLES_WEB_H

#include <curl/curl.h>
#include <libasync/net.h>

typedef struct {
    ASYNC_CORO_VOID;
    struct web *web;
    async_sleep_t sleep;
} web_timer_t;

/* A multi handle and the tasks that drive it. It stays put from web_open() until it is closed. */
typedef struct web {
    CURLM *multi_;
    async_executor_t *executor_;
    async_group_t tasks_;
    async_task_t timer_task_;
    web_timer_t timer_;
} web_t;

/* `executor` runs on this thread alone. Close `web` even after an error. */
int web_open(web_t *web, async_executor_t *executor);

typedef struct {
    ASYNC_CORO_VOID;
    web_t *web_;
} web_close_t;

/* Comes after the last transfer has ended. Harmless on a zeroed `web`. Dropped: still closes. */
web_close_t web_close(web_t *web);

/* A transfer that libcurl fails has the error ASYNC_EUSER(result). */
typedef struct {
    ASYNC_FUTURE_VOID;
    CURLcode result;
    web_t *web_;
    CURL *easy_;
    async_waker_t waker_;
    bool added_, done_;
} web_transfer_t;

/* Performs `easy`, which it borrows, with its CURLOPT_PRIVATE. Dropped: abandons the transfer. */
web_transfer_t web_transfer(web_t *web, CURL *easy);

#endif
