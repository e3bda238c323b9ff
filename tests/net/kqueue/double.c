/* SPDX-License-Identifier: MIT */
/* A test double of kqueue over epoll. Where systems differ, it takes the harsher behaviour:
 *
 * - Each filter has events of its own, and one that is added while its condition holds reports it.
 * - EV_EOF comes as soon as the peer has closed, with bytes still buffered. Urgent data has no
 * sign.
 * - A filter for a direction that the descriptor lacks is EINVAL, a write filter on a pipe with no
 *   reader is EPIPE, and a change to a filter that is not there is ENOENT.
 * - A change replaces the filter's `udata`. A call that answers a change takes no events.
 * - A timeout of more than a day is EINVAL.
 * - A forked child has no queues, and their numbers are free.
 *
 * A test may name a system in `double_system`, for its own quirks, here and in system.c:
 *
 * - NetBSD: a write filter on a pipe with no reader is EBADF. A pipe's write end takes a read
 *   filter, and only that one hears of the reader's close.
 * - macOS: no filter hears that the other end of a named FIFO has closed.
 *
 * Unlike the real thing, it wants a filter deleted before its descriptor is closed, and leaves an
 * event's `data` and `fflags` at 0. It has one user event, with ident 0, and each timer fires once.
 *
 * A queue is an epoll set that holds a further set for each filter. One mutex guards everything.
 */
#include "system.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/event.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/timerfd.h>

enum { USER, READ, WRITE, TIMER, FILTER_COUNT, BATCH_SIZE = 256, LONGEST_WAIT_S = 24 * 60 * 60 };

static const short filters[FILTER_COUNT] = {EVFILT_USER, EVFILT_READ, EVFILT_WRITE, EVFILT_TIMER};

typedef struct {
    bool added, enabled, clears;
    int timer;
    void *udata;
} note_t;

typedef struct queue {
    struct queue *next;
    int fd, trigger, sets[FILTER_COUNT];
    note_t (*notes)[FILTER_COUNT]; /* by ident */
    size_t capacity;
    int turn; /* the filter that reports first */
} queue_t;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static queue_t *queues;
static struct {
    short filter;
    int number, enablings;
} failure;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

static int fail_with(int number) {
    errno = number;
    return -1;
}

static queue_t **find(int fd) {
    queue_t **link = &queues;
    while (*link && (*link)->fd != fd) link = &(*link)->next;
    return link;
}

static void destroy(queue_t **link) {
    queue_t *queue = *link;
    *link = queue->next;
    for (int i = 0; i < FILTER_COUNT; i++) (close)(queue->sets[i]);
    (close)(queue->trigger);
    (close)(queue->fd);
    free(queue->notes);
    free(queue);
}

static void leave_parent(void) {
    while (queues) destroy(&queues);
    unlock();
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(lock, unlock, leave_parent);
}

int kqueue(void) {
    queue_t *queue = calloc(1, sizeof *queue);
    if (!queue) return fail_with(ENOMEM);
    lock();
    int fd = queue->fd = epoll_create1(0);
    queue->trigger = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    for (int i = 0; i < FILTER_COUNT; i++) {
        queue->sets[i] = epoll_create1(EPOLL_CLOEXEC);
        if (queue->sets[i] < 0 || queue->trigger < 0 ||
            epoll_ctl(fd, EPOLL_CTL_ADD, queue->sets[i], &(struct epoll_event){.events = EPOLLIN}))
            fd = -1;
    }
    queue->next = queues;
    queues = queue;
    if (fd < 0) destroy(&queues);
    unlock();
    return fd < 0 ? fail_with(EMFILE) : fd;
}

int kqueue_double_close(int fd) {
    lock();
    queue_t **link = find(fd);
    bool is_queue = *link != NULL;
    if (is_queue) destroy(link);
    unlock();
    return is_queue ? 0 : (close)(fd);
}

static note_t *note_of(queue_t *queue, size_t ident, int filter) {
    if (ident >= queue->capacity) {
        size_t capacity = 2 * ident + 1;
        void *notes = realloc(queue->notes, capacity * sizeof *queue->notes);
        if (!notes) abort();
        queue->notes = notes;
        memset(queue->notes + queue->capacity, 0,
               (capacity - queue->capacity) * sizeof *queue->notes);
        queue->capacity = capacity;
    }
    return &queue->notes[ident][filter];
}

/* These return 0 or an errno. */

static int check_addition(int fd, int filter) {
    if (failure.filter == filters[filter]) {
        failure.filter = 0;
        return failure.number;
    }
    if (filter == USER) return 0;
    struct stat status;
    struct pollfd entry = {.fd = fd};
    if (fstat(fd, &status)) return errno;
    bool netbsd_pipe = double_system == DOUBLE_NETBSD && S_ISFIFO(status.st_mode);
    if (filter == READ && netbsd_pipe) return 0;
    if ((fcntl(fd, F_GETFL) & O_ACCMODE) == (filter == READ ? O_WRONLY : O_RDONLY)) return EINVAL;
    bool widowed = filter == WRITE && S_ISFIFO(status.st_mode) && poll(&entry, 1, 0) == 1;
    return !widowed ? 0 : netbsd_pipe ? EBADF : EPIPE;
}

static int delete_timer(note_t *note) {
    if (!note->added) return ENOENT;
    note->added = false;
    return (close)(note->timer) ? errno : 0;
}

static int change_timer(queue_t *queue, note_t *note, const struct kevent *change) {
    int number = delete_timer(note);
    if (change->flags & EV_DELETE) return number;
    if (!(change->flags & EV_ADD) || !(change->flags & EV_ONESHOT)) return EINVAL;
    struct itimerspec delay = {
        .it_value = {(time_t)(change->data / 1000), (long)(change->data % 1000 * 1000000)}};
    struct epoll_event event = {.events = EPOLLIN, .data.fd = (int)change->ident};
    *note = (note_t){.added = true,
                     .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
                     .udata = change->udata};
    if (timerfd_settime(note->timer, 0, &delay, NULL)) return errno;
    return epoll_ctl(queue->sets[TIMER], EPOLL_CTL_ADD, note->timer, &event) ? errno : 0;
}

static int set_enabled(queue_t *queue, int ident, int filter, bool enabled) {
    static const uint32_t interests[FILTER_COUNT] = {EPOLLIN, EPOLLIN | EPOLLRDHUP, EPOLLOUT};
    note_t *note = note_of(queue, (size_t)ident, filter);
    struct epoll_event event = {.events = interests[filter] | (note->clears ? EPOLLET : 0),
                                .data.fd = ident};
    if (note->enabled == enabled) return 0;
    note->enabled = enabled;
    int failed = epoll_ctl(queue->sets[filter], enabled ? EPOLL_CTL_ADD : EPOLL_CTL_DEL,
                           filter == USER ? queue->trigger : ident, &event);
    return failed ? errno : 0;
}

static int apply(queue_t *queue, const struct kevent *change) {
    int filter = 0, ident = (int)change->ident;
    while (filter < FILTER_COUNT && filters[filter] != change->filter) filter++;
    if (filter == FILTER_COUNT || (filter == USER && ident != 0)) return EINVAL;
    if (ident < 0) return EBADF;

    note_t *note = note_of(queue, change->ident, filter);
    if (filter == TIMER) return change_timer(queue, note, change);
    if (filter == WRITE && (change->flags & EV_ENABLE) && failure.enablings > 0) {
        failure.enablings--;
        return ENOMEM;
    }
    if (!note->added) {
        int number = change->flags & EV_ADD ? check_addition(ident, filter) : ENOENT;
        if (number) return number;
        note->clears = change->flags & EV_CLEAR;
    }
    note->added = !(change->flags & EV_DELETE);
    note->udata = change->udata;
    if (filter == USER && (change->fflags & NOTE_TRIGGER)) eventfd_write(queue->trigger, 1);
    if (change->flags & (EV_DELETE | EV_DISABLE)) return set_enabled(queue, ident, filter, false);
    return change->flags & (EV_ADD | EV_ENABLE) ? set_enabled(queue, ident, filter, true) : 0;
}

/* Returns how many answers it stored, or -1 for an error that had no room. */
static int apply_all(queue_t *queue, const struct kevent *changes, int count,
                     struct kevent *answers, int room) {
    int answered = 0;
    for (int i = 0; i < count; i++) {
        int number = apply(queue, &changes[i]);
        if (!number && !(changes[i].flags & EV_RECEIPT)) continue;
        if (answered == room) return number ? fail_with(number) : answered;
        answers[answered] = changes[i];
        answers[answered].flags = EV_ERROR;
        answers[answered++].data = number;
    }
    return answered;
}

static bool is_unheard(int fd, int filter, uint32_t events) {
    struct stat status;
    if (double_system == DOUBLE_NETBSD && filter == WRITE && (events & EPOLLERR))
        return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
    bool only_ended = filter == READ ? !(events & EPOLLIN) : filter == WRITE && (events & EPOLLERR);
    return only_ended && double_hides_end(fd);
}

static int collect(queue_t *queue, struct kevent *events, int room) {
    struct epoll_event batch[BATCH_SIZE];
    int count = 0;
    if (room > BATCH_SIZE) room = BATCH_SIZE;
    queue->turn = (queue->turn + 1) % FILTER_COUNT;
    for (int step = 0; step < FILTER_COUNT && count < room; step++) {
        int filter = (queue->turn + step) % FILTER_COUNT;
        int found = epoll_wait(queue->sets[filter], batch, room - count, 0);
        for (int i = 0; i < found; i++) {
            size_t ident = (size_t)batch[i].data.fd;
            if (is_unheard(batch[i].data.fd, filter, batch[i].events)) continue;
            if (filter == TIMER) delete_timer(note_of(queue, ident, filter));
            bool widowed =
                (double_system == DOUBLE_NETBSD || filter == WRITE) && (batch[i].events & EPOLLERR);
            bool ended = widowed || (batch[i].events & (EPOLLRDHUP | EPOLLHUP));
            EV_SET(&events[count++], ident, filters[filter], ended ? EV_EOF : 0, 0, 0,
                   note_of(queue, ident, filter)->udata);
        }
    }
    return count;
}

/* An event that has gone by the time it is collected restarts the timeout. */
static int await_events(queue_t *queue, struct kevent *events, int room,
                        const struct timespec *timeout) {
    for (;;) {
        int count = collect(queue, events, room);
        if (count > 0 || (timeout && timeout->tv_sec == 0 && timeout->tv_nsec == 0)) return count;
        unlock();
        int ready = ppoll(&(struct pollfd){.fd = queue->fd, .events = POLLIN}, 1, timeout, NULL);
        lock();
        if (ready <= 0) return ready;
    }
}

int kevent(int fd, const struct kevent *changes, int change_count, struct kevent *events,
           int event_count, const struct timespec *timeout) {
    if (timeout && (timeout->tv_sec < 0 || timeout->tv_sec > LONGEST_WAIT_S ||
                    timeout->tv_nsec < 0 || timeout->tv_nsec > 999999999))
        return fail_with(EINVAL);
    lock();
    queue_t *queue = *find(fd);
    int count =
        queue ? apply_all(queue, changes, change_count, events, event_count) : fail_with(EBADF);
    if (count == 0 && event_count > 0) count = await_events(queue, events, event_count, timeout);
    unlock();
    return count;
}

void kqueue_double_fail(short filter, int number) {
    lock();
    failure.filter = filter;
    failure.number = number;
    unlock();
}

void kqueue_double_fail_enabling(int count) {
    lock();
    failure.enablings = count;
    unlock();
}

int kqueue_double_filter_count(int fd) {
    int count = 0;
    lock();
    const queue_t *queue = *find(fd);
    for (size_t i = 0; queue && i < queue->capacity; i++)
        for (int filter = READ; filter <= TIMER; filter++) count += queue->notes[i][filter].added;
    unlock();
    return count;
}
