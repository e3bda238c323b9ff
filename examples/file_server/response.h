/* SPDX-License-Identifier: MIT */
/* Answering a request with a file, or with the reason why not. */
#ifndef EXAMPLES_RESPONSE_H
#define EXAMPLES_RESPONSE_H

#include "request.h"
#include <libasync/send_file.h>

enum { RESPONSE_BUFFER_SIZE = 65536 };

typedef struct {
    ASYNC_CORO_VOID;
    async_stream_t *stream;
    const request_t *request;
    int root;
    char *buffer;
    int status;
    const char *type;
    uint64_t size;
    async_file_t file;
    async_send_file_t send;
    async_any_t op;
} respond_t;

/* Answers `request` from the directory `root`. It borrows `buffer`, of RESPONSE_BUFFER_SIZE bytes.
 * After an error or a drop the response may be cut short, so the connection must end. */
respond_t respond(async_stream_t *stream, const request_t *request, int root, char *buffer);

#endif
