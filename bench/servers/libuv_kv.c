/* SPDX-License-Identifier: MIT */
/* The key-value server on libuv, over the example's own store. It runs all the requests that a read
 * brings, and sends their replies in one write, which it tries at once. It has no log, and it hangs
 * up at BLPOP and SUBSCRIBE: the load uses none of them, and leaving them out can only help it. */
#include "../../examples/kv/store.h"
#include "libuv.h"
#include <stdlib.h>
#include <string.h>

enum { MAX_BATCH = 64 << 10 };

typedef struct {
    uv_tcp_t tcp;
    uv_write_t write;
    store_client_t state;
    bool leaving;
    size_t length; /* of the input */
    char input[STORE_MAX_REQUEST];
} client_t;

static store_t store;

static void process(client_t *client);

static void on_closed(uv_handle_t *tcp) {
    client_t *client = (client_t *)tcp;
    store_leave(&store, &client->state);
    free(client);
}

static void hang_up(client_t *client) {
    uv_handle_t *tcp = (uv_handle_t *)&client->tcp;
    if (!uv_is_closing(tcp)) uv_close(tcp, on_closed);
}

static void lend(uv_handle_t *tcp, size_t wanted, uv_buf_t *buffer) {
    client_t *client = (client_t *)tcp;
    (void)wanted;
    *buffer = (uv_buf_t){.base = client->input + client->length,
                         .len = sizeof client->input - client->length};
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    client_t *client = (client_t *)stream;
    (void)buffer;
    if (size < 0) hang_up(client);
    if (size <= 0) return;
    client->length += (size_t)size;
    process(client);
}

static void on_written(uv_write_t *write, int error) {
    client_t *client = (client_t *)write->handle;
    store_discard(&client->state.reply, client->state.reply.size);
    if (error || uv_read_start(write->handle, lend, on_read) != 0)
        hang_up(client);
    else
        process(client);
}

/* Returns whether all the replies went. If not, reading stops until they have. */
static bool send_replies(client_t *client) {
    uv_stream_t *stream = (uv_stream_t *)&client->tcp;
    store_buffer_t *reply = &client->state.reply;
    if (reply->size == 0) return true;
    int sent = bench_uv_try_write(stream, (uv_buf_t){.base = reply->data, .len = reply->size});
    if (sent > 0) store_discard(reply, (size_t)sent);
    if (reply->size == 0) return true;
    uv_buf_t rest = {.base = reply->data, .len = reply->size};
    uv_read_stop(stream);
    if (sent < 0 || uv_write(&client->write, stream, &rest, 1, on_written) != 0) hang_up(client);
    return false;
}

/* Returns whether it stopped for the size of the replies, so that requests may be left. */
static bool run_batch(client_t *client) {
    static store_request_t request;
    size_t used = 0;
    while (!client->leaving && client->state.reply.size <= MAX_BATCH &&
           store_parse(&request, client->input + used, client->length - used)) {
        used += request.size;
        client->leaving = store_execute(&store, &client->state, &request) != STORE_DONE;
    }
    client->length -= used;
    if (client->length) memmove(client->input, client->input + used, client->length);
    return client->state.reply.size > MAX_BATCH;
}

static void process(client_t *client) {
    for (bool more = true; more;) {
        more = run_batch(client);
        if (!send_replies(client)) return;
    }
    if (client->leaving) hang_up(client);
}

static void on_connection(uv_stream_t *listener, int status) {
    client_t *client = malloc(sizeof *client);
    BENCH_CHECK(status == 0 && client != NULL);
    memset(client, 0, offsetof(client_t, input));
    bench_uv_accept(listener, &client->tcp, lend, on_read);
}

void bench_uv_serve_kv(void) { bench_uv_serve(on_connection); }
