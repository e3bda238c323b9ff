/* SPDX-License-Identifier: MIT */
/* The part of the key-value server that knows nothing of an event library: Redis's protocol, the
 * table, and the formats of the log and the config. It is for one thread, and only the two calls
 * that take a path block. If memory runs out it ends the process, as Redis does. */
#ifndef EXAMPLES_KV_STORE_H
#define EXAMPLES_KV_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    STORE_MAX_WORDS = 1024,
    STORE_MAX_REQUEST = 65536,
    STORE_MAX_RECORD = 2 * STORE_MAX_REQUEST, /* of the log, or a published message */
};

typedef struct {
    const char *data;
    size_t size;
} store_text_t;

/* Empty when zeroed. */
typedef struct {
    char *data;
    size_t size, capacity;
} store_buffer_t;

/* Removes the first `size` bytes. */
void store_discard(store_buffer_t *buffer, size_t size);

/* Its words point into the bytes that were parsed. */
typedef struct {
    size_t size; /* on the wire */
    size_t count;
    const char *error;
    int64_t timeout_ns; /* of a BLPOP; INT64_MAX for none */
    store_text_t words[STORE_MAX_WORDS];
} store_request_t;

/* Parses an array of bulk strings, or a line of words. Returns false if more bytes are needed,
 * which STORE_MAX_REQUEST never do. A bad request has `error` set, for store_execute() to tell. */
bool store_parse(store_request_t *request, const char *data, size_t size);

/* New when zeroed. It stays put until store_leave(). */
typedef struct {
    store_buffer_t reply; /* for the server to send and discard */
    uint64_t logged;      /* the store's `logged` after this client's last write */
    struct store_place *waits, *subscriptions;
    size_t subscription_count;
} store_client_t;

typedef struct {
    struct store_entry **buckets;
    size_t bucket_count, count;
    uint64_t seed;
} store_table_t;

/* Empty when zeroed. The server sets the first two members. */
typedef struct {
    /* Says that a blocked client should call store_pop() again, after this has returned. */
    void (*wake)(store_client_t *client);
    /* Sends to a subscriber, or returns false. It must not call the store. */
    bool (*deliver)(store_client_t *client, const char *data, size_t size);
    store_buffer_t log; /* records that store_take_log() has not taken */
    uint64_t logged;    /* how many records there have ever been */
    store_table_t keys, queues, channels;
    store_buffer_t scratch;
    size_t swept;
    bool logging, replaying;
} store_t;

/* What is left for the server to do, once it has sent the replies so far. */
typedef enum { STORE_DONE, STORE_CLOSE, STORE_BLOCK, STORE_SUBSCRIBE } store_step_t;

/* Runs a request, adding to `client->reply` and to the log. */
store_step_t store_execute(store_t *store, store_client_t *client, store_request_t *request);

/* For STORE_BLOCK: takes an item and replies, or joins the keys' queues and returns false. An item
 * stays in its list until this call, so a client that leaves instead takes none with it. */
bool store_pop(store_t *store, store_client_t *client, const store_request_t *request);

/* Takes a blocked client out of the queues, and replies that nothing came. */
void store_time_out(store_t *store, store_client_t *client);

/* For STORE_SUBSCRIBE. The confirmations go through `deliver`, ahead of any message. */
void store_subscribe(store_t *store, store_client_t *client, const store_request_t *request);

/* Ends a client's waits and subscriptions, and frees its reply. */
void store_leave(store_t *store, store_client_t *client);

/* Moves the log's new records to the end of `batch`. Returns `logged`. */
uint64_t store_take_log(store_t *store, store_buffer_t *batch);

/* Applies the whole records at the start of `data`, and sets `used` to their size. The rest is the
 * start of a record, shorter than STORE_MAX_RECORD; or it is damaged, and this returns false. */
bool store_replay(store_t *store, const char *data, size_t size, size_t *used);

/* Opens or makes the log, replays it, takes off a last record that a crash cut short, and starts
 * logging. Returns a descriptor to append to; or -1, having said why on standard error. A log that
 * has other damage, or that another process has open, is refused and left as it is. */
int store_open_log(store_t *store, const char *path);

/* Frees what the store holds, once its clients have left. */
void store_free(store_t *store);

typedef struct {
    size_t output_limit; /* a subscriber with more bytes unsent is cut off */
    bool synced;         /* a reply waits until its write is on the disk */
} store_config_t;

enum { STORE_MAX_CONFIG = 4096 };

/* Reads the two numbers, among any white space and `#` comments. Returns NULL; or what is wrong,
 * and leaves `config` alone. STORE_MAX_CONFIG bytes are too many. */
const char *store_parse_config(store_config_t *config, const char *data, size_t size);

/* store_parse_config() of a file, on any thread. Says the outcome on standard error. */
bool store_load_config(store_config_t *config, const char *path);

#endif
