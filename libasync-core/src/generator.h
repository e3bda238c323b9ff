/* SPDX-License-Identifier: MIT */
/* What the rest of core must know of generators. */
#ifndef LIBASYNC_SRC_GENERATOR_H
#define LIBASYNC_SRC_GENERATOR_H

/* The key of a local that is bound while a generator's body runs. The locals from there outwards
 * are the consumer's, and may be gone after the poll: a future that finds it must not keep
 * `cx->locals_`. It is defined in parallel.c, which thus links without generator.c. */
extern const char async__in_generator;

#endif
