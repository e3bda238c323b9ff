/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <libasync/error.h>
#include <libasync/internal/thread.h>
#include <pthread.h>
#include <signal.h>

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

int async__thread_start(async__thread_t *thread, void (*run)(void *data), void *data) {
    sigset_t blocked, previous;
    pthread_t handle;
    thread->run = run;
    thread->data = data;
    fill_asynchronous_signals(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    int number = pthread_create(&handle, NULL, thread_main, thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (number) return number == EAGAIN ? ASYNC_ENOMEM : ASYNC_EOS(number);
    thread->handle = (uintptr_t)handle;
    return 0;
}

void async__thread_join(async__thread_t *thread) { pthread_join((pthread_t)thread->handle, NULL); }
