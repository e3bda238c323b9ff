/* SPDX-License-Identifier: MIT */
/* Opening a file that is beneath a directory, and nowhere else. */
#ifndef EXAMPLES_BENEATH_H
#define EXAMPLES_BENEATH_H

#include <stdint.h>

enum { BENEATH_PATH_SIZE = 4096 };

/* Opens the regular file at `path` for reading, and gives its size. It blocks, but only for the
 * disk. The path starts at the directory `root`, whether or not it starts with a slash.
 *
 * Returns a descriptor or an error code. ASYNC_EACCES covers a `..` that would leave the root, an
 * absolute symbolic link, and what is neither a file nor a directory, which is ASYNC_EISDIR. */
int open_beneath(int root, const char *path, uint64_t *size);

#endif
