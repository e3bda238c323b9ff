/* SPDX-License-Identifier: MIT */
/* Stands in for the system's getaddrinfo throughout one program, so that no look-up leaves it. */
#ifndef TESTS_NET_FAKE_NAMES_H
#define TESTS_NET_FAKE_NAMES_H

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

/* A look-up of "slow.test" posts `entered`, and answers once `gate` has been posted. */
static sem_t entered, gate;

typedef struct {
    struct addrinfo info;
    union {
        struct sockaddr_in address;
        struct sockaddr_in6 address6;
    };
} entry_t;

/* The addresses 127.0.0.N, where each letter of `hosts` gives an N: 'a' is 1. A capital gives
 * ff02::N, a multicast address, to which the system refuses a connect without sending anything. */
static int answer(const char *hosts, struct addrinfo **list) {
    entry_t *entries = calloc(strlen(hosts), sizeof *entries);
    if (!entries) return EAI_MEMORY;
    for (size_t i = 0; hosts[i]; i++) {
        entries[i].address.sin_family = AF_INET;
        entries[i].address.sin_addr.s_addr = htonl(INADDR_LOOPBACK + (uint32_t)(hosts[i] - 'a'));
        entries[i].info = (struct addrinfo){.ai_family = AF_INET,
                                            .ai_addr = (struct sockaddr *)&entries[i].address,
                                            .ai_addrlen = sizeof entries[i].address,
                                            .ai_next = hosts[i + 1] ? &entries[i + 1].info : NULL};
        if (hosts[i] >= 'a') continue;
        entries[i].address6 = (struct sockaddr_in6){.sin6_family = AF_INET6};
        inet_pton(AF_INET6, "ff02::", &entries[i].address6.sin6_addr);
        entries[i].address6.sin6_addr.s6_addr[15] = (uint8_t)(hosts[i] - 'A' + 1);
        entries[i].info.ai_family = AF_INET6;
        entries[i].info.ai_addrlen = sizeof entries[i].address6;
    }
    *list = &entries->info;
    return 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int getaddrinfo(const char *name, const char *service,
                                                       const struct addrinfo *hints,
                                                       struct addrinfo **list) {
    (void)service;
    (void)hints;
    if (strcmp(name, "slow.test") == 0) {
        sem_post(&entered);
        sem_wait(&gate);
        return answer("z", list);
    }
    if (strcmp(name, "one.test") == 0) return answer("a", list);
    if (strcmp(name, "two.test") == 0) return answer("ba", list);
    if (strcmp(name, "three.test") == 0) return answer("ccba", list);
    if (strcmp(name, "many.test") == 0) return answer("abcdefghijklmnopqrst", list);
    if (strcmp(name, "both.test") == 0) return answer("ABCDEFGHIJKLMNOPQRabc", list);
    if (strcmp(name, "between.test") == 0) return answer("AaB", list);
    if (strcmp(name, "later.test") == 0) return EAI_AGAIN;
    errno = EMFILE;
    return strcmp(name, "crowded.test") == 0 ? EAI_SYSTEM : EAI_NONAME;
}

__attribute__((visibility("default"))) void freeaddrinfo(struct addrinfo *list) { free(list); }
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#endif
