/* SPDX-License-Identifier: MIT */
#include <libasync/error.h>
#include <libasync/internal/thread.h>
#include <windows.h>

static DWORD WINAPI thread_main(void *argument) {
    async__thread_t *thread = argument;
    thread->run(thread->data);
    return 0;
}

int async__thread_start(async__thread_t *thread, void (*run)(void *data), void *data) {
    thread->run = run;
    thread->data = data;
    HANDLE handle = CreateThread(NULL, 0, thread_main, thread, 0, NULL);
    if (!handle) {
        int number = (int)GetLastError();
        bool exhausted = number == ERROR_NOT_ENOUGH_MEMORY || number == ERROR_COMMITMENT_LIMIT;
        return exhausted ? ASYNC_ENOMEM : ASYNC_EOS(number);
    }
    thread->handle = (uintptr_t)handle;
    return 0;
}

void async__thread_join(async__thread_t *thread) {
    WaitForSingleObject((HANDLE)thread->handle, INFINITE);
    CloseHandle((HANDLE)thread->handle);
}
