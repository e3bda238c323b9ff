/* SPDX-License-Identifier: MIT */
#include "response.h"
#include "beneath.h"
#include <errno.h>
#include <inttypes.h>
#include <libasync/blocking.h>
#include <libasync/errno.h>
#include <libasync/reactor.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#define PLAIN_TEXT "text/plain; charset=utf-8"

static const char *content_type(const char *path) {
    static const struct {
        const char *extension, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".htm", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".txt", PLAIN_TEXT},
        {".json", "application/json"},
        {".xml", "application/xml"},
        {".pdf", "application/pdf"},
        {".wasm", "application/wasm"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".jpg", "image/jpeg"},
        {".jpeg", "image/jpeg"},
        {".gif", "image/gif"},
        {".webp", "image/webp"},
        {".ico", "image/vnd.microsoft.icon"},
        {".mp4", "video/mp4"},
        {".woff2", "font/woff2"},
    };
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof types / sizeof *types; i++)
        if (strcasecmp(extension, types[i].extension) == 0) return types[i].type;
    return "application/octet-stream";
}

static const char *reason(int status) {
    switch (status) {
    case 200: return "OK";
    case 400: return "Bad Request";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 408: return "Request Timeout";
    case 413: return "Content Too Large";
    case 414: return "URI Too Long";
    case 431: return "Request Header Fields Too Large";
    case 503: return "Service Unavailable";
    case 505: return "HTTP Version Not Supported";
    default: return "Internal Server Error";
    }
}

static int status_of(int error) {
    switch (async_error_to_errno(error)) {
    case 0: return 200;
    case EACCES:
    case EPERM:
    case ELOOP: return 403;
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
    case ENAMETOOLONG: return 404;
    case EMFILE:
    case ENFILE:
    case ENOMEM: return 503;
    default: return 500;
    }
}

/* On the blocking pool. It adopts the descriptor here, so that a drop cannot lose it. */
static int open_requested(void *data, const async_blocking_job_t *job) {
    (void)job;
    respond_t *self = data;
    const char *path = self->request->path;
    int fd = open_beneath(self->root, path, &self->size);
    if (fd == ASYNC_EISDIR) {
        (void)snprintf(self->buffer, RESPONSE_BUFFER_SIZE, "%s/index.html", path);
        path = self->buffer;
        fd = open_beneath(self->root, path, &self->size);
    }
    if (fd < 0) return fd;
    self->type = content_type(path);
    int error = async_file_adopt(&self->file, fd);
    if (error) (void)close(fd);
    return error;
}

/* Puts the head in the buffer, and a failure's body too. None of this text is the client's. */
static size_t format_head(const respond_t *self) {
    char date[40], body[48] = "";
    bool found = self->status == 200;
    struct tm now = {0};
    (void)gmtime_r(&(time_t){time(NULL)}, &now);
    (void)strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", &now);
    if (!found) (void)snprintf(body, sizeof body, "%s\n", reason(self->status));
    return (size_t)snprintf(
        self->buffer, RESPONSE_BUFFER_SIZE,
        "HTTP/1.1 %d %s\r\n"
        "Date: %s\r\n"
        "Content-Type: %s\r\n"
        "Content-Length: %" PRIu64 "\r\n"
        "Connection: %s\r\n"
        "%s\r\n%s",
        self->status, reason(self->status), date, found ? self->type : PLAIN_TEXT,
        found ? self->size : strlen(body), self->request->keep_alive ? "keep-alive" : "close",
        self->status == 405 ? "Allow: GET, HEAD\r\n" : "", self->request->head_only ? "" : body);
}

ASYNC_FN(respond_t) {
    ASYNC_BEGIN;
    self->status = self->request->refusal;
    if (!self->status) {
        AWAIT(self->op, async_blocking(async_context_blocking_pool(cx), open_requested, self));
        self->status = status_of(self->op.error);
    }
    /* The listener has `no_delay`, so the body does not wait for the head to be acknowledged. */
    AWAIT_TRY(self->op, async_write_all(self->stream, self->buffer, format_head(self)));
    if (self->status == 200 && !self->request->head_only)
        AWAIT_TRY(self->send, async_send_file(self->stream, &self->file, 0, self->size,
                                              self->buffer, RESPONSE_BUFFER_SIZE));
    AWAIT_TRY(self->op, async_flush(self->stream));
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->file); }
    ASYNC_END;
}

respond_t respond(async_stream_t *stream, const request_t *request, int root, char *buffer) {
    return ASYNC_NEW(respond_t, .stream = stream, .request = request, .root = root,
                     .buffer = buffer);
}
