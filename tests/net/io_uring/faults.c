/* SPDX-License-Identifier: MIT */
#include "faults.h"
#include <dlfcn.h>
#include <errno.h>
#include <liburing.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

int setup_failure, submit_failure, epoll_failure;
_Atomic int system_calls;

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

static int take(int *failure) {
    int number = *failure;
    *failure = 0;
    return number;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' are terse */
int io_uring_queue_init_params(unsigned entries, struct io_uring *ring,
                               struct io_uring_params *parameters) {
    if (setup_failure) return -take(&setup_failure);
    return REAL(io_uring_queue_init_params)(entries, ring, parameters);
}

int io_uring_submit(struct io_uring *ring) {
    system_calls++;
    return submit_failure ? -take(&submit_failure) : REAL(io_uring_submit)(ring);
}

int io_uring_submit_and_wait(struct io_uring *ring, unsigned count) {
    system_calls++;
    return submit_failure ? -take(&submit_failure) : REAL(io_uring_submit_and_wait)(ring, count);
}

int io_uring_submit_and_wait_timeout(struct io_uring *ring, struct io_uring_cqe **first,
                                     unsigned count, struct __kernel_timespec *limit,
                                     sigset_t *signals) {
    system_calls++;
    if (submit_failure) return -take(&submit_failure);
    return REAL(io_uring_submit_and_wait_timeout)(ring, first, count, limit, signals);
}

int epoll_create1(int flags) {
    if (!epoll_failure) return (int)syscall(SYS_epoll_create1, flags);
    errno = take(&epoll_failure);
    return -1;
}

int eventfd_write(int fd, eventfd_t value) {
    system_calls++;
    return write(fd, &value, sizeof value) < 0 ? -1 : 0;
}

ssize_t recv(int fd, void *buffer, size_t size, int flags) {
    system_calls++;
    return recvfrom(fd, buffer, size, flags, NULL, NULL);
}

ssize_t send(int fd, const void *data, size_t size, int flags) {
    system_calls++;
    return sendto(fd, data, size, flags, NULL, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
