/* SPDX-License-Identifier: MIT */
/* The cancel sweep over one library future.
 *
 * Each SWEEP() is a scenario that builds its future and runs it with sweep(), beside a partner who
 * acts twice. It then checks that the outcome is the truth. The scenario runs once for each point
 * at which the future can be dropped, and once undisturbed; and all that twice, with counted wakers
 * and with an executor's plain ones, which take the libraries' quick paths.
 *
 * A file of them needs no main(). Its place in meson.build decides whether it runs in the
 * simulator, on the system's descriptors and threads, or both. Both give it these:
 *
 *     EXPECT(condition), MUST(call)   check a truth, or a result of 0
 *     sweep(slot, action)             runs the subject, the partner and all tasks to their ends;
 *                                     says whether the subject succeeded, and was not cancelled
 *     await(slot), close_and_wait()   run another future, before or after
 *     at_once(slot)                   the same inside an action, for one that needs no peer
 *     start(task, future)             spawns one
 *     sweep_reactor()                 for listening and binding
 *     connect_pair(a, b)              makes a TCP connection
 */
#ifndef TESTS_SIM_SWEEP_H
#define TESTS_SIM_SWEEP_H

#include "test.h"
#include <stdio.h>
#include <string.h>

/* The partner's part. `turn` is 0 and then 1. */
typedef void action_t(int turn);

/* Tells every_future.py that a future of this type was dropped. */
static inline void record_drop(const async_future_t *future) {
    static const char *last;
    if (future->ops->name != last) printf("swept: %s\n", future->ops->name);
    last = future->ops->name;
}

/* A subject counts as swept once it is dropped after a poll that was Pending. Call this after
 * sweep() for a future that cannot be: one that never waits, or a child that never ends. */
#define count_if_cancelled(slot) \
    ((slot).error == ASYNC_ECANCELED ? record_drop(&(slot).future) : (void)0)

#ifdef SWEEP_REAL
#include "sweep_real.h"
#else
#include "sweep_simulated.h"
#endif

#define sweep(slot, action) sweep_future(&(slot).future, action)

static struct CMUnitTest sweeps[64];
static size_t sweep_count;

#define SWEEP(name)                                                          \
    static void name##_body(void);                                           \
    TEST(name) { sweep_scenario(name##_body); }                              \
    __attribute__((constructor)) static void name##_enrol(void) {            \
        if (sweep_count == COUNT_OF(sweeps)) ASYNC_PANIC("split this file"); \
        sweeps[sweep_count++] = (struct CMUnitTest)cmocka_unit_test(name);   \
    }                                                                        \
    static void name##_body(void)

int main(void) {
    return sweep_count == 0 || _cmocka_run_group_tests("sweeps", sweeps, sweep_count, NULL, NULL);
}

#endif
