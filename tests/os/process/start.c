/* SPDX-License-Identifier: MIT */
/* What a child is given, and starts that fail. */
#include "fixture.h"
#include <libasync/blocking.h>
#include <pthread.h>
#include <sys/resource.h>

TEST(arguments_environment_and_directory_arrive_as_given) {
    start(ASYNC_ARGUMENTS("sh", "-c", "echo \"$0|$1|$A|$HOME|$PWD\"", "a  $b", ""),
          OPTIONS(PIPED, .environment = ASYNC_ARGUMENTS("A=x y"), .directory = "/dev"));
    expect_output("a  $b||x y||/dev\n");
    assert_int_equal(setenv("OURS", "kept", 1), 0); /* NOLINT(concurrency-mt-unsafe) */
    start(SHELL("cat; echo $OURS; echo also >&2"),
          OPTIONS(.input = ASYNC_STDIO_NULL, .output = ASYNC_STDIO_PIPE,
                  .errors = ASYNC_STDIO_OUTPUT));
    expect_output("kept\nalso\n");
}

static void expect_refusal(const char *program, const async_process_options_t *options, int error) {
    assert_int_equal(async_process_start(&child, ASYNC_ARGUMENTS(program), options), error);
    assert_int_equal(async_process_id(&child), 0);
    assert_int_equal(async_process_signal(&child, SIGTERM), ASYNC_ECLOSED);
    expect_no_children();
}

TEST(a_failed_start_names_its_cause_and_leaves_nothing) {
    expect_refusal("libasync-no-such-program", OPTIONS(PIPED), ASYNC_ENOENT);
    expect_refusal("/dev/null", NULL, ASYNC_EACCES);
    expect_refusal(NULL, NULL, ASYNC_EINVAL);
    expect_refusal("true", OPTIONS(PIPED, .directory = "/libasync-no-such"), ASYNC_ENOENT);
    expect_refusal("true", OPTIONS(.output = ASYNC_STDIO_OUTPUT), ASYNC_EINVAL);
    expect_refusal("true", OPTIONS(.input = ASYNC_STDIO_FD(-1)), ASYNC_EINVAL);
    int closed = dup(STDERR_FILENO);
    close(closed);
    expect_refusal("true", OPTIONS(PIPED, .errors = ASYNC_STDIO_FD(closed)),
                   async_error_from_errno(EBADF));
}

TEST(each_descriptor_may_be_the_one_too_many) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    int lowest = dup(STDERR_FILENO), failures = 0;
    close(lowest);
    for (int room = 0; room < 12; room++) {
        struct rlimit tight = {(rlim_t)(lowest + room), usual.rlim_max};
        assert_int_equal(setrlimit(RLIMIT_NOFILE, &tight), 0);
        int error = async_process_start(&child, SHELL("exit 4"),
                                        OPTIONS(PIPED, .errors = ASYNC_STDIO_PIPE));
        assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
        failures += error != 0;
        if (error) assert_int_equal(error, ASYNC_EMFILE);
        if (!error) expect_exit(4, 0);
        close_now(async_close(&child));
        expect_no_children();
    }
    assert_in_range(failures, 6, 11);
}

#define LIST_DESCRIPTORS \
    "for n in 0 1 2 3 4 5 6 7 8 9 77; do [ -e /proc/$$/fd/$n ] && echo $n; done; :"

TEST(the_child_has_three_descriptors_and_no_other) {
    int low = dup(STDERR_FILENO), high = dup2(STDERR_FILENO, 77);
    start(SHELL(LIST_DESCRIPTORS), OPTIONS(.output = ASYNC_STDIO_PIPE));
    close(low);
    close(high);
    expect_output("0\n1\n2\n");
}

/* Starts the child while our 0 to 2 are close-on-exec copies of `fds`, or closed for -1. */
static void start_with_standard(const int fds[3], const char *line,
                                const async_process_options_t *options) {
    int saved[3];
    for (int i = 0; i < 3; i++) saved[i] = fcntl(i, F_DUPFD_CLOEXEC, 3);
    for (int i = 0; i < 3; i++) (void)(fds[i] < 0 ? close(i) : dup3(fds[i], i, O_CLOEXEC));
    int error = async_process_start(&child, SHELL(line), options);
    for (int i = 0; i < 3; i++) {
        dup2(saved[i], i);
        close(saved[i]);
    }
    assert_int_equal(error, 0);
}

static void expect_redirection(int output, int errors, const char *first, const char *second) {
    async_pipe_t readers[2], writers[2];
    int fds[3] = {-1};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(async_pipe_pair(&readers[i], &writers[i]), 0);
        fds[i + 1] = (int)async_pipe_descriptor(&writers[i]);
    }
    start_with_standard(
        fds, "echo out; echo err >&2",
        OPTIONS(.output = ASYNC_STDIO_FD(output), .errors = ASYNC_STDIO_FD(errors)));
    for (int i = 0; i < 2; i++) {
        close_now(async_close(&writers[i]));
        expect_all_from(&readers[i].stream, i ? second : first);
        close_now(async_close(&readers[i]));
    }
    close_now(async_close(&child));
}

TEST(redirections_do_not_overwrite_one_another) {
    expect_redirection(2, 1, "err\n", "out\n");
    expect_redirection(2, 2, "", "out\nerr\n");
    expect_redirection(1, 2, "out\n", "err\n");
}

TEST(our_standard_descriptors_may_be_closed) {
    start_with_standard((int[]){-1, -1, -1},
                        "readlink /proc/$$/fd/0 /proc/$$/fd/2; " LIST_DESCRIPTORS,
                        OPTIONS(.output = ASYNC_STDIO_PIPE));
    expect_output("/dev/null\n/dev/null\n0\n1\n2\n");
}

/* The flags, in octal, are the access mode alone. */
TEST(the_childs_ends_block) {
    start(SHELL("sed -n 's/^flags:.//p' /proc/$$/fdinfo/0 /proc/$$/fdinfo/1; :"), OPTIONS(PIPED));
    expect_output("00\n01\n");
}

TEST(a_child_that_is_read_slowly_loses_nothing) {
    static char part[1 << 16];
    size_t total = 0;
    start(ASYNC_ARGUMENTS("seq", "300000"), OPTIONS(PIPED));
    for (async_read_t read = {.out = 1}; read.out > 0; total += read.out) {
        async_sleep_t pause = async_sleep(ASYNC_MS(1));
        assert_int_equal(finish(pause), 0);
        read = async_read(&child.output.stream, part, sizeof part);
        assert_int_equal(finish(read), 0);
    }
    assert_int_equal(total, 1988895);
    expect_exit(0, 0);
}

TEST(children_can_be_chained) {
    async_process_t first;
    assert_int_equal(async_process_start(&first, ASYNC_ARGUMENTS("seq", "300000"), OPTIONS(PIPED)),
                     0);
    int fd = (int)async_pipe_descriptor(&first.output);
    start(ASYNC_ARGUMENTS("wc", "-c"),
          OPTIONS(.input = ASYNC_STDIO_FD(fd), .output = ASYNC_STDIO_PIPE));
    assert_false(fcntl(fd, F_GETFL) & O_NONBLOCK);
    close_now(async_close(&first.output));
    expect_output("1988895\n");
    async_process_wait_t wait = async_process_wait(&first);
    assert_int_equal(finish(wait), 0);
    expect_status(wait.out, 0, 0);
    close_now(async_close(&first));
}

static int start_showing_signals(void) {
    return async_process_start(&child,
                               ASYNC_ARGUMENTS("grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"),
                               OPTIONS(PIPED));
}

static int start_in_job(void *data, const async_blocking_job_t *job) {
    (void)data, (void)job;
    return start_showing_signals();
}

typedef struct {
    ASYNC_CORO_VOID;
    bool in_job;
    async_blocking_t job;
} starter_t;

ASYNC_FN(starter_t) {
    ASYNC_BEGIN;
    if (self->in_job)
        AWAIT_TRY(self->job, async_blocking(async_context_blocking_pool(cx), start_in_job, NULL));
    else
        ASYNC_TRY(start_showing_signals());
    ASYNC_END;
}

/* A worker and a blocking job block every signal. Each has exited before its child is read. */
TEST(no_signal_is_blocked_or_ignored) {
    static async_pool_worker_t worker;
    async_runtime_options_t options = {.workers = &worker, .worker_count = 1};
    for (int in_job = 0; in_job < 2; in_job++) {
        starter_t starter = ASYNC_NEW(starter_t, .in_job = in_job);
        void (*handler)(int) = signal(SIGPIPE, SIG_IGN);
        int error = async_runtime_main(&starter.future, &options);
        (void)signal(SIGPIPE, handler);
        assert_int_equal(error, 0);
        expect_output("SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
    }
}

static int forks;
static void count_fork(void) { forks++; }

/* It is fork() that copies the parent's page tables, and only it runs these handlers. */
TEST(a_start_does_not_fork) {
    assert_int_equal(pthread_atfork(count_fork, NULL, NULL), 0);
    start(ASYNC_ARGUMENTS("true"), OPTIONS(PIPED, .directory = "/", .own_group = true));
    expect_output("");
    assert_int_equal(forks, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(arguments_environment_and_directory_arrive_as_given),
        PROCESS_TEST(a_failed_start_names_its_cause_and_leaves_nothing),
        PROCESS_TEST(each_descriptor_may_be_the_one_too_many),
        PROCESS_TEST(the_child_has_three_descriptors_and_no_other),
        PROCESS_TEST(redirections_do_not_overwrite_one_another),
        PROCESS_TEST(our_standard_descriptors_may_be_closed),
        PROCESS_TEST(the_childs_ends_block),
        PROCESS_TEST(a_child_that_is_read_slowly_loses_nothing),
        PROCESS_TEST(children_can_be_chained),
        PROCESS_TEST(no_signal_is_blocked_or_ignored),
        PROCESS_TEST(a_start_does_not_fork),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
