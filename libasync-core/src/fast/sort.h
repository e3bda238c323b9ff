/* SPDX-License-Identifier: MIT */
/* Sorting a list of tasks by their `state`, for the fast run queue. A part of local.c. */
#ifndef LIBASYNC_FAST_SORT_H
#define LIBASYNC_FAST_SORT_H

#include <libasync/internal/assert.h>
#include <libasync/internal/port.h>
#include <libasync/task.h>

/* A list of more runs than FEW_RUNS is first distributed into buckets, and so is a bucket that is
 * likely to have more than MANY_RUNS. */
enum { FEW_RUNS = 8, MANY_RUNS = 32, BUCKET_BITS = 7, BUCKETS = 1 << BUCKET_BITS };

static uintptr_t state_of(const async_task_t *task) { return async__load(&task->state, RELAXED); }

/* Cuts off the ascending run that `*list` starts with, and returns it. */
static async_task_t *cut_run(async_task_t **list) {
    async_task_t *run = *list;
    async_task_t *last = run;
    if (!run) return NULL;
    while (last->next && state_of(last->next) >= state_of(last)) last = last->next;
    *list = last->next;
    last->next = NULL;
    return run;
}

/* Stores the merge of two runs at `tail`. Returns a link of it, from which its end can be found. */
static async_task_t **merge(async_task_t **tail, async_task_t *a, async_task_t *b) {
    while (a && b) {
        bool first = state_of(a) <= state_of(b);
        async_task_t *least = first ? a : b;
        *tail = least;
        tail = &least->next;
        a = first ? least->next : a;
        b = first ? b : least->next;
    }
    *tail = a ? a : b;
    return tail;
}

/* A natural merge sort in place: no recursion, and one pass for a nearly sorted queue. */
static async_task_t *merge_sort(async_task_t *list) {
    for (size_t merges = 2; merges > 1;) {
        async_task_t *rest = list;
        async_task_t **tail = &list;
        for (merges = 0; rest; merges++) {
            async_task_t *a = cut_run(&rest);
            async_task_t *b = cut_run(&rest);
            tail = merge(tail, a, b);
            if (rest)
                while (*tail) tail = &(*tail)->next;
        }
    }
    return list;
}

/* Every pass over a long list misses the cache at each task, so one pass distributes it into
 * buckets by ranges of state, which are short enough to stay cached while they are sorted. `lowest`
 * and `highest` bound the states. Each call that it makes of itself has a 128th of the `runs`.
 * NOLINTNEXTLINE(misc-no-recursion) */
static async_task_t *bucket_sort(async_task_t *list, uintptr_t lowest, uintptr_t highest,
                                 size_t runs) {
    async_task_t *buckets[BUCKETS];
    async_task_t **ends[BUCKETS];
    unsigned shift = 0;
    while ((highest - lowest) >> shift >= BUCKETS) shift++;
    for (size_t i = 0; i < BUCKETS; i++) ends[i] = &buckets[i];
    for (; list; list = list->next) {
        size_t bucket = (state_of(list) - lowest) >> shift;
        ASYNC__ASSERT(bucket < BUCKETS);
        *ends[bucket] = list;
        ends[bucket] = &list->next;
    }
    async_task_t **tail = &list;
    for (size_t i = 0; i < BUCKETS; i++) {
        *ends[i] = NULL;
        uintptr_t start = lowest + ((uintptr_t)i << shift);
        *tail = runs / BUCKETS > MANY_RUNS && buckets[i]
                    ? bucket_sort(buckets[i], start, start + (((uintptr_t)1 << shift) - 1),
                                  runs / BUCKETS)
                    : merge_sort(buckets[i]);
        while (*tail) tail = &(*tail)->next;
    }
    return list;
}

#endif
