/* SPDX-License-Identifier: MIT */
/* A library in the usual callback style, which knows nothing of libasync and cannot cancel. */
#ifndef BRIDGE_DIRECTORY_H
#define BRIDGE_DIRECTORY_H

enum { DIRECTORY_OK, DIRECTORY_NO_SUCH_USER, DIRECTORY_OVERLOADED };

typedef void directory_callback_t(int status, long user_id, void *user_data);

/* Returns DIRECTORY_OK if `callback` will be called, once, on a thread of the library's. */
int directory_find(const char *name, directory_callback_t *callback, void *user_data);

/* Waits for the callbacks that are still to come. */
void directory_shut_down(void);

#endif
