/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <libasync/error.h>
#include <libasync/internal/thread.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

enum { STACK_STEP = 64 * 1024, USUAL_STACK = 8 * 1024 * 1024 };

static void *thread_main(void *argument) {
    async__thread_t *thread = argument;
    thread->run(thread->data);
    return NULL;
}

/* Faults stay unblocked: blocking them would keep a crash from its handler. */
static void fill_asynchronous_signals(sigset_t *set) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};
    sigfillset(set);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(set, faults[i]);
}

/* Code that fits the main thread's stack should fit ours, but musl gives a thread 128 KiB and macOS
 * 512. The size is a whole number of pages, and a larger default is kept. */
static void widen_stack(pthread_attr_t *attributes) {
    struct rlimit limit;
    size_t size, wanted = USUAL_STACK;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < USUAL_STACK)
        wanted = (size_t)limit.rlim_cur / STACK_STEP * STACK_STEP;
    if (pthread_attr_getstacksize(attributes, &size) == 0 && size < wanted)
        (void)pthread_attr_setstacksize(attributes, wanted);
}

static int create(pthread_t *handle, async__thread_t *thread) {
    pthread_attr_t attributes;
    int number = pthread_attr_init(&attributes);
    if (number) return number;
    widen_stack(&attributes);
    number = pthread_create(handle, &attributes, thread_main, thread);
    pthread_attr_destroy(&attributes);
    return number;
}

int async__thread_start(async__thread_t *thread, void (*run)(void *data), void *data) {
    sigset_t blocked, previous;
    pthread_t handle;
    thread->run = run;
    thread->data = data;
    fill_asynchronous_signals(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    int number = create(&handle, thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (number) return number == EAGAIN ? ASYNC_ENOMEM : ASYNC_EOS(number);
    thread->handle = (uintptr_t)handle;
    return 0;
}

void async__thread_join(async__thread_t *thread) { pthread_join((pthread_t)thread->handle, NULL); }
