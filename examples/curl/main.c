/* SPDX-License-Identifier: MIT */
/* curl-fetch [--backend NAME] [--limit MS] URL...
 *
 * Fetches the URLs at once with libcurl, and prints a line for each as it ends. One that outlasts
 * the limit is cancelled. Exits with 1 unless all were fetched.
 */
#include "web.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    ASYNC_CORO_VOID;
    web_t *web;
    const char *url;
    int64_t limit_ns;
    CURL *easy;
    size_t size;
    web_transfer_t transfer;
    async_timeout_t timer;
} fetch_t;

static size_t count_bytes(char *bytes, size_t size, size_t count, void *data) {
    (void)bytes;
    ((fetch_t *)data)->size += size * count;
    return size * count;
}

ASYNC_FN(fetch_t) {
    ASYNC_BEGIN;
    self->easy = curl_easy_init();
    if (!self->easy || curl_easy_setopt(self->easy, CURLOPT_URL, self->url))
        ASYNC_FAIL(ASYNC_ENOMEM);
    curl_easy_setopt(self->easy, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(self->easy, CURLOPT_WRITEFUNCTION, count_bytes);
    curl_easy_setopt(self->easy, CURLOPT_WRITEDATA, (void *)self);
    AWAIT_TRY_WITHIN(self->timer, self->limit_ns, self->transfer,
                     web_transfer(self->web, self->easy));
    ASYNC_FINALLY {
        CURLcode result = self->transfer.result;
        if (!self->error)
            printf("%s: %zu bytes\n", self->url, self->size);
        else
            printf("%s: %s\n", self->url,
                   result ? curl_easy_strerror(result) : async_strerror(self->error));
        (void)fflush(stdout);
        curl_easy_cleanup(self->easy);
    }
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO_VOID;
    char **urls;
    size_t count;
    int64_t limit_ns;
    web_t web;
    fetch_t *fetches;
    async_join_t join;
    web_close_t close;
} fetch_all_t;

ASYNC_FN(fetch_all_t) {
    ASYNC_BEGIN;
    ASYNC_TRY(web_open(&self->web, cx->executor));
    self->fetches = calloc(self->count, sizeof *self->fetches);
    if (!self->fetches) ASYNC_FAIL(ASYNC_ENOMEM);
    for (size_t i = 0; i < self->count; i++)
        self->fetches[i] =
            ASYNC_NEW(fetch_t, .web = &self->web, .url = self->urls[i], .limit_ns = self->limit_ns);
    AWAIT(self->join, async_join(async_futures_array(self->fetches, self->count), ASYNC_JOIN_ALL));
    ASYNC_FINALLY {
        free(self->fetches);
        AWAIT(self->close, web_close(&self->web));
    }
    ASYNC_END;
}

static int usage(void) {
    (void)fputs("usage: curl-fetch [--backend NAME] [--limit MS] URL...\n", stderr);
    return 2;
}

int main(int argc, char **argv) {
    async_runtime_options_t options = {0};
    long limit_ms = 30000;
    for (argc--, argv++; argc > 0 && argv[0][0] == '-'; argc -= 2, argv += 2) {
        char *end = NULL;
        if (argc < 2) return usage();
        if (strcmp(argv[0], "--backend") == 0)
            options.reactor.backend = argv[1];
        else if (strcmp(argv[0], "--limit") == 0)
            limit_ms = strtol(argv[1], &end, 10);
        else
            return usage();
        if ((end && *end) || limit_ms <= 0 || limit_ms > INT32_MAX) return usage();
    }
    if (argc <= 0) return usage();

    fetch_all_t all =
        ASYNC_NEW(fetch_all_t, .urls = argv, .count = (size_t)argc, .limit_ns = ASYNC_MS(limit_ms));
    int error = curl_global_init(CURL_GLOBAL_DEFAULT) ? ASYNC_ENOMEM
                                                      : async_runtime_main(&all.future, &options);
    curl_global_cleanup();
    if (error) (void)fprintf(stderr, "curl-fetch: %s\n", async_strerror(error));
    return error || all.join.error;
}
