/* SPDX-License-Identifier: MIT */
/** @file
 * The version, units of time and the building blocks that public structs embed.
 *
 * Names that start with `async__` or `ASYNC__`, and members that end in `_`, are private.
 */
#ifndef LIBASYNC_BASE_H
#define LIBASYNC_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ASYNC_VERSION "1.1.0" /**< The release of these headers. */
#define ASYNC_VERSION_MAJOR 1 /**< Its first number, which is that of the SONAMEs. */
#define ASYNC_VERSION_MINOR 1 /**< Its second, which grows with the API. */
#define ASYNC_VERSION_PATCH 0 /**< Its third. */

/** 1 on a target with an operating system and threads; 0 on bare metal and WebAssembly. */
#if (defined(__unix__) || defined(__APPLE__) || defined(_WIN32)) && !defined(ASYNC__BOARD_ON_HOST)
#define ASYNC_HOSTED 1
#else
#define ASYNC_HOSTED 0
#endif

/** @cond PRIVATE */
/* 1 on bare metal, where small code comes before fast code. The project's checks define
 * ASYNC__BOARD_ON_HOST to get that form on a host, where sanitizers run. */
#if ASYNC_HOSTED || defined(__wasm__)
#define ASYNC__BOARD 0
#else
#define ASYNC__BOARD 1
#endif

#if defined(_WIN32) && defined(ASYNC__BUILDING)
#define ASYNC__EXPORTED __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define ASYNC__EXPORTED __attribute__((visibility("default")))
#else
#define ASYNC__EXPORTED
#endif

/* An exported function. Where GCC can, a call of it skips the jump through the PLT. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__) && defined(__linux__) && \
    defined(__x86_64__) && !defined(__OPTIMIZE_SIZE__)
#define ASYNC__API __attribute__((noplt)) ASYNC__EXPORTED
#else
#define ASYNC__API ASYNC__EXPORTED
#endif

#if defined(__GNUC__)
#define ASYNC__MUST_USE __attribute__((warn_unused_result))
#define ASYNC__NORETURN __attribute__((noreturn, cold))
#define ASYNC__UNUSED __attribute__((unused))
#define ASYNC__EXTENSION __extension__
#else
#define ASYNC__MUST_USE
#define ASYNC__NORETURN
#define ASYNC__UNUSED
#define ASYNC__EXTENSION
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define ASYNC__PRINTF(position) __attribute__((format(printf, position, position + 1)))
#else
#define ASYNC__PRINTF(position)
#endif

/* For the few lines that every await runs, which GCC leaves as calls in a large program. */
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !ASYNC__BOARD
#define ASYNC__INLINE __attribute__((always_inline)) inline
#else
#define ASYNC__INLINE inline
#endif

/* 1 where the hot futures' constructors are inline: see ASYNC__CONSTRUCTOR. The project's checks
 * define it, to get that form from an unoptimised build. */
#ifndef ASYNC__INLINE_FORM
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && ASYNC_HOSTED && \
    !defined(_WIN32) && !defined(__CYGWIN__) && !defined(__cplusplus)
#define ASYNC__INLINE_FORM 1
#else
#define ASYNC__INLINE_FORM 0
#endif
#endif

/* Lays out an await so that its usual way takes no jump, where speed comes before size. */
#if ASYNC__INLINE_FORM
#define ASYNC__EXPECT(condition, usually) __builtin_expect(!!(condition), usually)
#else
#define ASYNC__EXPECT(condition, usually) (condition)
#endif

/* An object, as passed to a function of its own table. GCC 16 guesses that function from others in
 * the file, inlines the guess, and would warn that a call which is never made overruns the object.
 */
#if defined(__GNUC__) && __GNUC__ >= 16 && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define ASYNC__OPAQUE(object)                        \
    __extension__({                                  \
        __typeof__(object) async__opaque = (object); \
        __asm__("" : "+r"(async__opaque));           \
        async__opaque;                               \
    })
#else
#define ASYNC__OPAQUE(object) (object)
#endif

/* clang-format off */
#ifdef __cplusplus
#define ASYNC__BEGIN_DECLS extern "C" {
#define ASYNC__END_DECLS }
#else
#define ASYNC__BEGIN_DECLS
#define ASYNC__END_DECLS
#endif
/* clang-format on */

/* Marks a word that is only reached through the port's atomics. */
#define ASYNC__ATOMIC(type) type

/* Ends a long-lived struct with room to grow. Boards link statically and need none. */
#if ASYNC_HOSTED
#define ASYNC__SPARE(words) void *spare_[words];
#else
#define ASYNC__SPARE(words)
#endif

/* All three are valid when zeroed. Their operations are in internal/. */
typedef struct async__lock_t {
    ASYNC__ATOMIC(uint32_t) word;
} async__lock_t;

typedef struct async__link_t {
    struct async__link_t *next, *prev;
} async__link_t;

typedef struct async__list_t {
    async__link_t *first, *last;
} async__list_t;
/** @endcond */

/** What tasks are spawned on: see executor.h. */
typedef struct async_executor_t async_executor_t;
/** A task: see task.h. */
typedef struct async_task_t async_task_t;
/** A group of tasks: see group.h. */
typedef struct async_group_t async_group_t;
/** A timer queue: see timers.h, in libasync-time. */
typedef struct async_timers_t async_timers_t;
/** An I/O driver: see reactor.h, in libasync-net. */
typedef struct async_reactor_t async_reactor_t;

/** The `type` whose `member` is at `pointer`. */
#define ASYNC_CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/** A duration or deadline that never passes. Time is `int64_t` nanoseconds throughout. */
#define ASYNC_FOREVER INT64_MAX

/** @cond PRIVATE */
/* The sum keeps GCC from warning that a narrow count is always in range. */
#define ASYNC__WIDEN(count) ((int64_t)((uint64_t)(count) + 0U))
#define ASYNC__SCALE(count, unit)                           \
    (ASYNC__WIDEN(count) > INT64_MAX / (unit)   ? INT64_MAX \
     : ASYNC__WIDEN(count) < INT64_MIN / (unit) ? INT64_MIN \
                                                : (int64_t)((uint64_t)(count) * (uint64_t)(unit)))

static ASYNC__INLINE int64_t async__scale(int64_t count, int64_t unit) {
    return ASYNC__SCALE(count, unit);
}

/* To the nearest nanosecond. What is not a number is 0. Adding 0.5 would itself be rounded. */
#define ASYNC__REST(ns) ((ns) - (double)(int64_t)(ns))
#define ASYNC__ROUND(ns)                                                         \
    ((ns) >= 9223372036854775807.0   ? INT64_MAX                                 \
     : (ns) >= 0                     ? (int64_t)(ns) + (ASYNC__REST(ns) >= 0.5)  \
     : (ns) > -9223372036854775807.0 ? (int64_t)(ns) - (ASYNC__REST(ns) <= -0.5) \
     : (ns) < 0                      ? INT64_MIN                                 \
                                     : 0)

static inline int64_t async__round(double ns) { return ASYNC__ROUND(ns); }

/* A constant gives a constant. Anything else is evaluated once. */
#define ASYNC__WHOLE(count, unit)                            \
    (__builtin_constant_p(count) ? ASYNC__SCALE(count, unit) \
                                 : async__scale(ASYNC__WIDEN(count), unit))
#define ASYNC__FRACTION(count, unit)                                      \
    (__builtin_constant_p(count) ? ASYNC__ROUND((double)(count) * (unit)) \
                                 : async__round((double)(count) * (unit)))

/* The choice is made by type, so an integer brings in no floating point. */
#ifdef __cplusplus
#define ASYNC__DURATION(count, unit)                                                               \
    (__builtin_classify_type(count) == __builtin_classify_type(0.0) ? ASYNC__FRACTION(count, unit) \
                                                                    : ASYNC__WHOLE(count, unit))
#else
#define ASYNC__IS_REAL(count) \
    (ASYNC__EXTENSION _Generic((count), float : 1, double : 1, long double : 1, default : 0))
#define ASYNC__DURATION(count, unit)                                           \
    __builtin_choose_expr(ASYNC__IS_REAL(count), ASYNC__FRACTION(count, unit), \
                          ASYNC__WHOLE(count, unit))
#endif
/** @endcond */

/**
 * Microseconds as nanoseconds, saturating. An integer is exact, and a floating-point `count` is
 * rounded to the nearest nanosecond. A constant `count` gives a constant.
 */
#define ASYNC_US(count) ASYNC__DURATION(count, 1000)
/** Milliseconds, as ASYNC_US(). */
#define ASYNC_MS(count) ASYNC__DURATION(count, 1000000)
/** Seconds, as ASYNC_US(). */
#define ASYNC_SECONDS(count) ASYNC__DURATION(count, 1000000000)

/** `a_ns + b_ns`, saturating at both ends. Callable from anywhere. */
static inline int64_t async_time_add(int64_t a_ns, int64_t b_ns) {
    if (b_ns >= 0) return a_ns > INT64_MAX - b_ns ? INT64_MAX : a_ns + b_ns;
    return a_ns < INT64_MIN - b_ns ? INT64_MIN : a_ns + b_ns;
}

#endif
