/* SPDX-License-Identifier: MIT */
#include <libasync/os.h>

typedef struct {
    ASYNC_CORO(uint64_t);
    const char *path;
    async_file_t file;
    async_any_t op;
} measure_t;

ASYNC_FN(measure_t) {
    ASYNC_BEGIN;
    AWAIT_TRY(self->op, async_file_open(&self->file, self->path, ASYNC_FILE_READ, 0));
    AWAIT_INTO(self->out, self->op, async_file_size(&self->file));
    ASYNC_RETURN(self->out);
    ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->file); }
    ASYNC_END;
}

int main(int argc, char **argv) {
    (void)argc;
    measure_t measure = ASYNC_NEW(measure_t, .path = argv[0]);
    return async_runtime_main(&measure.future, NULL) != 0 || measure.out == 0;
}
