/* SPDX-License-Identifier: MIT */
/** @file
 * A simulation: tasks, timers and a network, in virtual time, with every choice made by one seed.
 *
 *     async_sim_init(&sim, &(async_sim_options_t){.seed = 7});
 *     ASYNC_SIM_EXPECT(&sim, async_sim_block_on(&sim, &work.future) == 0);
 *     return async_sim_finish(&sim);
 *
 * It polls the ready tasks in random order, wakes some for no reason, and cuts some budgets short.
 * Its tasks use the ordinary TCP and UDP calls, and reach no socket of the system's. A look-up
 * finds the simulation's hosts by name, with or without a resolver. Unix sockets, pipes, signals
 * and watches fail with ASYNC_ENOTSUP.
 *
 * Everything here is for the one thread that initialised the simulation, and a wake or a spawn from
 * another panics. The first failure is written with its seed; from then on no task runs.
 */
#ifndef LIBASYNC_SIMULATION_H
#define LIBASYNC_SIMULATION_H

#include <libasync/address.h>
#include <libasync/dump.h>
#include <libasync/reactor.h>
#include <libasync/slab.h>
#include <libasync/timers.h>

ASYNC__BEGIN_DECLS

/** How the network misbehaves. Zeroed, it is instant and perfect. */
typedef struct async_sim_faults_t {
    int64_t latency_ns;        /**< The least time that a packet takes. */
    int64_t jitter_ns;         /**< Up to this much more, which reorders datagrams. */
    double short_read_chance;  /**< That a read takes fewer bytes than it could, from 0 to 1. */
    double short_write_chance; /**< That a write does. */
    double reset_chance;       /**< That a write resets its connection instead. */
    double loss_chance;        /**< That a datagram is lost. */
    ASYNC__SPARE(8)
} async_sim_faults_t;

/** Room for one listener, UDP socket or connection, or for 1 KiB in transit or unread. */
typedef struct async_sim_block_t {
    int64_t words_[144];
} async_sim_block_t;

/** How to make a simulation. Zero is the default. */
typedef struct async_sim_options_t {
    uint64_t seed;             /**< The same seed gives the same run. */
    async_sim_faults_t faults; /**< The network's, at first. */
    /**
     * The network's memory, which takes no initialising and is borrowed until the finish. Running
     * out is a failure. A connection holds one block, and up to 64 for each direction.
     */
    async_sim_block_t *blocks;
    size_t block_count;    /**< How many. */
    size_t poll_limit;     /**< So many polls are a failure, as a livelock. 0 is ten million. */
    bool trace;            /**< Writes a line for each poll and each event of the network. */
    async_writer_t writer; /**< Takes failures, dumps and the trace. */
    size_t point;          /**< Where to abort the subject, from 1: see async_sim_sweep(). */
    /**
     * Polls with uncounted wakers, as real executors do, so that futures take the same quick paths
     * as there. A waiter that is left behind then goes unnoticed, so run a scenario without it too.
     */
    bool plain_wakers;
    ASYNC__SPARE(7)
} async_sim_options_t;

/** A machine on the simulated network. It stays put until the simulation has finished. */
typedef struct async_sim_host_t {
    async_executor_t executor; /**< Spawn on this. The task's sockets then belong to this host. */
    async_reactor_t reactor;   /**< For listening and binding outside its tasks. */
    struct async_sim_t *sim_;
    struct async_sim_host_t *next_;
    const char *name_;
    async_address_t address_;
    unsigned side_;
    uint16_t last_port_;
    ASYNC__EXTENSION union {
        ASYNC__SPARE(8)
        ASYNC__EXTENSION struct {
            async_address_t other_address_; /* of the other family, or zeroed */
            unsigned char latency_ns_[8];   /* an int64_t, which may need more alignment */
        };
    };
} async_sim_host_t;

/** How many objects one simulation can watch. */
#define ASYNC_SIM_WATCHES 32

/** @cond PRIVATE */
typedef struct async__sim_watch_t {
    const char *name;
    const size_t *word;
    size_t expected;
} async__sim_watch_t;
/** @endcond */

/** A simulation. It stays put until it has finished, and holds nothing of the system's. */
typedef struct async_sim_t {
    async_sim_host_t host;     /**< The first host, `localhost`, with only loopback addresses. */
    async_sim_faults_t faults; /**< May be changed at any time. */
    async_timers_t timers;     /**< The timer queue of every host. */
    async_sim_options_t options_;
    async_park_t park_;
    const void *thread_;
    uint64_t random_;
    int64_t now_ns_;
    int error_;
    bool finished_, point_reached_;
    /* The scheduler's. */
    async_task_t *first_ready_, *last_ready_, *polling_, *subject_, main_;
    async__list_t live_;
    async__link_t *cursor_;
    size_t ready_count_, live_count_, spawned_, busy_polls_, points_;
    async_counters_t counters_;
    /* The network's. */
    async__list_t in_flight_, held_, bound_, free_;
    size_t blocks_touched_, open_sockets_, numbered_;
    size_t watch_count_;
    async__sim_watch_t watches_[ASYNC_SIM_WATCHES];
    ASYNC__SPARE(16)
} async_sim_t;

/** Starts a simulation at time 0, forgetting any earlier one in `sim`. `options` may be NULL. */
ASYNC__API void async_sim_init(async_sim_t *sim, const async_sim_options_t *options);

/**
 * Adds a host that has `address`, whose port is ignored, beside its own loopback addresses. It
 * borrows `name`, for look-ups and the trace. Hosts may share a name: a look-up gives the addresses
 * of them all, in the order in which the hosts were added. Returns 0, ASYNC_EINVAL for an address
 * that is zeroed, loopback or "any", or ASYNC_EADDRINUSE.
 */
ASYNC__API ASYNC__MUST_USE int async_sim_host_init(async_sim_host_t *host, async_sim_t *sim,
                                                   const char *name, async_address_t address);

/**
 * Gives a host from async_sim_host_init() an address of the other family, so that it has both IPv4
 * and IPv6. It fails as that call does, and with ASYNC_EINVAL if the host has that family already.
 */
ASYNC__API ASYNC__MUST_USE int async_sim_host_add_address(async_sim_host_t *host,
                                                          async_address_t address);

/** From now on, packets between `host` and any other take `latency_ns` longer, each way. */
ASYNC__API void async_sim_host_set_latency(async_sim_host_t *host, int64_t latency_ns);

/**
 * Moves `host` to a `side` of a partition; all start on side 0. Between sides, datagrams are lost,
 * and TCP's packets are held until the two hosts share a side again.
 */
ASYNC__API void async_sim_host_partition(async_sim_host_t *host, unsigned side);

/**
 * Runs until no task is left. Time stands still while tasks are ready, but for 1 ms in every 1,000
 * polls without a pause. Returns 0 or the first failure: ASYNC_ESTALLED for a deadlock, which is
 * dumped. From inside one of its tasks it returns ASYNC_EDEADLK.
 */
ASYNC__API int async_sim_run(async_sim_t *sim);

/**
 * Runs `future` as a task of the first host, beside the others, until it has finished, and returns
 * its `error`. After a failure it returns that, and leaves the future unfinished.
 */
ASYNC__API int async_sim_block_on(async_sim_t *sim, async_future_t *future);

/**
 * Ends the simulation, and fails it with ASYNC_EBUSY if a task, a timer or a socket is left, or a
 * watched object is not as it was. Returns 0 or the first failure. Everything is free afterwards.
 *
 * A waiter that is left behind fails the simulation sooner, when its task ends.
 */
ASYNC__API int async_sim_finish(async_sim_t *sim);

/**
 * Has async_sim_finish() check that `*object` is as it is now: a mutex, a read-write lock, a
 * semaphore, a slab, or a `size_t` of your own. More than ASYNC_SIM_WATCHES is a failure.
 */
#define ASYNC_SIM_WATCH(sim, object) \
    async__sim_watch(sim, #object, object, _Generic(object, ASYNC__SIM_WATCHED))

/** Fails the simulation with ASYNC_EINVAL unless `condition` holds, and yields whether it does. */
#define ASYNC_SIM_EXPECT(sim, condition) \
    async__sim_expect(sim, (condition), __FILE__, __LINE__, #condition)

/** A number below `bound`, or 0 for a bound of 0, from the seed's sequence. */
ASYNC__API uint64_t async_sim_random(async_sim_t *sim, uint64_t bound);

/** Adds a line to the trace, if there is one, as `printf` would format it. */
ASYNC__API ASYNC__PRINTF(2) void async_sim_trace(async_sim_t *sim, const char *format, ...);

/** As async_local_dump(). A NULL `writer` is standard error. */
ASYNC__API void async_sim_dump(async_sim_t *sim, const async_writer_t *writer);

/** As async_local_counters(). */
ASYNC__API async_counters_t async_sim_counters(async_sim_t *sim);

/** @cond PRIVATE */
struct async_mutex_t;
struct async_rwlock_t;
struct async_semaphore_t;

/* Where each keeps the word that says what is held. */
#define ASYNC__SIM_WATCHED                                                                   \
    struct async_mutex_t * : 0, struct async_rwlock_t * : 0, struct async_semaphore_t * : 0, \
        size_t * : 0, async_slab_t * : offsetof(async_slab_t, available_)

ASYNC__API void async__sim_watch(async_sim_t *sim, const char *name, const void *object,
                                 size_t offset);
ASYNC__API bool async__sim_expect(async_sim_t *sim, bool holds, const char *file, int line,
                                  const char *condition);
/** @endcond */

ASYNC__END_DECLS

#endif
