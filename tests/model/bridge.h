/* SPDX-License-Identifier: MIT */
/* What the model's C++ files share. */
#ifndef TESTS_MODEL_BRIDGE_H
#define TESTS_MODEL_BRIDGE_H

#include "model.h"
#include <libasync/error.h>
#include <libasync/internal/thread.h>

#include <relacy/relacy.hpp> /* last, for its macros */
#undef new

/* main.cpp */

/* The order of an operation, as written or as weakened. */
model_order_t order_at(const model_site_t *site);

/* memory.cpp */

/* After a failure, Relacy has already freed its side. */
void forget_memory(bool after_failure);

/* system.cpp */

constexpr int MAX_THREADS = 3;

/* Until then nothing can race, and memory is not followed. */
extern bool threads_started;

void reset_threads();
bool is_thread_local(const void *memory);

/* A point at which Relacy may preempt this thread. */
void let_others_run();

#endif
