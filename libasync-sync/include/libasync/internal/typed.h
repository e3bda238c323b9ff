/* SPDX-License-Identifier: MIT */
/* What the typed primitives use to check a call site before they pass on an untyped pointer. */
#ifndef LIBASYNC_INTERNAL_TYPED_H
#define LIBASYNC_INTERNAL_TYPED_H

#include <libasync/base.h>

/* The size of `*model`. Subtracting `model` from the other pointer, unevaluated, is an error unless
 * their types agree. In this order, it is also an error if the other is an integer. */
#define ASYNC__SIZE_IF_SAME(model, ...) (sizeof *(model) + 0 * sizeof((__VA_ARGS__) - (model)))

/* A pointer and the size of what it points to, which must be of the type of `*model`. */
#define ASYNC__ITEM(model, ...) (__VA_ARGS__), ASYNC__SIZE_IF_SAME(model, __VA_ARGS__)

/* The length of an array. A pointer is an error. */
#if defined(__GNUC__) && !defined(__cplusplus)
#define ASYNC__IS_POINTER(array) \
    __builtin_types_compatible_p(__typeof__(array), __typeof__(&(array)[0]))
#else
#define ASYNC__IS_POINTER(array) 0
#endif
#define ASYNC__LENGTH(array) \
    (sizeof(array) / sizeof *(array) * sizeof(char[ASYNC__IS_POINTER(array) ? -1 : 1]))

/* Ends an initialiser that lists every member, which C and C++ both take without a warning. */
#if ASYNC_HOSTED
/* clang-format off */
#define ASYNC__SPARE_INIT {NULL}
/* clang-format on */
#else
#define ASYNC__SPARE_INIT
#endif

#endif
