/* SPDX-License-Identifier: MIT */
#include "directory.h"
#include <pthread.h>
#include <string.h>

enum { MAX_QUERIES = 8 };

typedef struct {
    pthread_t thread;
    const char *name;
    directory_callback_t *callback;
    void *user_data;
} query_t;

static query_t queries[MAX_QUERIES];
static int query_count;

static void *answer(void *argument) {
    static const char *const users[] = {"root", "daemon", "bin"};
    const query_t *query = argument;
    long id = sizeof users / sizeof *users - 1;
    while (id >= 0 && strcmp(query->name, users[id]) != 0) id--;
    query->callback(id < 0 ? DIRECTORY_NO_SUCH_USER : DIRECTORY_OK, id, query->user_data);
    return NULL;
}

int directory_find(const char *name, directory_callback_t *callback, void *user_data) {
    if (query_count == MAX_QUERIES) return DIRECTORY_OVERLOADED;
    query_t *query = &queries[query_count];
    *query = (query_t){.name = name, .callback = callback, .user_data = user_data};
    if (pthread_create(&query->thread, NULL, answer, query) != 0) return DIRECTORY_OVERLOADED;
    query_count++;
    return DIRECTORY_OK;
}

void directory_shut_down(void) {
    while (query_count > 0) pthread_join(queries[--query_count].thread, NULL);
}
