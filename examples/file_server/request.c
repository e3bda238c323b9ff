/* SPDX-License-Identifier: MIT */
#include "request.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* ---- The target ---- */

/* Where the path starts: at once, or after the `http://host` that a proxy may put first. */
static const char *find_path(const char *target, const char *end) {
    static const char *const schemes[] = {"http://", "https://"};
    for (size_t i = 0; i < sizeof schemes / sizeof *schemes; i++) {
        size_t length = strlen(schemes[i]);
        if ((size_t)(end - target) < length || strncasecmp(target, schemes[i], length) != 0)
            continue;
        for (target += length; target < end && !strchr("/?#", *target);) target++;
        return target;
    }
    return target < end && *target == '/' ? target : NULL;
}

/* Fills in the path. Returns 0 or a refusal. */
static int decode(request_t *request, const char *target, const char *end) {
    const char *in = find_path(target, end);
    size_t size = 0;
    if (!in) return 400;
    for (; in < end && *in != '?' && *in != '#'; in++) {
        char c = *in;
        if (c == '%') {
            if (end - in < 3 || !isxdigit((unsigned char)in[1]) || !isxdigit((unsigned char)in[2]))
                return 400;
            c = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 2;
        }
        if (c == '\0') return 400;
        if (size == sizeof request->path - 1) return 414;
        request->path[size++] = c;
    }
    request->path[size] = '\0';
    return 0;
}

/* ---- llhttp's callbacks, which may get a piece of text in several parts ---- */

static const char *buffered(const read_request_t *self) {
    return async_reader_buffered(self->reader).data;
}

static int extend(const read_request_t *self, span_t *span, const char *part, size_t size) {
    if (span->size == 0) span->start = (size_t)(part - buffered(self));
    span->size += size;
    return 0;
}

static int on_url(llhttp_t *parser, const char *part, size_t size) {
    read_request_t *self = parser->data;
    self->request->head_only = parser->method == HTTP_HEAD;
    return extend(self, &self->target, part, size);
}

static int on_header_field(llhttp_t *parser, const char *part, size_t size) {
    read_request_t *self = parser->data;
    return extend(self, &self->field, part, size);
}

static int on_header_field_complete(llhttp_t *parser) {
    read_request_t *self = parser->data;
    if (self->field.size == 4 && strncasecmp(buffered(self) + self->field.start, "host", 4) == 0)
        self->hosts++;
    self->field.size = 0;
    return 0;
}

static int judge_head(const read_request_t *self) {
    const llhttp_t *parser = &self->parser;
    const char *target = buffered(self) + self->target.start;
    if (parser->http_major != 1) return 505;
    if (self->hosts > 1 || (self->hosts == 0 && parser->http_minor > 0)) return 400;
    if (parser->method != HTTP_GET && parser->method != HTTP_HEAD) return 405;
    if (parser->content_length > REQUEST_MAX_SIZE) return 413;
    return decode(self->request, target, target + self->target.size);
}

static int on_url_complete(llhttp_t *parser) {
    read_request_t *self = parser->data;
    self->if_too_large = 431;
    return 0;
}

static int on_headers_complete(llhttp_t *parser) {
    read_request_t *self = parser->data;
    self->if_too_large = 413;
    self->request->refusal = judge_head(self);
    return self->request->refusal ? -1 : 0;
}

/* The pause leaves a pipelined request in the reader. */
static int on_message_complete(llhttp_t *parser) {
    read_request_t *self = parser->data;
    self->request->keep_alive = llhttp_should_keep_alive(parser);
    return HPE_PAUSED;
}

static const llhttp_settings_t callbacks = {
    .on_url = on_url,
    .on_url_complete = on_url_complete,
    .on_header_field = on_header_field,
    .on_header_field_complete = on_header_field_complete,
    .on_headers_complete = on_headers_complete,
    .on_message_complete = on_message_complete,
};

/* ---- Reading ---- */

/* Gives llhttp the bytes that it has not seen. Returns whether it needs more. */
static bool parse(read_request_t *self) {
    size_t size = async_reader_buffered(self->reader).size;
    if (size == self->parsed) return true;
    llhttp_errno_t outcome =
        llhttp_execute(&self->parser, buffered(self) + self->parsed, size - self->parsed);
    self->parsed = size;
    if (outcome == HPE_PAUSED)
        async_reader_consume(self->reader,
                             (size_t)(llhttp_get_error_pos(&self->parser) - buffered(self)));
    else if (outcome != HPE_OK && !self->request->refusal)
        self->request->refusal = 400;
    return outcome == HPE_OK;
}

ASYNC_FN(read_request_t) {
    ASYNC_BEGIN;
    llhttp_init(&self->parser, HTTP_REQUEST, &callbacks);
    self->parser.data = self;
    *self->request = (request_t){0};
    while (parse(self)) {
        AWAIT(self->fill, async_reader_fill(self->reader));
        if (self->fill.error == ASYNC_EMSGSIZE) {
            self->request->refusal = self->if_too_large;
            break;
        }
        ASYNC_TRY(self->fill.error);
    }
    ASYNC_END;
}

read_request_t read_request(async_reader_t *reader, request_t *request) {
    return ASYNC_NEW(read_request_t, .reader = reader, .request = request, .if_too_large = 414);
}
