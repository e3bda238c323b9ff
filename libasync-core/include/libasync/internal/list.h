/* SPDX-License-Identifier: MIT */
/* Intrusive doubly linked lists. A zeroed list is empty. */
#ifndef LIBASYNC_INTERNAL_LIST_H
#define LIBASYNC_INTERNAL_LIST_H

#include <libasync/base.h>
#include <libasync/internal/assert.h>

static inline void async__list_push(async__list_t *list, async__link_t *link) {
    ASYNC__ASSERT(list->last ? list->first && !list->last->next : !list->first);
    ASYNC__ASSERT(link != list->last);
    link->next = NULL;
    link->prev = list->last;
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
}

static inline void async__list_remove(async__list_t *list, async__link_t *link) {
    ASYNC__ASSERT((link->prev ? link->prev->next : list->first) == link);
    ASYNC__ASSERT((link->next ? link->next->prev : list->last) == link);
    *(link->prev ? &link->prev->next : &list->first) = link->next;
    *(link->next ? &link->next->prev : &list->last) = link->prev;
    link->next = link->prev = NULL;
}

/* For a list that is not empty. The link that it removes keeps its `next`. */
static inline void async__list_remove_first(async__list_t *list) {
    async__link_t *next = list->first->next;
    list->first = next;
    *(next ? &next->prev : &list->last) = NULL;
}

/* Removes and returns the first link, or NULL. */
static inline async__link_t *async__list_pop(async__list_t *list) {
    async__link_t *link = list->first;
    if (link) async__list_remove(list, link);
    return link;
}

#endif
