/* SPDX-License-Identifier: MIT */
/* A fork during a process's first subscription to a signal must leave the child able to subscribe.
 * Each round has a process of its own, in which nothing has subscribed yet. */
#include "test.h"
#include <dlfcn.h>
#include <libasync/net.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic bool failed;

static bool succeeds(pid_t child) {
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void *fork_and_subscribe(void *unused) {
    static async_signal_t subscription;
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(async_signal_init(&subscription, SIGUSR2) != 0);
    }
    if (!succeeds(child)) failed = true;
    return unused;
}

static _Thread_local bool subscribing;

#ifdef __GLIBC__
/* glibc's pthread_atfork calls this. If the subscription registers fork handlers, the worst time
 * for a fork is just before, so one is made then. */
typedef void handler_t(void);
typedef int registrar_t(handler_t *prepare, handler_t *parent, handler_t *child, void *owner);
registrar_t register_handlers __asm__("__register_atfork");

/* A sanitizer calls it before it is ready. With no_sanitize alone, Clang's TSan traces the call. */
#if __has_attribute(disable_sanitizer_instrumentation)
__attribute__((disable_sanitizer_instrumentation))
#endif
__attribute__((no_sanitize("thread", "address", "undefined"))) int
register_handlers(handler_t *prepare, handler_t *parent, handler_t *child, void *owner) {
    pthread_t thread;
    if (subscribing && pthread_create(&thread, NULL, fork_and_subscribe, NULL) == 0)
        pthread_join(thread, NULL);
    registrar_t *real = __extension__(registrar_t *) dlsym(RTLD_NEXT, "__register_atfork");
    return real(prepare, parent, child, owner);
}
#endif

static bool race(void) {
    static async_signal_t subscription;
    pthread_t thread;
    if (pthread_create(&thread, NULL, fork_and_subscribe, NULL)) return false;
    subscribing = true;
    int error = async_signal_init(&subscription, SIGUSR1);
    return pthread_join(thread, NULL) == 0 && !error && !failed;
}

TEST(a_child_forked_meanwhile_can_subscribe) {
    for (int round = 0; round < 10; round++) {
        pid_t process = fork();
        if (process == 0) _exit(!race());
        assert_true(succeeds(process));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_child_forked_meanwhile_can_subscribe)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
