/* SPDX-License-Identifier: MIT */
/** @file
 * Child processes, on POSIX systems. On Windows a start fails with ASYNC_ENOTSUP.
 *
 *     ASYNC_TRY(async_process_start(&self->child, ASYNC_ARGUMENTS("make", "all"), NULL));
 *     AWAIT_INTO(self->status, self->op, async_process_wait(&self->child));
 *     ASYNC_FINALLY { AWAIT_CLOSE(self->op, &self->child); }
 *
 * No signal handler is installed, and no other child is waited for.
 *
 * A child is started by `posix_spawn`, and its exit is heard through a pidfd or kqueue. Where the
 * system refuses that, a wait looks again at intervals that grow to 50 ms.
 */
#ifndef LIBASYNC_PROCESS_H
#define LIBASYNC_PROCESS_H

#include <libasync/internal/os_closable.h>
#include <libasync/pipe.h>
#include <libasync/sleep.h>
#include <libasync/watch.h>

ASYNC__BEGIN_DECLS

/** Where one of a child's standard streams leads: one of the `ASYNC_STDIO_` values. */
typedef intptr_t async_stdio_t;

/** The choices for an async_stdio_t, besides ASYNC_STDIO_FD(). */
enum {
    ASYNC_STDIO_INHERIT, /**< Ours of that number; if closed or close-on-exec, the null device. */
    ASYNC_STDIO_NULL,    /**< The null device. */
    ASYNC_STDIO_PIPE,    /**< A new pipe, whose other end is in the async_process_t. */
    ASYNC_STDIO_OUTPUT   /**< For `errors` only: wherever `output` leads. */
};

/**
 * A descriptor of ours, which stays ours to close. Programs expect it to block, so a start makes it
 * do so for all who share it: close a socket or a pipe that you have given, and do not use it.
 */
#define ASYNC_STDIO_FD(fd) ((async_stdio_t)(fd) + 4096)

/** A list of strings with a NULL after them, for C. It lasts until the block's end or an await. */
#define ASYNC_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/** How to start a child. Zero is the default. */
typedef struct async_process_options_t {
    async_stdio_t input;  /**< Its descriptor 0. */
    async_stdio_t output; /**< Its descriptor 1. */
    async_stdio_t errors; /**< Its descriptor 2. */
    /** Its whole environment, as `NAME=value` strings and then a NULL. NULL gives it ours. */
    const char *const *environment;
    const char *directory; /**< Where it starts. NULL is our working directory. */
    /** How long a close leaves between TERM and KILL. 0 is two seconds, and less is no time. */
    int64_t grace_ns;
    /** It leads a new process group, all of which a signal or a close reaches. */
    bool own_group;
    ASYNC__SPARE(6)
} async_process_options_t;

/** How a child ended. It succeeded if `code` is 0. */
typedef struct async_process_status_t {
    int code;   /**< What it gave to `exit`, from 0 to 255, or else -1. */
    int signal; /**< The signal that ended it, or else 0. */
    ASYNC__SPARE(2)
} async_process_status_t;

/**
 * A child. It may be moved by copying until an operation on it or its pipes is first polled. A
 * zeroed one counts as closed. Close each one that was started, even after a wait: until then the
 * system keeps its id, so that no signal can reach a stranger.
 *
 * async_close() closes the pipes, sends TERM to whatever still runs, sends KILL when the grace has
 * passed, and reaps the child. It is Ready as soon as the child, and its group if it has one, has
 * ended. A dropped close does just the same. With no timer queue there is no grace.
 *
 * On Linux it learns that a group has ended by listing `/proc`, and without that takes the whole
 * grace.
 */
typedef struct async_process_t {
    /** Reads `output` and writes `input`. Its half-close closes `input`. */
    async_stream_t stream;
    async_pipe_t input;            /**< To the child, if that is a pipe. It may be closed early. */
    async_pipe_t output;           /**< From the child, likewise. */
    async_pipe_t errors;           /**< From the child, likewise. */
    async_process_status_t status; /**< After the close: how it ended, or -1 and 0 if unknown. */
    int64_t grace_ns_;
    bool own_group_;
    /* Under the lock. */
    async__lock_t lock_;
    int id_;
    bool closing_;
    const void *wait_, *shutdown_;
    async_waker_t wait_waker_, close_waker_;
    /* The wait's, and then the close's. */
    async_watch_t exit_;
    async_watch_wait_t exited_;
    async_sleep_t pause_, grace_;
    int64_t pause_ns_;
    /* The half-close's, and then the close's. */
    async_close_t part_;
    ASYNC__SPARE(6)
} async_process_t;

/**
 * Starts the program `arguments[0]`, with no shell. The list ends with NULL, and `options` may be
 * NULL; neither is borrowed. A name with no slash is looked for in our own `PATH`, and a relative
 * path starts at the child's directory. The child has descriptors 0, 1 and 2 and no other, and no
 * signal blocked or ignored.
 *
 * Callable from any thread, which it holds until the program is loaded. A missing program or
 * directory is ASYNC_ENOENT. After an error, `*process` is closed and there is no child.
 */
ASYNC__API ASYNC__MUST_USE int async_process_start(async_process_t *process,
                                                   const char *const *arguments,
                                                   const async_process_options_t *options);

/** The child's process id, or 0 once it is closed. Callable from any thread. */
ASYNC__API int async_process_id(async_process_t *process);

/**
 * Sends the system's signal `number` to the child, or to its whole group if it has its own, even
 * after the child has ended. That nobody is left to receive it is no error. Returns 0,
 * ASYNC_ECLOSED, the system's refusal, or the error that a wait would. Callable from any thread.
 */
ASYNC__API int async_process_signal(async_process_t *process, int number);

/** `out` says how the child ended. */
typedef struct async_process_wait_t {
    ASYNC_FUTURE(async_process_status_t);
    async_process_t *process_;
} async_process_wait_t;

/**
 * Waits for the child to end, and not for its pipes or its group. It may be repeated, from any
 * task, but a second at the same time is ASYNC_EBUSY. If SIGCHLD is ignored, or other code has
 * reaped the child, the status is lost: that is `ASYNC_EOS(ECHILD)`, and nothing is signalled from
 * then on. Dropped: has changed nothing, and the child runs on.
 */
ASYNC__API ASYNC__MUST_USE async_process_wait_t async_process_wait(async_process_t *process);

/** What async_process_run() feeds to a child's pipes, and where it collects from them. */
typedef struct async_process_io_t {
    async_slice_t input; /**< What the child reads. It need not read it all. */
    void *output;        /**< Room for its output, which gets no terminator. */
    size_t output_size;  /**< How much. */
    void *errors;        /**< Room for its errors. */
    size_t errors_size;  /**< How much. */
    ASYNC__SPARE(2)
} async_process_io_t;

/** `out` says how the child ended. The sizes are valid after an error or a drop too. */
typedef struct async_process_run_t {
    ASYNC_FUTURE(async_process_status_t);
    size_t output_size; /**< How many bytes of output were collected. */
    size_t errors_size; /**< How many of errors. */
    async_process_t *process_;
    async_process_io_t io_;
    async_write_all_t feed_;
    async_shutdown_t end_input_;
    async_read_t reads_[2];
    async_process_wait_t wait_;
    async_close_t close_;
    int outcome_;
    char excess_[2];
    ASYNC__SPARE(2)
} async_process_run_t;

/**
 * Runs a started child to its end: feeds and closes its input while collecting both outputs, waits
 * for it, and closes it. Any task may await it. It copies `*io`, where NULL is a zeroed one, and
 * borrows the child and the bytes until it is Ready. More output than there is room for ends the
 * child, and is ASYNC_EFULL.
 *
 * Dropped, even before its first poll: closes the child all the same.
 */
ASYNC__API ASYNC__MUST_USE async_process_run_t async_process_run(async_process_t *process,
                                                                 const async_process_io_t *io);

ASYNC__END_DECLS

#endif
