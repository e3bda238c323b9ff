/* SPDX-License-Identifier: MIT */
/* macOS and the BSDs: the monotonic clock, and a futex made of POSIX threads' parts.
 *
 * A sleeper lists itself in the bucket for its word's address, and waits on a condition variable of
 * its own. The bucket's mutex guards the list and is held while the word is compared, so a wake
 * that follows a change of the word either finds the sleeper or is not needed. The buckets hold
 * nothing while no thread sleeps.
 */
#include "platform.h"
#include <errno.h>
#include <libasync/internal/list.h>
#include <libasync/internal/port.h>
#include <pthread.h>
#include <time.h>

enum { BUCKET_COUNT = 61 }; /* a prime, since stacks lie a power of two apart */

/* Keeps a deadline within time_t. Whoever parks waits again for the rest. */
#define LONGEST_WAIT_NS ASYNC_SECONDS(24 * 60 * 60)

typedef struct {
    async__link_t link;
    uintptr_t address;
    pthread_cond_t woken;
} sleeper_t;

typedef struct {
    pthread_mutex_t mutex;
    async__list_t sleepers;
} bucket_t;

static bucket_t buckets[BUCKET_COUNT];

static struct timespec timespec_of(int64_t ns) {
    return (struct timespec){.tv_sec = (time_t)(ns / ASYNC_SECONDS(1)),
                             .tv_nsec = (long)(ns % ASYNC_SECONDS(1))};
}

#ifdef __APPLE__
/* The clock that its kernel's timeouts follow. Its CLOCK_MONOTONIC has only microseconds. */
#define HOST_CLOCK CLOCK_UPTIME_RAW

static int condition_init(pthread_cond_t *condition) { return pthread_cond_init(condition, NULL); }

static int condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t timeout_ns) {
    struct timespec timeout = timespec_of(timeout_ns);
    return pthread_cond_timedwait_relative_np(condition, mutex, &timeout);
}
#else
#define HOST_CLOCK CLOCK_MONOTONIC

static int condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    int number = pthread_condattr_init(&attributes);
    if (number) return number;
    number = pthread_condattr_setclock(&attributes, HOST_CLOCK);
    if (!number) number = pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
    return number;
}

static int condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t timeout_ns) {
    struct timespec deadline = timespec_of(async_host_now() + timeout_ns);
    return pthread_cond_timedwait(condition, mutex, &deadline);
}
#endif

int64_t async_host_now(void) {
    struct timespec now;
    if (clock_gettime(HOST_CLOCK, &now) != 0)
        ASYNC_PANIC("cannot read the monotonic clock: allow clock_gettime");
    return (int64_t)now.tv_sec * ASYNC_SECONDS(1) + now.tv_nsec;
}

static void empty_buckets(void) {
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        buckets[i] = (bucket_t){.mutex = PTHREAD_MUTEX_INITIALIZER};
}

/* A forked child has none of the threads that sleep in a bucket or hold its mutex. */
static void prepare_buckets(void) {
    empty_buckets();
    (void)pthread_atfork(NULL, NULL, empty_buckets);
}

static bucket_t *lock_bucket(uintptr_t address) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    bucket_t *bucket = &buckets[address % BUCKET_COUNT];
    pthread_once(&once, prepare_buckets);
    pthread_mutex_lock(&bucket->mutex);
    return bucket;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): other systems' calls take no const */
int async__address_wait(uint32_t *word, uint32_t expected, int64_t timeout_ns) {
    sleeper_t sleeper = {.address = (uintptr_t)word};
    int number = condition_init(&sleeper.woken);
    if (number) return ASYNC_EOS(number);
    bucket_t *bucket = lock_bucket(sleeper.address);
    if (async__load(word, RELAXED) == expected) {
        async__list_push(&bucket->sleepers, &sleeper.link);
        number = condition_wait(&sleeper.woken, &bucket->mutex,
                                timeout_ns < LONGEST_WAIT_NS ? timeout_ns : LONGEST_WAIT_NS);
        async__list_remove(&bucket->sleepers, &sleeper.link);
    }
    pthread_mutex_unlock(&bucket->mutex);
    pthread_cond_destroy(&sleeper.woken);
    return number == 0 || number == ETIMEDOUT ? 0 : ASYNC_EOS(number);
}

void async__address_wake(uintptr_t address) {
    bucket_t *bucket = lock_bucket(address);
    for (async__link_t *link = bucket->sleepers.first; link; link = link->next) {
        sleeper_t *sleeper = ASYNC_CONTAINER_OF(link, sleeper_t, link);
        if (sleeper->address == address) pthread_cond_signal(&sleeper->woken);
    }
    pthread_mutex_unlock(&bucket->mutex);
}
