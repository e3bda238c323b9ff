/* SPDX-License-Identifier: MIT */
/* The timer queue of a host: a hierarchical wheel on exact nanoseconds.
 *
 * Read a time as digits in base 64. A timer's level is the highest digit in which its deadline
 * differs from the queue's time, and its slot is the deadline's digit there. So every occupied
 * bucket lies wholly in the future, and lower levels and then lower slots come sooner. When time
 * moves, the buckets that it has passed are due whole, and only the one that it has entered is
 * sorted again, into lower levels.
 *
 * Each list is a ring through its head. A bucket's head means nothing while its bit is clear.
 */
#include "queue.h"

enum { DIGIT_BITS = 6, SLOTS = 1 << DIGIT_BITS };

/* A bucket of up to this many timers is searched, which saves waking early to sort it. */
enum { SEARCH_LIMIT = 8 };

/* Beyond so many lists, the misses no longer overlap; beyond so many steps, the cache is full. */
enum { WARMED_LISTS = 8, WARMED_STEPS = 16384 };

static void ring_init(async__link_t *head) { head->next = head->prev = head; }

/* Appends the chain from `first` to `last`. */
static void ring_append(async__link_t *head, async__link_t *first, async__link_t *last) {
    first->prev = head->prev;
    head->prev->next = first;
    last->next = head;
    head->prev = last;
}

static void ring_unlink(async__link_t *link) {
    ASYNC__ASSERT(link->prev->next == link && link->next->prev == link);
    link->prev->next = link->next;
    link->next->prev = link->prev;
    link->next = link->prev = NULL;
}

static async__timer_t *timer_of(async__link_t *link) {
    return ASYNC_CONTAINER_OF(link, async__timer_t, link);
}

static async__timer_t *ring_pop(async__link_t *head) {
    async__link_t *link = head->next;
    if (link == head) return NULL;
    ring_unlink(link);
    return timer_of(link);
}

/* The earliest deadline in a ring, or `otherwise_ns` if it has more than `limit` timers. */
static int64_t ring_earliest(const async__link_t *head, size_t limit, int64_t otherwise_ns) {
    int64_t earliest_ns = ASYNC_FOREVER;
    for (async__link_t *link = head->next; link != head; link = link->next) {
        if (limit-- == 0) return otherwise_ns;
        if (timer_of(link)->deadline_ns < earliest_ns) earliest_ns = timer_of(link)->deadline_ns;
    }
    return earliest_ns;
}

static uint64_t bit(size_t slot) { return (uint64_t)1 << slot; }

static size_t lowest_slot(uint64_t slots) { return (size_t)__builtin_ctzll(slots); }

/* The highest digit in which two different times differ. */
static size_t level_between(int64_t a_ns, int64_t b_ns) {
    return (size_t)(63 - __builtin_clzll((uint64_t)a_ns ^ (uint64_t)b_ns)) / DIGIT_BITS;
}

static size_t digit(int64_t time_ns, size_t level) {
    return (size_t)((uint64_t)time_ns >> (level * DIGIT_BITS)) % SLOTS;
}

void async__queue_init(async__queue_t *queue) {
    queue->now_ns = 0;
    ring_init(&queue->due);
    for (size_t level = 0; level < ASYNC__WHEEL_LEVELS; level++) queue->occupied[level] = 0;
}

/* The head of a bucket that is about to get a timer. */
static async__link_t *occupy(async__queue_t *queue, size_t level, size_t slot) {
    async__link_t *head = &queue->buckets[level * SLOTS + slot];
    if (!(queue->occupied[level] & bit(slot))) ring_init(head);
    queue->occupied[level] |= bit(slot);
    return head;
}

void async__queue_insert(async__queue_t *queue, async__timer_t *timer) {
    ASYNC__ASSERT(timer->deadline_ns >= 0 && timer->deadline_ns < ASYNC_FOREVER);
    async__link_t *head = &queue->due;
    if (timer->deadline_ns > queue->now_ns) {
        size_t level = level_between(timer->deadline_ns, queue->now_ns);
        head = occupy(queue, level, digit(timer->deadline_ns, level));
    }
    ring_append(head, &timer->link, &timer->link);
}

void async__queue_remove(async__queue_t *queue, async__timer_t *timer) {
    async__link_t *head = timer->link.next;
    bool was_only = head == timer->link.prev;
    ring_unlink(&timer->link);
    if (!was_only || head == &queue->due) return;
    size_t bucket = (size_t)(head - queue->buckets);
    ASYNC__ASSERT(bucket < ASYNC__WHEEL_BUCKETS);
    ASYNC__ASSERT(queue->occupied[bucket / SLOTS] & bit(bucket % SLOTS));
    queue->occupied[bucket / SLOTS] &= ~bit(bucket % SLOTS);
}

/* Both ends, since a timer may lie across two cache lines. */
static ASYNC__INLINE void prefetch_timer(async__link_t *link) {
    __builtin_prefetch(link, 1);
    __builtin_prefetch(&timer_of(link)->waker.tag, 1);
}

/* A walk of one list waits for memory at each step. This walks several from both ends at once, so
 * that their misses overlap, and whoever then fires the timers finds them in the cache. */
static void warm(async__link_t *heads, uint64_t slots) {
    async__link_t *fronts[WARMED_LISTS], *backs[WARMED_LISTS];
    size_t count = 0;
    for (; slots && count < WARMED_LISTS; slots &= slots - 1, count++) {
        fronts[count] = heads[lowest_slot(slots)].next;
        backs[count] = heads[lowest_slot(slots)].prev;
    }
    for (size_t steps = 0; count > 0 && steps < WARMED_STEPS; steps += count) {
        for (size_t i = 0; i < count; i++) {
            async__link_t *front = fronts[i], *back = backs[i];
            __builtin_prefetch((void *)timer_of(front)->waker.tag, 1);
            __builtin_prefetch((void *)timer_of(back)->waker.tag, 1);
            if (front == back || front->next == back) {
                count--;
                fronts[i] = fronts[count];
                backs[i] = backs[count];
                continue;
            }
            prefetch_timer(fronts[i] = front->next);
            prefetch_timer(backs[i] = back->prev);
        }
    }
}

/* Makes the buckets among `slots` due, whole. */
static void expire(async__queue_t *queue, size_t level, uint64_t slots) {
    slots &= queue->occupied[level];
    queue->occupied[level] &= ~slots;
    if (slots) warm(&queue->buckets[level * SLOTS], slots);
    for (; slots; slots &= slots - 1) {
        async__link_t *head = &queue->buckets[level * SLOTS + lowest_slot(slots)];
        ring_append(&queue->due, head->next, head->prev);
    }
}

static void insert_all(async__queue_t *queue, async__link_t *head) {
    for (async__link_t *link = head->next, *next; link != head; link = next) {
        next = link->next;
        async__queue_insert(queue, timer_of(link));
    }
}

/* Sorts the bucket that time has entered into `level`, the one below it, and those below that.
 * Each step misses the cache, so it works from both ends at once. To keep their order, the timers
 * from the back wait in `tails`, by slot, until those from the front are in. */
static void cascade(async__queue_t *queue, async__link_t *entered, size_t level) {
    async__link_t tails[SLOTS];
    uint64_t used = 0;
    async__link_t *front = entered->next, *back = entered->prev;
    while (front != back && front->next != back) {
        async__link_t *next = front->next, *previous = back->prev;
        prefetch_timer(next);
        prefetch_timer(previous);
        size_t slot = digit(timer_of(back)->deadline_ns, level);
        if (!(used & bit(slot))) ring_init(&tails[slot]);
        used |= bit(slot);
        ring_append(tails[slot].next, back, back);
        async__queue_insert(queue, timer_of(front));
        front = next;
        back = previous;
    }
    async__queue_insert(queue, timer_of(front));
    if (back != front) async__queue_insert(queue, timer_of(back));

    for (; used; used &= used - 1) {
        size_t slot = lowest_slot(used);
        if (slot > digit(queue->now_ns, level))
            ring_append(occupy(queue, level, slot), tails[slot].next, tails[slot].prev);
        else
            insert_all(queue, &tails[slot]);
    }
}

void async__queue_advance(async__queue_t *queue, int64_t now_ns) {
    ASYNC__ASSERT(now_ns > queue->now_ns);
    size_t top = level_between(now_ns, queue->now_ns);
    size_t slot = digit(now_ns, top);
    queue->now_ns = now_ns;
    for (size_t level = 0; level < top; level++) expire(queue, level, UINT64_MAX);
    expire(queue, top, bit(slot) - 1);
    if (!(queue->occupied[top] & bit(slot))) return;

    queue->occupied[top] &= ~bit(slot);
    cascade(queue, &queue->buckets[top * SLOTS + slot], top ? top - 1 : 0);
}

async__timer_t *async__queue_pop_due(async__queue_t *queue) { return ring_pop(&queue->due); }

/* The earliest deadline if the first list has at most `limit` timers, and otherwise its start. */
static int64_t search_first(const async__queue_t *queue, size_t limit) {
    if (queue->due.next != &queue->due) return ring_earliest(&queue->due, limit, queue->now_ns);
    for (size_t level = 0; level < ASYNC__WHEEL_LEVELS; level++) {
        if (!queue->occupied[level]) continue;
        const async__link_t *head =
            &queue->buckets[level * SLOTS + lowest_slot(queue->occupied[level])];
        uint64_t member_ns = (uint64_t)timer_of(head->next)->deadline_ns;
        return ring_earliest(head, limit, (int64_t)(member_ns & ~(bit(level * DIGIT_BITS) - 1)));
    }
    return ASYNC_FOREVER;
}

int64_t async__queue_earliest(const async__queue_t *queue) { return search_first(queue, SIZE_MAX); }

int64_t async__queue_bound(const async__queue_t *queue) {
    return search_first(queue, SEARCH_LIMIT);
}

bool async__queue_same_place(const async__queue_t *queue, int64_t was_ns, int64_t is_ns) {
    return (uint64_t)(was_ns ^ is_ns) >> (level_between(was_ns, queue->now_ns) * DIGIT_BITS) == 0;
}
