/* SPDX-License-Identifier: MIT */
/* What a back end keeps in each socket. It is all zero when the socket is attached. */
#ifndef LIBASYNC_INTERNAL_SOCKET_STATE_H
#define LIBASYNC_INTERNAL_SOCKET_STATE_H

#include <libasync/base.h>

/* The one request that a completion back end has for one direction, and then its result. */
typedef struct async__job_t {
    int32_t result;  /* until a receive has one: how many bytes it asks for */
    uint16_t buffer; /* the last of the reactor's that hold received bytes */
    uint16_t offset; /* how many have been read from the first */
    uint8_t kind, phase, route;
    bool unwanted : 1;   /* it is to be cancelled */
    bool cancelling : 1; /* a request to cancel it has yet to complete */
    bool holding : 1;    /* there are such bytes */
    bool listed : 1;     /* the next wait is to look at it */
    /* How many more receives take only what a read asks for. */
    ASYNC__EXTENSION uint8_t exact : 4;
} async__job_t;

typedef struct async__socket_state_t {
    async__link_t link;                /* on the reactor's `sockets_` */
    const struct async_write_t *write; /* what the write side's job sends */
    async__job_t jobs[2];              /* read, write */
    uint8_t wanted;                    /* the events that it is owed */
    bool detaching;                    /* a release waits for the jobs */
    uint16_t stamp; /* when something last happened, as the back end counts time; 0 for never */
} async__socket_state_t;

/* What the platform knows of a pipe's descriptor. It is all zero for a pipe that we made. */
typedef struct async__pipe_state_t {
    uint8_t type;
    uint8_t lock;          /* which of the process's guards its flags */
    uint8_t shared;        /* whether others use its flags, and how we go about that */
    bool made_nonblocking; /* by us, so closing undoes it; under that lock */
} async__pipe_state_t;

/* What is known of a UDP socket of the system's. Its write side owns the last two. */
typedef struct async__udp_state_t {
    bool ipv6 : 1;
    bool adopted : 1;
    uint8_t send_path;        /* how the platform sends many datagrams; 0 until it has */
    uint16_t largest_segment; /* the largest that it may send as a run */
} async__udp_state_t;

/* How a listener's clients have been arriving. Its read side owns this. */
typedef struct async__listener_state_t {
    uint8_t burst;      /* accepts since it was last found empty, up to a limit */
    uint8_t last_burst; /* the same, before that */
} async__listener_state_t;

#endif
