# SPDX-License-Identifier: MIT
"""Checks which builds make a future inline, and that a constructor still has an address."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from toolchain import CC, NM, WARNINGS, finish, flags_of, output_of

SOURCE = """
#include <libasync/core.h>

typedef struct {
    ASYNC_CORO_VOID;
    async_stream_t *stream;
    size_t size;
    char buffer[64];
    async_any_t op;
    async_write_all_t write;
} echo_t;

ASYNC_DECLARE(echo_t);
ASYNC_EXTERN_FN(echo_t) {
    ASYNC_BEGIN;
    for (;;) {
        AWAIT_INTO(self->size, self->op, async_read(self->stream, self->buffer, 64));
        AWAIT_TRY(self->write, async_write_all(self->stream, self->buffer, self->size));
    }
    ASYNC_END;
}

extern async_task_join_t (*const join)(async_task_t *);
async_task_join_t (*const join)(async_task_t *) = async_task_join;
"""
CALLED = {"async_read", "async_write_all"}
INLINE = {"async__ops_async_read_t", "async__ops_async_write_all_t"}
BUILDS = {"-O0": CALLED, "-Os": CALLED, "-O2": INLINE, "-O0 -DASYNC__INLINE_FORM=1": INLINE}


def problems(scratch: Path) -> Iterator[str]:
    flags = [*WARNINGS, *flags_of("libasync-core", "--cflags"), "-std=c11", "-c", "-xc", "-"]
    for options, expected in BUILDS.items():
        output_of(*CC, *options.split(), *flags, "-o", scratch / "echo.o", stdin=SOURCE)
        needed = set(output_of(NM, "--undefined-only", scratch / "echo.o").split())
        if needed & (CALLED | INLINE) != expected or "async_task_join" not in needed:
            yield f"with {options}, an echo needs {sorted(needed - {'U'})}"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        finish(problems(Path(scratch)))


if __name__ == "__main__":
    main()
