/* SPDX-License-Identifier: MIT */
/* The model check: the libraries' own C files, run by Relacy under the C11 memory model.
 *
 * Each C file is compiled with this header first, so the port's atomics become calls into Relacy,
 * and with -fsanitize=thread, whose hooks report every plain access to it as well. A scenario is
 * an ordinary function that starts threads. Relacy chooses the schedule, and which store each load
 * sees. A data race, a use after free, a deadlock or a failed assertion is a failure.
 */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { MODEL_LOAD, MODEL_STORE, MODEL_EXCHANGE, MODEL_ADD, MODEL_CAS } model_op_t;
typedef enum {
    MODEL_RELAXED,
    MODEL_ACQUIRE,
    MODEL_RELEASE,
    MODEL_ACQ_REL,
    MODEL_SEQ_CST
} model_order_t;

/* An atomic operation in the source. */
typedef struct {
    const char *function;
    model_op_t op;
    model_order_t order, failure_order;
    const char *file;
    unsigned line;
} model_site_t;

typedef struct {
    const char *name;
    void (*run)(void);
    /* Every run with up to so many preemptions is tried; with 0, this many random ones instead. */
    unsigned preemptions, random_runs;
    /* Giving this function's operation this order instead must make the scenario fail. */
    struct {
        const char *function;
        model_op_t op;
        model_order_t order;
    } weakened;
} model_scenario_t;

/* Each subject ends with a scenario that has no name, and the list of them with NULL. */
extern const model_scenario_t model_executors[], model_mutex[], model_channels[], model_waiters[];
extern const model_scenario_t *const model_subjects[];

/* Returns the value that it read. */
uint64_t model_atomic(const model_site_t *site, const void *word, size_t size, uint64_t operand,
                      uint64_t expected);

/* Counts as a write of all those bytes, after which any access to them is a failure. */
void model_free(const void *memory, size_t size);

/* For a loop that waits for another thread. */
void model_yield(void);

void model_fail(const char *file, int line, const char *message);
#define MODEL_ASSERT(condition) ((condition) ? (void)0 : model_fail(__FILE__, __LINE__, #condition))

#ifdef __cplusplus
}
#else

#define MODEL_ATOMIC(op, word, operand, expected, order, failure_order)                      \
    __extension__({                                                                          \
        static const model_site_t site_ = {                                                  \
            __func__, MODEL_##op, MODEL_##order, MODEL_##failure_order, __FILE__, __LINE__}; \
        (__typeof__(*(word)))model_atomic(&site_, word, sizeof *(word), (uint64_t)(operand), \
                                          (uint64_t)(expected));                             \
    })

#define async__load(word, order) MODEL_ATOMIC(LOAD, word, 0, 0, order, order)
#define async__store(word, value, order) (void)MODEL_ATOMIC(STORE, word, value, 0, order, order)
#define async__exchange(word, value, order) MODEL_ATOMIC(EXCHANGE, word, value, 0, order, order)
#define async__fetch_add(word, value, order) MODEL_ATOMIC(ADD, word, value, 0, order, order)
#define async__fetch_sub(word, value, order) async__fetch_add(word, 0 - (uint64_t)(value), order)
#define async__cas(word, expected, value, order, failure_order)                      \
    __extension__({                                                                  \
        __typeof__(*(expected)) wanted_ = *(expected);                               \
        *(expected) = MODEL_ATOMIC(CAS, word, value, wanted_, order, failure_order); \
        *(expected) == wanted_;                                                      \
    })

#define async__single_threaded() false

/* The sanitizer's hooks do not see inside the C library's own. */
static inline void *model_copy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) ((char *)to)[i] = ((const char *)from)[i];
    return to;
}
#define __builtin_memcpy model_copy // NOLINT: the compiler's name

/* Relacy's threads are fibres, so this section is swapped as they take turns. */
#define ASYNC__THREAD_LOCAL __attribute__((section("model_locals")))

/* So that the model's own takes its place. */
#pragma weak async__backoff

/* Small enough to fill and to wrap. */
#define ASYNC__RING_SIZE 2

#endif

#endif
