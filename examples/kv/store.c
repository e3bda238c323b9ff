/* SPDX-License-Identifier: MIT */
#include "store.h"
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TEXT(literal) ((store_text_t){literal, sizeof(literal) - 1})

/* ---- Text and buffers ---- */

enum { NUMBER_SIZE = 20, KEPT_CAPACITY = 256 * 1024 };

static void *checked(void *memory) {
    if (memory) return memory;
    (void)fputs("kv-server: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static void add(store_buffer_t *buffer, store_text_t text) {
    if (text.size == 0) return;
    size_t size = buffer->size + text.size;
    if (size > buffer->capacity) {
        buffer->capacity = size > 2 * buffer->capacity ? size : 2 * buffer->capacity;
        buffer->data = checked(realloc(buffer->data, buffer->capacity));
    }
    memcpy(buffer->data + buffer->size, text.data, text.size);
    buffer->size = size;
}

static void release(store_buffer_t *buffer) {
    free(buffer->data);
    *buffer = (store_buffer_t){0};
}

void store_discard(store_buffer_t *buffer, size_t size) {
    buffer->size -= size;
    if (buffer->size)
        memmove(buffer->data, buffer->data + size, buffer->size);
    else if (buffer->capacity > KEPT_CAPACITY)
        release(buffer);
}

static store_text_t text_of(const store_buffer_t *buffer) {
    return (store_text_t){buffer->data, buffer->size};
}

/* `name` is in lower case. */
static bool is_word(store_text_t word, store_text_t name) {
    if (word.size != name.size) return false;
    for (size_t i = 0; i < word.size; i++)
        if ((word.data[i] | 0x20) != name.data[i]) return false;
    return true;
}

/* Writes backwards from `end`, at most NUMBER_SIZE bytes. */
static store_text_t format_number(char *end, int64_t number) {
    char *at = end;
    uint64_t left = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    do *--at = (char)('0' + left % 10);
    while (left /= 10);
    if (number < 0) *--at = '-';
    return (store_text_t){at, (size_t)(end - at)};
}

/* As strict as Redis: no spaces, plus sign or leading zeros. */
static bool parse_number(store_text_t text, int64_t *number) {
    bool negative = text.size && text.data[0] == '-';
    size_t first = negative;
    if (text.size == first || text.size - first > 19) return false;
    if (text.data[first] == '0' && text.size > 1) return false;
    uint64_t value = 0;
    for (size_t i = first; i < text.size; i++) {
        if (text.data[i] < '0' || text.data[i] > '9') return false;
        value = value * 10 + (uint64_t)(text.data[i] - '0');
    }
    if (value - negative > INT64_MAX) return false;
    *number = negative ? -(int64_t)(value - 1) - 1 : (int64_t)value;
    return true;
}

/* ---- The protocol ---- */

static void add_number(store_buffer_t *buffer, char type, int64_t number) {
    char line[1 + NUMBER_SIZE + 2], *end = line + 1 + NUMBER_SIZE;
    size_t size = format_number(end, number).size + 1;
    *(end - size) = type;
    end[0] = '\r';
    end[1] = '\n';
    add(buffer, (store_text_t){end - size, size + 2});
}

static void add_bulk(store_buffer_t *buffer, store_text_t text) {
    add_number(buffer, '$', (int64_t)text.size);
    add(buffer, text);
    add(buffer, TEXT("\r\n"));
}

static void add_array(store_buffer_t *buffer, const store_text_t *words, size_t count) {
    add_number(buffer, '*', (int64_t)count);
    for (size_t i = 0; i < count; i++) add_bulk(buffer, words[i]);
}

static const char too_big[] = "ERR Protocol error: too big request";

/* The parsers return where they stopped; or NULL, with `error` set unless more bytes may help. */
static const char *refuse(store_request_t *request, const char *error) {
    request->error = error;
    return NULL;
}

static const char *parse_line_end(store_request_t *request, const char *at, const char *end) {
    if ((at < end && at[0] != '\r') || (end - at > 1 && at[1] != '\n'))
        return refuse(request, "ERR Protocol error: expected CRLF");
    return end - at > 1 ? at + 2 : NULL;
}

static const char *parse_length(store_request_t *request, const char *at, const char *end,
                                size_t most, size_t *length) {
    const char *first = at;
    for (*length = 0; at < end && *at >= '0' && *at <= '9'; at++) {
        *length = *length * 10 + (size_t)(*at - '0');
        if (*length > most) return refuse(request, too_big);
    }
    if (at == first && at < end) return refuse(request, "ERR Protocol error: invalid length");
    return parse_line_end(request, at, end);
}

static const char *parse_array(store_request_t *request, const char *at, const char *end) {
    at = parse_length(request, at + 1, end, STORE_MAX_WORDS, &request->count);
    for (size_t i = 0, size; at && i < request->count; i++) {
        if (at == end) return NULL;
        if (*at != '$') return refuse(request, "ERR Protocol error: expected '$'");
        at = parse_length(request, at + 1, end, STORE_MAX_REQUEST, &size);
        if (!at || size > (size_t)(end - at)) return NULL;
        request->words[i] = (store_text_t){at, size};
        at = parse_line_end(request, at + size, end);
    }
    return at;
}

static bool is_space(char c) { return isspace((unsigned char)c); }

/* A word may be in quotes. Escapes are refused, since a word is a part of the input. */
static const char *parse_inline(store_request_t *request, const char *at, const char *end) {
    end = memchr(at, '\n', (size_t)(end - at));
    if (!end) return NULL;
    for (request->count = 0;;) {
        while (at < end && is_space(*at)) at++;
        if (at == end) return end + 1;
        if (request->count == STORE_MAX_WORDS) return refuse(request, too_big);
        const char *first = at;
        if (*first != '"' && *first != '\'') {
            while (!is_space(*at)) at++;
            request->words[request->count++] = (store_text_t){first, (size_t)(at - first)};
            continue;
        }
        for (at++; at < end && *at != *first; at++)
            if (*at == '\\' && *first == '"')
                return refuse(request, "ERR Protocol error: inline requests take no escapes");
        if (at == end || !is_space(*++at))
            return refuse(request, "ERR Protocol error: unbalanced quotes in request");
        request->words[request->count++] = (store_text_t){first + 1, (size_t)(at - first) - 2};
    }
}

static bool parse(store_request_t *request, const char *data, size_t size, size_t most) {
    if (size == 0) return false;
    const char *end = data + (size < most ? size : most);
    request->error = NULL;
    end = *data == '*' ? parse_array(request, data, end) : parse_inline(request, data, end);
    if (!end && !request->error && size >= most) request->error = too_big;
    request->size = end ? (size_t)(end - data) : 0;
    return end || request->error;
}

bool store_parse(store_request_t *request, const char *data, size_t size) {
    return parse(request, data, size, STORE_MAX_REQUEST);
}

/* ---- Tables: of keys, of the queues of blocked clients, and of channels ---- */

typedef struct item {
    struct item *next;
    size_t size;
    char data[];
} item_t;

/* A client's place in a queue or a channel. */
typedef struct store_place {
    struct store_place *previous, *next, *next_of_client;
    struct store_entry *entry;
    store_client_t *client;
} place_t;

typedef struct store_entry {
    struct store_entry *next;
    uint64_t hash;
    int64_t expires_ms; /* by the wall clock; 0 is never */
    size_t length;      /* of a list, which is never empty; 0 for a string */
    union {
        store_buffer_t string;
        struct {
            item_t *head, *tail;
        };
        struct {
            place_t *first, *last;
        };
    };
    size_t name_size;
    char name[];
} entry_t;

static int64_t wall_ms(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static store_text_t name_of(const entry_t *entry) {
    return (store_text_t){entry->name, entry->name_size};
}

static uint64_t hash_of(const store_table_t *table, store_text_t name) {
    uint64_t hash = table->seed;
    for (size_t i = 0; i < name.size; i++) {
        hash = (hash ^ (unsigned char)name.data[i]) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return hash;
}

static entry_t **bucket_of(const store_table_t *table, uint64_t hash) {
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static entry_t *find(const store_table_t *table, store_text_t name) {
    if (table->count == 0) return NULL;
    uint64_t hash = hash_of(table, name);
    for (entry_t *entry = *bucket_of(table, hash); entry; entry = entry->next)
        if (entry->hash == hash && entry->name_size == name.size &&
            memcmp(entry->name, name.data, name.size) == 0)
            return entry;
    return NULL;
}

static void link_entry(store_table_t *table, entry_t *entry) {
    entry->next = *bucket_of(table, entry->hash);
    *bucket_of(table, entry->hash) = entry;
}

static void grow(store_table_t *table) {
    store_table_t old = *table;
    table->bucket_count = old.bucket_count ? 2 * old.bucket_count : 16;
    table->buckets = checked(calloc(table->bucket_count, sizeof *table->buckets));
    if (!old.buckets) table->seed = (uint64_t)wall_ms() << 20 ^ (uintptr_t)table->buckets;
    for (size_t i = 0; i < old.bucket_count; i++)
        for (entry_t *entry = old.buckets[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(table, entry);
        }
    free(old.buckets);
}

static entry_t *insert(store_table_t *table, store_text_t name) {
    if (table->count == table->bucket_count) grow(table);
    entry_t *entry = checked(calloc(1, sizeof *entry + name.size));
    entry->hash = hash_of(table, name);
    entry->name_size = name.size;
    memcpy(entry->name, name.data, name.size);
    link_entry(table, entry);
    table->count++;
    return entry;
}

static void erase(store_table_t *table, entry_t *entry) {
    entry_t **link = bucket_of(table, entry->hash);
    while (*link != entry) link = &(*link)->next;
    *link = entry->next;
    table->count--;
    free(entry);
}

/* ---- Keys ----
 * The log has each expiry as a time of day, and a DEL where a key was found to have expired. So
 * nothing expires during a replay, and each record meets the value that it met at first. */

static void log_record(store_t *store, const store_text_t *words, size_t count) {
    if (!store->logging || store->replaying) return;
    add_array(&store->log, words, count);
    store->logged++;
}

static void erase_key(store_t *store, entry_t *key) {
    if (key->length == 0) free(key->string.data);
    for (; key->length; key->length--) {
        item_t *item = key->head;
        key->head = item->next;
        free(item);
    }
    erase(&store->keys, key);
}

static bool expire_if_due(store_t *store, entry_t *key) {
    if (!key->expires_ms || store->replaying || key->expires_ms > wall_ms()) return false;
    log_record(store, (store_text_t[]){TEXT("DEL"), name_of(key)}, 2);
    erase_key(store, key);
    return true;
}

static entry_t *find_key(store_t *store, store_text_t name) {
    entry_t *key = find(&store->keys, name);
    return key && !expire_if_due(store, key) ? key : NULL;
}

/* Each new key pays for a look at a few buckets, so unread keys that expired don't pile up. */
static entry_t *insert_key(store_t *store, store_text_t name) {
    for (int i = 0; i < 4 && store->keys.count; i++)
        for (entry_t *key = *bucket_of(&store->keys, store->swept++), *next; key; key = next) {
            next = key->next;
            (void)expire_if_due(store, key);
        }
    return insert(&store->keys, name);
}

static void pop_into(store_t *store, entry_t *list, store_buffer_t *reply) {
    item_t *item = list->head;
    log_record(store, (store_text_t[]){TEXT("LPOP"), name_of(list)}, 2);
    add_bulk(reply, (store_text_t){item->data, item->size});
    list->head = item->next;
    free(item);
    if (--list->length == 0) erase(&store->keys, list);
}

/* ---- Blocked clients and subscribers ---- */

/* The link that points to the place in `entry`, or the NULL at the end. */
static place_t **find_place(place_t **places, const entry_t *entry) {
    while (*places && (*places)->entry != entry) places = &(*places)->next_of_client;
    return places;
}

/* Returns false if the client is there already. */
static bool join(store_table_t *table, store_text_t name, store_client_t *client,
                 place_t **places) {
    entry_t *entry = find(table, name);
    if (entry && *find_place(places, entry)) return false;
    if (!entry) entry = insert(table, name);
    place_t *place = checked(malloc(sizeof *place));
    *place = (place_t){entry->last, NULL, *places, entry, client};
    *(entry->last ? &entry->last->next : &entry->first) = place;
    *places = entry->last = place;
    return true;
}

/* Returns the entry, unless that was its last place. */
static entry_t *part(store_table_t *table, place_t **link) {
    place_t *place = *link;
    entry_t *entry = place->entry;
    *link = place->next_of_client;
    *(place->previous ? &place->previous->next : &entry->first) = place->next;
    *(place->next ? &place->next->previous : &entry->last) = place->previous;
    free(place);
    if (entry->first) return entry;
    erase(table, entry);
    return NULL;
}

/* Only the first in a queue may pop, so one that leaves hands the turn on. */
static void stop_waiting(store_t *store, store_client_t *client) {
    while (client->waits) {
        entry_t *queue = part(&store->queues, &client->waits);
        if (queue && find(&store->keys, name_of(queue))) store->wake(queue->first->client);
    }
}

static bool try_pop(store_t *store, store_client_t *client, const store_request_t *request) {
    for (size_t i = 1; i < request->count - 1; i++) {
        entry_t *list = find_key(store, request->words[i]);
        entry_t *queue = find(&store->queues, request->words[i]);
        if (!list || !list->length || (queue && queue->first->client != client)) continue;
        add(&client->reply, TEXT("*2\r\n"));
        add_bulk(&client->reply, request->words[i]);
        pop_into(store, list, &client->reply);
        client->logged = store->logged;
        stop_waiting(store, client);
        return true;
    }
    return false;
}

bool store_pop(store_t *store, store_client_t *client, const store_request_t *request) {
    if (try_pop(store, client, request)) return true;
    if (client->waits) return false;
    for (size_t i = 1; i < request->count - 1; i++)
        (void)join(&store->queues, request->words[i], client, &client->waits);
    return false;
}

void store_time_out(store_t *store, store_client_t *client) {
    stop_waiting(store, client);
    add(&client->reply, TEXT("*-1\r\n"));
}

void store_subscribe(store_t *store, store_client_t *client, const store_request_t *request) {
    store->scratch.size = 0;
    for (size_t i = 1; i < request->count; i++) {
        client->subscription_count +=
            join(&store->channels, request->words[i], client, &client->subscriptions);
        add(&store->scratch, TEXT("*3\r\n$9\r\nsubscribe\r\n"));
        add_bulk(&store->scratch, request->words[i]);
        add_number(&store->scratch, ':', (int64_t)client->subscription_count);
    }
    (void)store->deliver(client, store->scratch.data, store->scratch.size);
}

void store_leave(store_t *store, store_client_t *client) {
    stop_waiting(store, client);
    while (client->subscriptions) (void)part(&store->channels, &client->subscriptions);
    client->subscription_count = 0;
    release(&client->reply);
}

/* ---- Commands ---- */

typedef struct {
    store_t *store;
    store_client_t *client;
    store_request_t *request;
    store_buffer_t *reply;
    const store_text_t *words;
    size_t count;
} call_t;

static const char wrong_type[] =
    "WRONGTYPE Operation against a key holding the wrong kind of value";
static const char not_integer[] = "ERR value is not an integer or out of range";
static const char bad_expiry[] = "ERR invalid expire time";

static store_step_t reply(const call_t *call, store_text_t text) {
    add(call->reply, text);
    return STORE_DONE;
}

static store_step_t reply_number(const call_t *call, int64_t number) {
    add_number(call->reply, ':', number);
    return STORE_DONE;
}

static store_step_t fail(const call_t *call, const char *error) {
    add(call->reply, TEXT("-"));
    add(call->reply, (store_text_t){error, strlen(error)});
    return reply(call, TEXT("\r\n"));
}

/* Names the command, which must not be able to end the line. */
static store_step_t fail_command(const call_t *call, const char *before, const char *after) {
    char name[64] = "", error[256];
    for (size_t i = 0; i < call->words[0].size && i < sizeof name - 1; i++)
        name[i] = isprint((unsigned char)call->words[0].data[i]) ? call->words[0].data[i] : '?';
    (void)snprintf(error, sizeof error, "ERR %s '%s'%s", before, name, after);
    return fail(call, error);
}

static store_step_t run_echo(const call_t *call) {
    add_bulk(call->reply, call->words[1]);
    return STORE_DONE;
}

static store_step_t run_ping(const call_t *call) {
    if (!call->client->subscriptions)
        return call->count == 2 ? run_echo(call) : reply(call, TEXT("+PONG\r\n"));
    store_text_t pong[] = {TEXT("pong"), call->count == 2 ? call->words[1] : TEXT("")};
    add_array(call->reply, pong, 2);
    return STORE_DONE;
}

static store_step_t run_quit(const call_t *call) {
    add(call->reply, TEXT("+OK\r\n"));
    return STORE_CLOSE;
}

static store_step_t run_get(const call_t *call) {
    entry_t *key = find_key(call->store, call->words[1]);
    if (!key) return reply(call, TEXT("$-1\r\n"));
    if (key->length) return fail(call, wrong_type);
    add_bulk(call->reply, text_of(&key->string));
    return STORE_DONE;
}

/* The time that is `count` units after `from_ms`. One in the past stays in the past, and not 0. */
static bool time_after(int64_t from_ms, int64_t count, int64_t unit_ms, int64_t *time_ms) {
    if (count > (INT64_MAX - from_ms) / unit_ms || count < INT64_MIN / unit_ms) return false;
    *time_ms = count > 0 ? from_ms + count * unit_ms : 1;
    return true;
}

static const char *parse_set_expiry(const call_t *call, int64_t *expires_ms) {
    if (call->count != 5) return "ERR syntax error";
    bool seconds = is_word(call->words[3], TEXT("ex")), at = is_word(call->words[3], TEXT("pxat"));
    if (!seconds && !at && !is_word(call->words[3], TEXT("px"))) return "ERR syntax error";
    int64_t count;
    if (!parse_number(call->words[4], &count)) return not_integer;
    if (count <= 0) return bad_expiry;
    return time_after(at ? 0 : wall_ms(), count, seconds ? 1000 : 1, expires_ms) ? NULL
                                                                                 : bad_expiry;
}

static store_step_t run_set(const call_t *call) {
    int64_t expires_ms = 0;
    const char *error = call->count > 3 ? parse_set_expiry(call, &expires_ms) : NULL;
    if (error) return fail(call, error);
    entry_t *key = find(&call->store->keys, call->words[1]);
    if (key && (key->length || key->string.capacity / 4 > call->words[2].size)) {
        erase_key(call->store, key);
        key = NULL;
    }
    if (!key) key = insert_key(call->store, call->words[1]);
    key->expires_ms = expires_ms;
    key->string.size = 0;
    add(&key->string, call->words[2]);
    char digits[NUMBER_SIZE];
    store_text_t record[] = {TEXT("SET"), call->words[1], call->words[2], TEXT("PXAT"),
                             format_number(digits + NUMBER_SIZE, expires_ms)};
    log_record(call->store, record, call->count);
    return reply(call, TEXT("+OK\r\n"));
}

static store_step_t run_incr(const call_t *call) {
    entry_t *key = find_key(call->store, call->words[1]);
    int64_t number = 0;
    if (key && key->length) return fail(call, wrong_type);
    if (key && !parse_number(text_of(&key->string), &number)) return fail(call, not_integer);
    if (number == INT64_MAX) return fail(call, "ERR increment or decrement would overflow");
    if (!key) key = insert_key(call->store, call->words[1]);
    char digits[NUMBER_SIZE];
    key->string.size = 0;
    add(&key->string, format_number(digits + NUMBER_SIZE, ++number));
    log_record(call->store, call->words, call->count);
    return reply_number(call, number);
}

static store_step_t run_del(const call_t *call) {
    int64_t deleted = 0;
    for (size_t i = 1; i < call->count; i++) {
        entry_t *key = find_key(call->store, call->words[i]);
        if (!key) continue;
        erase_key(call->store, key);
        deleted++;
    }
    if (deleted) log_record(call->store, call->words, call->count);
    return reply_number(call, deleted);
}

static store_step_t expire(const call_t *call, int64_t from_ms, int64_t unit_ms) {
    int64_t count, expires_ms;
    if (!parse_number(call->words[2], &count)) return fail(call, not_integer);
    if (!time_after(from_ms, count, unit_ms, &expires_ms)) return fail(call, bad_expiry);
    entry_t *key = find_key(call->store, call->words[1]);
    if (!key) return reply_number(call, 0);
    key->expires_ms = expires_ms;
    char digits[NUMBER_SIZE];
    store_text_t record[] = {TEXT("PEXPIREAT"), call->words[1],
                             format_number(digits + NUMBER_SIZE, expires_ms)};
    log_record(call->store, record, 3);
    return reply_number(call, 1);
}

static store_step_t run_expire(const call_t *call) { return expire(call, wall_ms(), 1000); }

static store_step_t run_pexpireat(const call_t *call) { return expire(call, 0, 1); }

static store_step_t run_ttl(const call_t *call) {
    entry_t *key = find_key(call->store, call->words[1]);
    if (!key || !key->expires_ms) return reply_number(call, key ? -1 : -2);
    return reply_number(call, (key->expires_ms - wall_ms() + 500) / 1000);
}

static store_step_t run_rpush(const call_t *call) {
    entry_t *list = find_key(call->store, call->words[1]);
    if (list && !list->length) return fail(call, wrong_type);
    if (!list) list = insert_key(call->store, call->words[1]);
    for (size_t i = 2; i < call->count; i++) {
        item_t *item = checked(malloc(sizeof *item + call->words[i].size));
        item->next = NULL;
        item->size = call->words[i].size;
        memcpy(item->data, call->words[i].data, item->size);
        *(list->length++ ? &list->tail->next : &list->head) = item;
        list->tail = item;
    }
    log_record(call->store, call->words, call->count);
    entry_t *queue = find(&call->store->queues, call->words[1]);
    if (queue) call->store->wake(queue->first->client);
    return reply_number(call, (int64_t)list->length);
}

static store_step_t run_lpop(const call_t *call) {
    entry_t *list = find_key(call->store, call->words[1]);
    if (!list) return reply(call, TEXT("$-1\r\n"));
    if (!list->length) return fail(call, wrong_type);
    pop_into(call->store, list, call->reply);
    return STORE_DONE;
}

static store_step_t run_llen(const call_t *call) {
    entry_t *list = find_key(call->store, call->words[1]);
    if (list && !list->length) return fail(call, wrong_type);
    return reply_number(call, list ? (int64_t)list->length : 0);
}

static const char *parse_timeout(store_text_t word, int64_t *timeout_ns) {
    char text[64] = "", *end;
    if (word.size < sizeof text) memcpy(text, word.data, word.size);
    double seconds = strtod(text, &end);
    if (end == text || (size_t)(end - text) != word.size || is_space(*text) || !(seconds < 1e15))
        return "ERR timeout is not a float or out of range";
    if (seconds < 0) return "ERR timeout is negative";
    *timeout_ns = seconds > 0 && seconds < 9e9 ? (int64_t)(seconds * 1e9) : INT64_MAX;
    return NULL;
}

static store_step_t run_blpop(const call_t *call) {
    const char *error = parse_timeout(call->words[call->count - 1], &call->request->timeout_ns);
    if (error) return fail(call, error);
    for (size_t i = 1; i < call->count - 1; i++) {
        entry_t *key = find_key(call->store, call->words[i]);
        if (key && !key->length) return fail(call, wrong_type);
        if (key) break;
    }
    return try_pop(call->store, call->client, call->request) ? STORE_DONE : STORE_BLOCK;
}

static store_step_t run_subscribe(const call_t *call) {
    (void)call;
    return STORE_SUBSCRIBE;
}

static void unsubscribe(const call_t *call, store_text_t name) {
    store_client_t *client = call->client;
    add(call->reply, TEXT("*3\r\n$11\r\nunsubscribe\r\n"));
    add_bulk(call->reply, name);
    place_t **link = find_place(&client->subscriptions, find(&call->store->channels, name));
    if (*link) {
        (void)part(&call->store->channels, link);
        client->subscription_count--;
    }
    add_number(call->reply, ':', (int64_t)client->subscription_count);
}

static store_step_t run_unsubscribe(const call_t *call) {
    if (call->count == 1 && !call->client->subscriptions)
        return reply(call, TEXT("*3\r\n$11\r\nunsubscribe\r\n$-1\r\n:0\r\n"));
    for (size_t i = 1; i < call->count; i++) unsubscribe(call, call->words[i]);
    while (call->count == 1 && call->client->subscriptions)
        unsubscribe(call, name_of(call->client->subscriptions->entry));
    return STORE_DONE;
}

static store_step_t run_publish(const call_t *call) {
    store_t *store = call->store;
    entry_t *channel = find(&store->channels, call->words[1]);
    if (!channel) return reply_number(call, 0);
    store->scratch.size = 0;
    add_array(&store->scratch, (store_text_t[]){TEXT("message"), call->words[1], call->words[2]},
              3);
    int64_t count = 0;
    for (place_t *place = channel->first; place; place = place->next)
        count += store->deliver(place->client, store->scratch.data, store->scratch.size);
    return reply_number(call, count);
}

enum { LOGGED = 1, FOR_SUBSCRIBERS = 2, ANY = STORE_MAX_WORDS };

#define COMMAND(name, least, most, flags) \
    { {#name, sizeof #name - 1}, run_##name, least, most, flags }

static const struct command {
    store_text_t name;
    store_step_t (*run)(const call_t *call);
    size_t least_words, most_words;
    unsigned flags;
} commands[] = {
    COMMAND(get, 2, 2, 0),
    COMMAND(set, 3, ANY, LOGGED),
    COMMAND(incr, 2, 2, LOGGED),
    COMMAND(del, 2, ANY, LOGGED),
    COMMAND(expire, 3, 3, 0),
    COMMAND(pexpireat, 3, 3, LOGGED),
    COMMAND(ttl, 2, 2, 0),
    COMMAND(rpush, 3, ANY, LOGGED),
    COMMAND(lpop, 2, 2, LOGGED),
    COMMAND(llen, 2, 2, 0),
    COMMAND(blpop, 3, ANY, 0),
    COMMAND(publish, 3, 3, 0),
    COMMAND(subscribe, 2, ANY, FOR_SUBSCRIBERS),
    COMMAND(unsubscribe, 1, ANY, FOR_SUBSCRIBERS),
    COMMAND(ping, 1, 2, FOR_SUBSCRIBERS),
    COMMAND(echo, 2, 2, 0),
    COMMAND(quit, 1, ANY, FOR_SUBSCRIBERS),
};

static const struct command *find_command(store_text_t name) {
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (is_word(name, commands[i].name)) return &commands[i];
    return NULL;
}

store_step_t store_execute(store_t *store, store_client_t *client, store_request_t *request) {
    call_t call = {store, client, request, &client->reply, request->words, request->count};
    if (request->error) {
        (void)fail(&call, request->error);
        return STORE_CLOSE;
    }
    if (call.count == 0) return STORE_DONE;
    const struct command *command = find_command(call.words[0]);
    if (!command) return fail_command(&call, "unknown command", "");
    if (call.count < command->least_words || call.count > command->most_words)
        return fail_command(&call, "wrong number of arguments for", " command");
    if (client->subscriptions && !(command->flags & FOR_SUBSCRIBERS))
        return fail_command(&call, "Can't execute", " while subscribed");
    uint64_t logged = store->logged;
    store_step_t step = command->run(&call);
    if (store->logged != logged) client->logged = store->logged;
    return step;
}

/* ---- The log and the config ---- */

uint64_t store_take_log(store_t *store, store_buffer_t *batch) {
    add(batch, text_of(&store->log));
    store_discard(&store->log, store->log.size);
    return store->logged;
}

/* Only a write that succeeded is logged, so anything else is damage. */
static bool apply(store_t *store, store_client_t *client, store_request_t *record) {
    if (record->error || record->count == 0) return false;
    const struct command *command = find_command(record->words[0]);
    if (!command || !(command->flags & LOGGED)) return false;
    client->reply.size = 0;
    (void)store_execute(store, client, record);
    return client->reply.size && client->reply.data[0] != '-';
}

bool store_replay(store_t *store, const char *data, size_t size, size_t *used) {
    store_client_t client = {0};
    store_request_t record = {0};
    bool sound = true;
    store->replaying = true;
    for (*used = 0; *used < size; *used += record.size) {
        sound = data[*used] == '*';
        if (!sound || !parse(&record, data + *used, size - *used, STORE_MAX_RECORD)) break;
        sound = apply(store, &client, &record);
        if (!sound) break;
    }
    store->replaying = false;
    store_leave(store, &client);
    return sound;
}

/* One line about a file, whatever its name holds. */
__attribute__((format(printf, 2, 3))) static void tell(const char *path, const char *format, ...) {
    char name[512], message[256];
    (void)snprintf(name, sizeof name, "%s", path);
    for (char *c = name; *c; c++)
        if (iscntrl((unsigned char)*c)) *c = '?';
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "kv-server: %s: %s\n", name, message);
}

static bool tell_errno(const char *path) {
    char cause[128];
    (void)snprintf(cause, sizeof cause, "%s", strerror(errno));
    tell(path, "%c%s", tolower((unsigned char)cause[0]), cause + 1);
    return false;
}

static bool replay_file(store_t *store, const char *path, int fd, char *buffer) {
    size_t held = 0, used;
    off_t sound_size = 0;
    for (ssize_t got; (got = read(fd, buffer + held, STORE_MAX_RECORD - held)) != 0;) {
        if (got < 0) return tell_errno(path);
        held += (size_t)got;
        bool sound = store_replay(store, buffer, held, &used);
        sound_size += (off_t)used;
        if (!sound) {
            tell(path, "the record at byte %jd is damaged", (intmax_t)sound_size);
            return false;
        }
        held -= used;
        memmove(buffer, buffer + used, held);
    }
    if (held == 0) return true;
    tell(path, "dropping the last %zu bytes, a record that was cut short", held);
    return ftruncate(fd, sound_size) == 0 || tell_errno(path);
}

/* So that a new log's name survives a power cut. Not every file system can do it. */
static void sync_directory_of(const char *path) {
    char *copy = checked(strdup(path));
    int fd = open(dirname(copy), O_RDONLY | O_CLOEXEC);
    free(copy);
    if (fd < 0) return;
    (void)fsync(fd);
    (void)close(fd);
}

static bool lock_log(const char *path, int fd) {
    struct stat status;
    if (fstat(fd, &status) != 0) return tell_errno(path);
    if (!S_ISREG(status.st_mode)) {
        tell(path, "a log must be a regular file");
        return false;
    }
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    tell(path, "another server is using this log");
    return false;
}

/* Above 2, or with a standard stream closed our messages would go into the log. */
static int open_log(const char *path) {
    int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0 || fd > STDERR_FILENO) return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    (void)close(fd);
    return moved;
}

int store_open_log(store_t *store, const char *path) {
    int fd = open_log(path);
    if (fd < 0) {
        (void)tell_errno(path);
        return -1;
    }
    char *buffer = checked(malloc(STORE_MAX_RECORD));
    store->logging = lock_log(path, fd) && replay_file(store, path, fd, buffer);
    free(buffer);
    if (!store->logging) {
        (void)close(fd);
        return -1;
    }
    sync_directory_of(path);
    return fd;
}

void store_free(store_t *store) {
    for (size_t i = 0; i < store->keys.bucket_count; i++)
        for (entry_t *key = store->keys.buckets[i], *next; key; key = next) {
            next = key->next;
            erase_key(store, key);
        }
    free(store->keys.buckets);
    free(store->queues.buckets);
    free(store->channels.buckets);
    free(store->log.data);
    free(store->scratch.data);
    *store = (store_t){0};
}

/* Takes the next word from `text`; an empty one at the end. */
static store_text_t next_config_word(store_text_t *text) {
    const char *at = text->data, *end = at + text->size;
    for (bool comment = false; at < end && (comment || *at == '#' || is_space(*at)); at++)
        comment = *at == '#' || (comment && *at != '\n' && *at != '\r');
    const char *first = at;
    while (at < end && *at != '#' && !is_space(*at)) at++;
    *text = (store_text_t){at, (size_t)(end - at)};
    return (store_text_t){first, (size_t)(at - first)};
}

const char *store_parse_config(store_config_t *config, const char *data, size_t size) {
    if (size >= STORE_MAX_CONFIG) return "too long for a config";
    if (memchr(data, 0, size)) return "not UTF-8 text";
    size_t mark = size >= 3 && memcmp(data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    store_text_t text = {data + mark, size - mark};
    int64_t limit, synced;
    if (!parse_number(next_config_word(&text), &limit) || limit < 0 || limit > 1 << 30)
        return "the first number must be a subscriber's limit in bytes, from 0 to 1073741824";
    if (!parse_number(next_config_word(&text), &synced) || synced < 0 || synced > 1)
        return "the second number must be 1 if replies wait for a sync, or 0";
    if (next_config_word(&text).size) return "there is more than the two numbers";
    *config = (store_config_t){(size_t)limit, synced == 1};
    return NULL;
}

bool store_load_config(store_config_t *config, const char *path) {
    char text[STORE_MAX_CONFIG];
    FILE *file = fopen(path, "rb");
    if (!file) return tell_errno(path);
    size_t size = fread(text, 1, sizeof text, file);
    const char *error = ferror(file) ? strerror(errno) : store_parse_config(config, text, size);
    (void)fclose(file);
    if (error)
        tell(path, "not loaded: %s", error);
    else
        tell(path, "loaded: limit %zu, synced %d", config->output_limit, config->synced);
    return !error;
}
