/* SPDX-License-Identifier: MIT */
/* io_uring under the option `one_thread`: receives that keep running, and when `auto` takes it. */
#include "crowd.h"
#include <errno.h>
#include <libasync/host.h>
#include <libasync/notify.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { MOST_TAKEN = 48 * 1024, EXACT_READS = 8 };

static const async_reactor_options_t automatic = {.one_thread = true};

/* `auto` takes io_uring only where its receives can keep running. */
static void reopen_or_skip(async_reactor_options_t options) {
    reopen(automatic);
    only_on("io_uring", "auto has passed it over, for this kernel or sandbox");
    reopen(options);
}

static void use_ring(uint16_t entries, uint16_t buffers) {
    reopen_or_skip((async_reactor_options_t){.backend = "io_uring",
                                             .io_uring_entries = entries,
                                             .io_uring_buffers = buffers,
                                             .one_thread = true});
}

static size_t queued(const async_tcp_t *tcp, unsigned long which) {
    int count = -1;
    assert_int_equal(ioctl(fd_of(tcp), which, &count), 0);
    return (size_t)count;
}

/* Has a read wait for these bytes, of which it takes a number's worth. */
static void read_from(struct member *member, const void *bytes, size_t size) {
    start_read(member);
    turn();
    put(&member->far, bytes, size);
    await_member(member);
    assert_ready(member->read, &member->spy.cx, 0);
    assert_int_equal(member->read.out, sizeof member->number);
    assert_memory_equal(&member->number, bytes, sizeof member->number);
}

static void put_numbered(const async_tcp_t *tcp, size_t offset, size_t size) {
    static uint8_t bytes[10000];
    for (size_t i = 0; i < size; i++) bytes[i] = numbered_byte(offset + i);
    put(tcp, bytes, size);
}

static void expect_numbered(async_tcp_t *tcp, size_t total) {
    static uint8_t bytes[20011];
    for (size_t offset = 0; offset < total;) {
        async_read_t read = async_read(&tcp->stream, bytes, offset % 2 ? sizeof bytes : 777);
        assert_int_equal(finish(read), 0);
        assert_in_range(read.out, 1, total - offset);
        for (size_t i = 0; i < read.out; i++) assert_int_equal(bytes[i], numbered_byte(offset++));
    }
}

TEST(an_unread_connection_takes_few_buffers_and_loses_nothing) {
    static const size_t cuts[][2] = {{1, 300}, {300, 200}, {8193, 7}, {10000, 6}};
    use_ring(0, 8);
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        size_t size = cuts[i][0], total = size * cuts[i][1];
        gather(2);
        read_from(&crowd[0], "warm", 4);
        for (size_t sent = 0; sent < total; sent += size) {
            put_numbered(&crowd[0].far, sent, size);
            turn();
        }
        size_t taken = total - queued(&crowd[0].far, TIOCOUTQ) - queued(&crowd[0].near, FIONREAD);
        assert_true((ptrdiff_t)taken < MOST_TAKEN);

        /* A buffer is left for another, which then needs no plain call. */
        read_from(&crowd[1], "once", 4);
        system_calls = 0;
        read_from(&crowd[1], "more", 4);
        assert_int_equal(system_calls, 0);

        assert_int_equal(shutdown(fd_of(&crowd[0].far), SHUT_WR), 0);
        turn();
        expect_numbered(&crowd[0].near, total);
        expect_end(&crowd[0].near);
        disperse(2);
    }
}

TEST(a_stream_goes_on_in_order_when_the_buffers_run_out) {
    use_ring(0, 2);
    gather(2);
    read_from(&crowd[1], "hoard", 5);
    read_from(&crowd[0], "warm", 4);
    for (size_t sent = 0; sent < 30000; sent += 10000) {
        put_numbered(&crowd[0].far, sent, 10000);
        turn();
    }
    expect_numbered(&crowd[0].near, 30000);
    read_from(&crowd[0], "next", 4);
    expect_text(&crowd[1].near, "d");
    disperse(2);
}

TEST(a_reset_comes_after_the_bytes_that_came_with_it) {
    const struct linger none = {.l_onoff = 1};
    char byte;
    use_ring(0, 0);
    gather(1);
    read_from(&crowd[0], "warm", 4);
    put(&crowd[0].far, "last", 4);
    assert_int_equal(setsockopt(fd_of(&crowd[0].far), SOL_SOCKET, SO_LINGER, &none, sizeof none),
                     0);
    close_tcp(&crowd[0].far);
    expect_text(&crowd[0].near, "last");
    async_read_t read = async_read(&crowd[0].near.stream, &byte, 1);
    assert_int_equal(finish(read), ASYNC_ECONNRESET);
    disperse(1);
}

/* More than a ring of 8 holds, and than the buffers that it starts with. */
TEST(a_crowd_is_answered_in_batches) {
    enum { COUNT = 100, ROUNDS = 6 };
    use_ring(8, 0);
    gather(COUNT);
    for (int round = 0; round < ROUNDS; round++) {
        if (round == ROUNDS - 1) system_calls = 0;
        for (int i = 0; i < COUNT; i++) start_read(&crowd[i]);
        turn();
        for (int i = 0; i < COUNT; i++) put(&crowd[i].far, &i, sizeof i);
        turn();
        for (struct member *member = crowd; member < crowd + COUNT; member++) {
            assert_int_equal(finish(member->read), 0);
            member->write = async_write(&member->near.stream, &member->number, member->read.out);
            (void)async_future_poll(&member->write.future, hand);
        }
        for (int i = 0, echoed; i < COUNT; i++) {
            if (!async_future_is_done(&crowd[i].write.future)) (void)finish(crowd[i].write);
            assert_int_equal(crowd[i].write.error, 0);
            assert_true(is_readable(fd_of(&crowd[i].far), 10000));
            assert_int_equal(read(fd_of(&crowd[i].far), &echoed, sizeof echoed), sizeof echoed);
            assert_int_equal(echoed, i);
        }
    }
    assert_in_range(system_calls, 0, COUNT / 2);
    disperse(COUNT);
}

/* The rest of the stream is there for whoever is given the descriptor. */
static void expect_exact_read(struct member *member) {
    char rest[8];
    read_from(member, "headbody", 8);
    turn();
    assert_int_equal(read(fd_of(&member->near), rest, sizeof rest), 4);
    assert_memory_equal(rest, "body", 4);
}

TEST(auto_reads_ahead_only_later_and_never_on_an_adopted_connection) {
    reopen_or_skip(automatic);
    gather(2);
    int fd = dup(fd_of(&crowd[1].near));
    close_tcp(&crowd[1].near);
    assert_int_equal(async_tcp_adopt(&crowd[1].near, fd), 0);
    for (int i = 0; i < 40; i++) expect_exact_read(&crowd[1]);
    for (int i = 0; i < EXACT_READS; i++) expect_exact_read(&crowd[0]);
    read_from(&crowd[0], "headbody", 8);
    assert_int_equal(queued(&crowd[0].near, FIONREAD), 0);
    expect_text(&crowd[0].near, "body");
    disperse(2);
}

/* With one buffer, the trial of a multishot receive fails as it does on an older kernel. */
TEST(without_multishot_auto_takes_epoll_and_a_named_ring_receives_singly) {
    reopen_or_skip((async_reactor_options_t){.io_uring_buffers = 1, .one_thread = true});
    assert_string_equal(async_reactor_backend(&runtime.reactor), "epoll");
    use_ring(0, 1);
    gather(1);
    for (int i = 0; i < 3; i++) read_from(&crowd[0], "each", 4);
    put(&crowd[0].far, "left", 4);
    assert_true(is_readable(fd_of(&crowd[0].near), 10000));
    turn();
    assert_int_equal(queued(&crowd[0].near, FIONREAD), 4);
    expect_text(&crowd[0].near, "left");
    disperse(1);
}

static struct {
    int wait_error, read_error, close_error;
    async_notify_t done;
} visit;

static void *use_from_elsewhere(void *unused) {
    char bytes[4];
    async_read_t read = async_read(&crowd[0].near.stream, bytes, sizeof bytes);
    async_close_t close = async_tcp_close(&crowd[0].near);
    visit.read_error = async_block_on(&read.future);
    visit.close_error = async_block_on(&close.future);
    async_notify_one(&visit.done);
    return unused;
}

static void *wait_elsewhere(void *unused) {
    visit.wait_error = async_park_wait(&runtime.reactor.park, 0);
    return unused;
}

TEST(another_thread_may_use_its_sockets_but_not_run_it) {
    pthread_t thread;
    use_ring(0, 0);
    gather(1);
    read_from(&crowd[0], "warm", 4);
    assert_int_equal(pthread_create(&thread, NULL, wait_elsewhere, NULL), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(visit.wait_error, ASYNC_EINVAL);
    assert_int_equal(async_runtime_descriptor(&runtime), -1);

    put(&crowd[0].far, "more", 4);
    assert_int_equal(pthread_create(&thread, NULL, use_from_elsewhere, NULL), 0);
    async_notify_wait_t done = async_notify_wait(&visit.done);
    assert_int_equal(net_block_on(&done.future), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(visit.read_error, 0);
    assert_int_equal(visit.close_error, 0);
    expect_end(&crowd[0].far);
    disperse(1);
}

TEST(workers_are_refused) {
    static async_pool_worker_t workers[1];
    async_runtime_t pooled;
    async_runtime_options_t options = {.reactor = automatic, .workers = workers, .worker_count = 1};
    assert_int_equal(async_runtime_init(&pooled, &options), ASYNC_EINVAL);
    assert_int_equal(async_runtime_close(&pooled, 0), 0);
}

static int note_backend(void *name, async_context_t *cx) {
    *(const char **)name = async_reactor_backend(cx->reactor);
    return 0;
}

static bool main_takes(const char *backend, const async_runtime_options_t *options) {
    const char *name = "";
    async_poll_fn_t note = async_poll_fn(note_backend, NULL, (void *)&name);
    return async_runtime_main(&note.future, options) == 0 && strcmp(name, backend) == 0;
}

TEST(runtime_main_takes_it_unless_it_has_workers_or_is_refused) {
    static const int refusals[] = {EPERM, ENOSYS, EINVAL, ENOMEM};
    static async_pool_worker_t workers[1];
    reopen_or_skip((async_reactor_options_t){0});
    assert_string_equal(async_reactor_backend(&runtime.reactor), "epoll");
    assert_true(main_takes("io_uring", NULL));
    assert_true(
        main_takes("epoll", &(async_runtime_options_t){.workers = workers, .worker_count = 1}));
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        setup_failure = refusals[i];
        assert_true(main_takes("epoll", NULL));
    }
    /* As a kernel that knows only the ring for any thread. */
    setup_failure = EINVAL;
    assert_true(main_takes("io_uring", &(async_runtime_options_t){.reactor.backend = "io_uring"}));
}

TEST(runtime_main_survives_a_filter_that_kills_for_io_uring) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_uring_setup, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT_OF(rules), rules};
    pid_t child = fork();
    if (child == 0) {
        if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) ||
            prctl(PR_SET_SECCOMP, (unsigned long)SECCOMP_MODE_FILTER, &filter))
            _exit(77);
        _exit(!main_takes("epoll", NULL));
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 77) {
        print_message("this system takes no seccomp filter\n");
        skip();
    }
    assert_int_equal(status, 0);
}

/* In a child: waits for a client and for bytes, and is killed at it. */
static void listen_and_die(async_address_t address) {
    reopen(automatic);
    gather(1);
    start_read(&crowd[0]);
    async_tcp_listener_t doomed;
    async_tcp_accept_t accept = async_tcp_accept(&doomed);
    if (async_tcp_listen(&doomed, &runtime.reactor, address, NULL) == 0 &&
        async_future_poll(&accept.future, hand) == ASYNC_PENDING &&
        async_park_wait(&runtime.reactor.park, 0) == 0)
        (void)raise(SIGKILL);
    _exit(1);
}

TEST(a_killed_servers_port_is_free_at_once) {
    async_tcp_listener_t successor;
    async_address_t address = async_address_loopback(ASYNC_IPV4, 0);
    reopen_or_skip(automatic);
    assert_int_equal(async_tcp_listen(&successor, &runtime.reactor, address, NULL), 0);
    assert_int_equal(async_tcp_listener_address(&successor, &address), 0);
    async_close_t close = async_tcp_listener_close(&successor);
    assert_int_equal(finish(close), 0);
    close = async_tcp_listener_close(&listener);
    assert_int_equal(finish(close), 0);

    int status = -1;
    pid_t child = fork();
    if (child == 0) listen_and_die(address);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    assert_int_equal(async_tcp_listen(&listener, &runtime.reactor, address, NULL), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NET_TEST(an_unread_connection_takes_few_buffers_and_loses_nothing),
        NET_TEST(a_stream_goes_on_in_order_when_the_buffers_run_out),
        NET_TEST(a_reset_comes_after_the_bytes_that_came_with_it),
        NET_TEST(a_crowd_is_answered_in_batches),
        NET_TEST(auto_reads_ahead_only_later_and_never_on_an_adopted_connection),
        NET_TEST(without_multishot_auto_takes_epoll_and_a_named_ring_receives_singly),
        NET_TEST(workers_are_refused),
        NET_TEST(runtime_main_takes_it_unless_it_has_workers_or_is_refused),
        NET_TEST(runtime_main_survives_a_filter_that_kills_for_io_uring),
        NET_TEST(a_killed_servers_port_is_free_at_once),
        NET_TEST(another_thread_may_use_its_sockets_but_not_run_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
