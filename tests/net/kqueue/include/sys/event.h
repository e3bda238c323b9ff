/* SPDX-License-Identifier: MIT */
/* The part of kqueue(2) that the back end uses, for Linux: see double.c. */
#ifndef TESTS_SYS_EVENT_H
#define TESTS_SYS_EVENT_H

#include <stdint.h>
#include <time.h>
#include <unistd.h>

struct kevent {
    uintptr_t ident;
    short filter;
    unsigned short flags;
    unsigned fflags;
    int64_t data;
    void *udata;
};

enum { EVFILT_READ = -1, EVFILT_WRITE = -2, EVFILT_TIMER = -7, EVFILT_USER = -11 };

enum {
    EV_ADD = 0x1,
    EV_DELETE = 0x2,
    EV_ENABLE = 0x4,
    EV_DISABLE = 0x8,
    EV_ONESHOT = 0x10,
    EV_CLEAR = 0x20,
    EV_RECEIPT = 0x40,
    EV_ERROR = 0x4000,
    EV_EOF = 0x8000
};

enum { NOTE_TRIGGER = 0x1000000 };

#define EV_SET(event, ...) (*(event) = (struct kevent){__VA_ARGS__})

int kqueue(void);
int kevent(int fd, const struct kevent *changes, int change_count, struct kevent *events,
           int event_count, const struct timespec *timeout);

/* A queue here is several descriptors, which have to go with it. */
int kqueue_double_close(int fd);
#define close(fd) kqueue_double_close(fd)

/* Makes the next addition of `filter` fail with `number`. */
void kqueue_double_fail(short filter, int number);

/* Makes the next `count` enablings of a write filter fail with ENOMEM. */
void kqueue_double_fail_enabling(int count);

/* How many read, write and timer filters the queue has. */
int kqueue_double_filter_count(int fd);

#endif
