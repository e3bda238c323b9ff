/* SPDX-License-Identifier: MIT */
/* Reading an HTTP/1 request, with llhttp. */
#ifndef EXAMPLES_REQUEST_H
#define EXAMPLES_REQUEST_H

#include <libasync/core.h>
#include <llhttp.h>

enum { REQUEST_MAX_SIZE = 16384, REQUEST_PATH_SIZE = 2048 };

typedef struct {
    int refusal; /* the status that answers a request which cannot be served, or 0 */
    bool head_only, keep_alive;
    char path[REQUEST_PATH_SIZE]; /* decoded, and without its query */
} request_t;

/* A place in the reader's buffer. It is no pointer, because a fill may move the bytes. */
typedef struct {
    size_t start, size;
} span_t;

typedef struct {
    ASYNC_CORO_VOID;
    async_reader_t *reader;
    request_t *request;
    llhttp_t parser;
    size_t parsed;
    span_t target, field;
    unsigned hosts;
    int if_too_large; /* the refusal, which depends on the part that is being read */
    async_reader_fill_t fill;
} read_request_t;

/* Reads one request, and discards its body. All of it must fit the reader's buffer, which has
 * REQUEST_MAX_SIZE bytes. A bad request is a success, with a `refusal` and without `keep_alive`.
 *
 * Dropped: has consumed nothing. */
read_request_t read_request(async_reader_t *reader, request_t *request);

#endif
