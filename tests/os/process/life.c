/* SPDX-License-Identifier: MIT */
/* Waits, signals and closes, with a pidfd and without. */
#include "fixture.h"
#include <libasync/copy.h>
#include <pthread.h>

TEST(a_wait_gives_the_code_or_the_signal_and_may_be_repeated) {
    start(SHELL("exit 255"), NULL);
    expect_exit(255, 0);
    expect_exit(255, 0);
    assert_int_equal(async_process_signal(&child, SIGKILL), 0);
    close_now(async_close(&child));
    expect_status(child.status, 255, 0);

    start(ASYNC_ARGUMENTS("cat"), OPTIONS(PIPED));
    async_process_wait_t wait = async_process_wait(&child), second = wait, late = wait;
    assert_pending(wait, hand);
    assert_int_equal(async_timers_count(net_timers), child.exit_.socket_.reactor ? 0 : 1);
    assert_ready(second, hand, ASYNC_EBUSY);
    assert_int_equal(async_process_signal(&child, -1), ASYNC_EINVAL);
    assert_int_equal(async_process_signal(&child, SIGUSR1), 0);
    assert_int_equal(finish(wait), 0);
    expect_status(wait.out, -1, SIGUSR1);
    close_now(async_close(&child));
    assert_ready(late, hand, ASYNC_ECLOSED);
}

TEST(a_wait_is_not_for_the_pipes) {
    start(SHELL("sleep 100 & echo hi"), OPTIONS(PIPED, .own_group = true));
    expect_exit(0, 0);
    expect_from(&child.output.stream, "hi\n");
}

/* The id stays ours, and the end of the output shows that the grandchild has gone. */
TEST(a_signal_reaches_the_group_after_its_leader_has_ended) {
    start(SHELL("sleep 100 &"), OPTIONS(PIPED, .own_group = true));
    expect_exit(0, 0);
    assert_int_equal(getpgid(async_process_id(&child)), async_process_id(&child));
    assert_int_equal(async_process_signal(&child, SIGTERM), 0);
    expect_output("");
}

/* Closes a group that has said "up" on a pipe which outlives the close. */
static void close_group(const char *line, int64_t grace_ns, bool leader_first, const char *last) {
    async_pipe_t reader, writer;
    assert_int_equal(async_pipe_pair(&reader, &writer), 0);
    start(SHELL(line),
          OPTIONS(.output = ASYNC_STDIO_FD(async_pipe_descriptor(&writer)),
                  .errors = ASYNC_STDIO_NULL, .own_group = true, .grace_ns = grace_ns));
    close_now(async_close(&writer));
    expect_from(&reader.stream, "up\n");
    if (leader_first) expect_exit(0, 0);
    int64_t began_ns = async_park_now(&net_timers->park);
    async_close_t close = async_close(&child);
    assert_int_equal(finish_dropping(&close.future), 0);
    if (grace_ns != ASYNC_FOREVER)
        assert_true(async_park_now(&net_timers->park) - began_ns >= grace_ns);
    expect_all_from(&reader.stream, last);
    close_now(async_close(&reader));
}

#define STUBBORN "trap '' TERM; echo up; exec sleep 100"
#define TIDY "trap 'sleep 0.02; echo tidied; exit' TERM; echo up; while :; do sleep 0.01; done"

TEST(even_a_dropped_close_kills_only_after_the_grace) {
    close_group(STUBBORN, ASYNC_MS(30), false, "");
    expect_status(child.status, -1, SIGKILL);
    close_group("(" STUBBORN ") &", ASYNC_MS(30), true, "");
    close_group(STUBBORN, -1, false, "");
}

TEST(a_close_lets_the_whole_group_tidy_up_and_waits_no_longer) {
    close_group("(" TIDY ") &", ASYNC_FOREVER, true, "tidied\n");
    close_group("(" TIDY ") & wait", ASYNC_FOREVER, false, "tidied\n");
    expect_status(child.status, -1, SIGTERM);
}

TEST(a_close_ends_a_stopped_child) {
    start(ASYNC_ARGUMENTS("sleep", "100"), OPTIONS(.grace_ns = ASYNC_FOREVER));
    assert_int_equal(async_process_signal(&child, SIGSTOP), 0);
    assert_int_equal(waitid(P_PID, (id_t)async_process_id(&child), &(siginfo_t){0}, WSTOPPED), 0);
    close_now(async_close(&child));
    expect_status(child.status, -1, SIGTERM);
}

TEST(a_close_shuts_the_pipes_before_it_waits) {
    start(SHELL("trap '' TERM; echo up; exec yes"), OPTIONS(PIPED, .grace_ns = ASYNC_FOREVER));
    expect_from(&child.stream, "up\n");
    close_now(async_close(&child));
    expect_status(child.status, -1, SIGPIPE);
}

TEST(a_close_needs_no_reactor_or_timers) {
    spy_t bare;
    spy_init(&bare);
    start(ASYNC_ARGUMENTS("sleep", "100"), OPTIONS(PIPED));
    async_close_t close = async_close(&child);
    assert_ready(close, &bare.cx, 0);
}

TEST(a_lost_status_is_an_error_and_stops_signals) {
    (void)signal(SIGCHLD, SIG_IGN);
    start(ASYNC_ARGUMENTS("cat"), OPTIONS(PIPED));
    async_process_wait_t wait = async_process_wait(&child);
    assert_pending(wait, hand);
    close_now(async_close(&child.input));
    int error = finish(wait);
    (void)signal(SIGCHLD, SIG_DFL);
    assert_int_equal(error, ASYNC_EOS(ECHILD));
    assert_int_equal(async_process_signal(&child, SIGTERM), ASYNC_EOS(ECHILD));
    close_now(async_close(&child));
    expect_status(child.status, -1, 0);
}

enum { CHILDREN = 100 };

static bool statuses_are_lost;

/* Counts the children that give the code which is asked for, or else say that it is lost. */
static void *run_children(void *count) {
    async_runtime_t own;
    if (async_runtime_init(&own, NULL)) return NULL;
    for (int i = 0; i < CHILDREN; i++) {
        async_process_t process;
        char line[16];
        (void)snprintf(line, sizeof line, "exit %d", i);
        if (async_process_start(&process, SHELL(line), NULL)) break;
        async_process_run_t run = async_process_run(&process, NULL);
        int error = async_runtime_block_on(&own, &run.future);
        *(int *)count +=
            statuses_are_lost ? error == ASYNC_EOS(ECHILD) : !error && run.out.code == i;
    }
    return async_runtime_close(&own, ASYNC_FOREVER) ? NULL : count;
}

static void run_children_beside_system(bool ignored) {
    pthread_t threads[2];
    int counts[2] = {0}, others = 0;
    statuses_are_lost = ignored;
    (void)signal(SIGCHLD, ignored ? SIG_IGN : SIG_DFL);
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_children, &counts[i]), 0);
    for (int i = 0; i < CHILDREN; i++) {
        int status = system("exit 99"); /* NOLINT(cert-env33-c,concurrency-mt-unsafe) */
        others += ignored ? status == -1 : WIFEXITED(status) && WEXITSTATUS(status) == 99;
    }
    for (int i = 0; i < 2; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
    (void)signal(SIGCHLD, SIG_DFL);
    assert_int_equal(counts[0] + counts[1] + others, 3 * CHILDREN);
}

TEST(each_runtime_gets_its_own_statuses) { run_children_beside_system(false); }
TEST(no_runtime_hangs_when_every_status_is_lost) { run_children_beside_system(true); }

TEST(a_run_serves_all_three_pipes_at_once) {
    enum { SIZE = 1 << 20 };
    static char input[SIZE], output[SIZE], errors[SIZE];
    for (size_t i = 0; i < SIZE; i++) input[i] = (char)numbered_byte(i);
    start(ASYNC_ARGUMENTS("tee", "/dev/stderr"), OPTIONS(PIPED, .errors = ASYNC_STDIO_PIPE));
    async_process_run_t run =
        async_process_run(&child, &(async_process_io_t){.input = {input, SIZE},
                                                        .output = output,
                                                        .output_size = SIZE,
                                                        .errors = errors,
                                                        .errors_size = SIZE});
    assert_int_equal(finish(run), 0);
    expect_status(run.out, 0, 0);
    assert_int_equal(run.output_size + run.errors_size, 2 * SIZE);
    assert_true(memcmp(input, output, SIZE) == 0 && memcmp(input, errors, SIZE) == 0);
    expect_no_children();

    start(SHELL("exit 3"), OPTIONS(PIPED));
    run = async_process_run(&child, &(async_process_io_t){.input = {input, SIZE}});
    assert_int_equal(finish(run), 0);
    expect_status(run.out, 3, 0);
}

TEST(a_run_ends_a_child_that_says_too_much) {
    char output[5];
    start(ASYNC_ARGUMENTS("yes"), OPTIONS(PIPED));
    async_process_run_t run = async_process_run(
        &child, &(async_process_io_t){.output = output, .output_size = sizeof output});
    assert_int_equal(finish(run), ASYNC_EFULL);
    assert_int_equal(run.output_size, sizeof output);
    assert_memory_equal(output, "y\ny\ny", sizeof output);
    expect_no_children();
}

TEST(a_socket_can_be_joined_to_a_child) {
    char buffer[64];
    connect_pair(&client, &server);
    start(ASYNC_ARGUMENTS("sort"), OPTIONS(PIPED));
    send_text(&client, "b\na\n");
    async_shutdown_t shutdown = async_shutdown(&client.stream);
    assert_int_equal(finish(shutdown), 0);
    async_copy_both_t copy =
        async_copy_both(&server.stream, &child.stream, buffer, sizeof buffer, ASYNC_FOREVER);
    assert_int_equal(finish(copy), 0);
    expect_all_from(&client.stream, "a\nb\n");
    async_hangup_t hangup = async_hangup(&child.stream);
    assert_int_equal(finish(hangup), 0);
    expect_exit(0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(a_wait_is_not_for_the_pipes),
        PROCESS_TEST(a_wait_gives_the_code_or_the_signal_and_may_be_repeated),
        PROCESS_TEST(a_signal_reaches_the_group_after_its_leader_has_ended),
        PROCESS_TEST(even_a_dropped_close_kills_only_after_the_grace),
        PROCESS_TEST(a_close_lets_the_whole_group_tidy_up_and_waits_no_longer),
        PROCESS_TEST(a_close_ends_a_stopped_child),
        PROCESS_TEST(a_close_shuts_the_pipes_before_it_waits),
        PROCESS_TEST(a_close_needs_no_reactor_or_timers),
        PROCESS_TEST(a_lost_status_is_an_error_and_stops_signals),
        PROCESS_TEST(each_runtime_gets_its_own_statuses),
        PROCESS_TEST(no_runtime_hangs_when_every_status_is_lost),
        PROCESS_TEST(a_run_serves_all_three_pipes_at_once),
        PROCESS_TEST(a_run_ends_a_child_that_says_too_much),
        PROCESS_TEST(a_socket_can_be_joined_to_a_child),
    };
    int failures = cmocka_run_group_tests_name("with a pidfd", tests, NULL, NULL);
    without_pidfd = true;
    return failures + cmocka_run_group_tests_name("without", tests, NULL, NULL);
}
