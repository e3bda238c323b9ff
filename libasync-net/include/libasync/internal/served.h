/* SPDX-License-Identifier: MIT */
/* What a server keeps in each of its slots, and what it knows of their type. A part of serve.h. */
#ifndef LIBASYNC_INTERNAL_SERVED_H
#define LIBASYNC_INTERNAL_SERVED_H

#include <libasync/idle_limit.h>
#include <libasync/sleep.h>
#include <libasync/stream.h>
#include <libasync/task.h>

ASYNC__BEGIN_DECLS

typedef struct async__slots_t {
    void *first;
    size_t room; /* the most bytes that there can be at `first` */
    size_t size, count, served_at;
    const async_future_ops_t *ops;
} async__slots_t;

/* Runs a handler. A drop that has to wait also closes the connection. */
typedef struct async__handling_t {
    ASYNC_FUTURE_VOID;
    async_future_t *handler;
} async__handling_t;

/* The future of a client's task: its handler, and then the end of its connection. */
typedef struct async__served_t {
    ASYNC_FUTURE_VOID;
    async_future_t *current; /* what it is waiting for */
    struct async_serve_t *server;
    async__handling_t handling;
    uint32_t discarded;
    bool aborted; /* so nothing more is owed to the client */
    bool closing;
    async_idle_limit_t idle;
    async_task_t task;
    ASYNC__EXTENSION union {
        async_shutdown_t shutdown;
        ASYNC__EXTENSION struct {
            async_read_t discard;
            async_sleep_t linger;
        };
        async_close_t close;
    };
    ASYNC__SPARE(2)
} async__served_t;

ASYNC__END_DECLS

#endif
