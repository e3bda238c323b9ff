/* SPDX-License-Identifier: MIT */
/* Awaits a callback-style library through a promise, passes its errors up an await chain, and
 * cancels one of several running operations by its id from another thread. It checks its own
 * results.
 */
#include "directory.h"
#include <libasync/libasync.h>
#include <stdio.h>

/* The bridge. The callback holds only an id, so it is harmless once its waiter has gone. */

typedef ASYNC_PROMISES(long) lookups_t;
static ASYNC_PROMISE_SLOT(long) slots[8];
static lookups_t lookups = ASYNC_PROMISES_INIT(slots);

static void on_found(int status, long user_id, void *user_data) {
    async_promise_id_t id = async_promise_id_from_pointer(user_data);
    if (status == DIRECTORY_OK)
        async_promise_resolve(&lookups, id, &user_id);
    else
        async_promise_reject(&lookups, id, ASYNC_EUSER(status));
}

static async_promise_t find_user(const char *name, long *user_id) {
    async_promise_t promise = async_promise(&lookups, user_id);
    if (!promise.id) return promise;
    int status = directory_find(name, on_found, async_promise_id_to_pointer(promise.id));
    if (status != DIRECTORY_OK) async_promise_reject(&lookups, promise.id, ASYNC_EUSER(status));
    return promise;
}

/* The await chain: an operation awaits a login, which awaits the library and then a sleep. */

typedef struct {
    ASYNC_CORO(long);
    const char *name;
    int64_t delay_ns;
    async_semaphore_t *found;
    async_promise_t find;
    async_any_t op;
} login_t;

ASYNC_FN(login_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->find, find_user(self->name, &self->out));
    ASYNC_TRY(async_semaphore_release(self->found, 1));
    AWAIT_TRY(self->op, async_sleep(self->delay_ns));
    ASYNC_RETURN(self->out);
    ASYNC_END;
}

typedef struct {
    ASYNC_CORO(long);
    int id;
    login_t login;
    async_token_t token;
    async_with_token_t guard;
    async_task_t task;
} operation_t;

ASYNC_FN(operation_t) {
    ASYNC_BEGIN;
    AWAIT(self->guard, async_with_token(&self->token, &self->login.future));
    /* Only the first cancel of a token succeeds, so ending and being cancelled cannot both win. */
    if (!async_token_cancel(&self->token)) ASYNC_FAIL(ASYNC_ECANCELED);
    ASYNC_TRY(self->guard.error);
    ASYNC_RETURN(self->login.out);
    ASYNC_END;
}

/* What the rest of the program sees, from its own thread. */

enum { OPERATIONS = 4 };

static operation_t operations[OPERATIONS];
static async_semaphore_t found;

static int start(async_pool_t *pool, int id, const char *name, int64_t delay_ns) {
    operation_t *operation = &operations[id - 1];
    *operation =
        ASYNC_NEW(operation_t, .id = id,
                  .login = ASYNC_NEW(login_t, .name = name, .delay_ns = delay_ns, .found = &found));
    return async_spawn(&pool->executor, &operation->task, &operation->future);
}

/* Returns whether it stopped an operation: false for an id that is unknown or has finished. */
static bool cancel(int id) {
    for (int i = 0; i < OPERATIONS; i++)
        if (operations[i].id == id) return async_token_cancel(&operations[i].token);
    return false;
}

static bool cancel_gives(int id, bool expected) {
    bool cancelled = cancel(id);
    printf("cancel(%d): %s\n", id, cancelled ? "true" : "false");
    return cancelled == expected;
}

/* `expected` is a user's id or an error. */
static bool ends_with(int id, long expected) {
    operation_t *operation = &operations[id - 1];
    int error = async_task_wait(&operation->task);
    printf("operation %d, for %s: ", id, operation->login.name);
    if (error)
        puts(error == ASYNC_EUSER(DIRECTORY_NO_SUCH_USER) ? "no such user" : async_strerror(error));
    else
        printf("user %ld\n", operation->out);
    return (error ? error : operation->out) == expected;
}

static bool run(async_pool_t *pool) {
    if (start(pool, 1, "daemon", 0) || start(pool, 2, "nobody", 0) ||
        start(pool, 3, "root", ASYNC_SECONDS(30)) || start(pool, 4, "bin", ASYNC_MS(200)))
        return false;
    /* Once the three who exist have been found, operation 3 is at its sleep. */
    async_semaphore_acquire_t all_found = async_semaphore_acquire(&found, 3);
    if (async_block_on(&all_found.future)) return false;

    return ends_with(1, 1) && ends_with(2, ASYNC_EUSER(DIRECTORY_NO_SUCH_USER)) &&
           cancel_gives(1, false) && cancel_gives(99, false) && cancel_gives(3, true) &&
           ends_with(3, ASYNC_ECANCELED) && operations[2].login.op.error == ASYNC_ECANCELED &&
           ends_with(4, 2);
}

int main(void) {
    static async_pool_worker_t worker;
    static async_pool_t pool;
    if (async_pool_init(&pool, &worker, 1, NULL) != 0) return 1;
    bool right = run(&pool);
    if (async_pool_close(&pool, ASYNC_FOREVER) != 0) right = false;
    directory_shut_down();
    puts(right ? "every result was right" : "a result was wrong");
    return !right;
}
