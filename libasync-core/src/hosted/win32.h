/* SPDX-License-Identifier: MIT */
/* The calls that core makes on Windows. A part of port_hosted.c. */
#ifndef LIBASYNC_HOSTED_WIN32_H
#define LIBASYNC_HOSTED_WIN32_H

#include <string.h>
#include <windows.h>

static void yield_thread(void) { SwitchToThread(); }
static void sleep_briefly(void) { Sleep(1); }

typedef struct {
    int number;
    char text[252];
} description_t;

static void fetch_description(description_t *description, int number) {
    DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    char *text = description->text;
    DWORD length =
        FormatMessageA(flags, NULL, (DWORD)number, 0, text, sizeof description->text, NULL);
    while (length > 0 && (text[length - 1] == '.' || (unsigned char)text[length - 1] <= ' '))
        text[--length] = '\0';
    if (length > 0) description->number = number;
}

/* Windows only copies a text out, and ours are constant, so the first that are asked for are kept.
 */
static const char *describe_os_error(int number) {
    static SRWLOCK lock = SRWLOCK_INIT;
    static description_t kept[64];
    if (number > ASYNC__ERRNO_BASE && number < ASYNC__ERRNO_BASE + 1000)
        return strerror(number - ASYNC__ERRNO_BASE);
    const char *text = NULL;
    AcquireSRWLockExclusive(&lock);
    size_t i = 0, count = sizeof kept / sizeof *kept;
    while (i < count && kept[i].number && kept[i].number != number) i++;
    if (i < count && !kept[i].number) fetch_description(&kept[i], number);
    if (i < count && kept[i].number) text = kept[i].text;
    ReleaseSRWLockExclusive(&lock);
    return text;
}

#endif
