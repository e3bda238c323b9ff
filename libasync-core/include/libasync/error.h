/* SPDX-License-Identifier: MIT */
/** @file
 * Error codes, for what the world can cause, and panics, for what only a bug can.
 *
 * Success is 0 and every error is negative. The library's codes run from -1 to -999, the operating
 * system's from -1000 to -999999, and the user's from -1000000 down.
 */
#ifndef LIBASYNC_ERROR_H
#define LIBASYNC_ERROR_H

#include <libasync/base.h>

ASYNC__BEGIN_DECLS

/** The library's codes, which calls return as an `int`. Common system errors are reported as these
 * on every platform. */
typedef enum async_error_t {
    ASYNC_ECANCELED = -1,      /**< Dropped, with no effect beyond the progress reported. */
    ASYNC_EINPROGRESS = -2,    /**< The future or task has not finished. */
    ASYNC_ETIMEDOUT = -3,      /**< A time limit passed. */
    ASYNC_EINVAL = -4,         /**< An argument is out of range or malformed. */
    ASYNC_EBUSY = -5,          /**< In use by another operation, or still winding down. */
    ASYNC_EAGAIN = -6,         /**< A `try` form would have had to wait. */
    ASYNC_ECLOSED = -7,        /**< The channel, group or socket is closed. */
    ASYNC_EFULL = -8,          /**< No room is left in storage that the caller gave. */
    ASYNC_EEMPTY = -9,         /**< There is nothing to take or to choose from. */
    ASYNC_ESHUTDOWN = -10,     /**< The executor takes no more tasks. */
    ASYNC_EDEADLK = -11,       /**< Blocking an executor from its own thread. */
    ASYNC_ESTALLED = -12,      /**< Every task waits and nothing can wake one. */
    ASYNC_ECONSUMED = -13,     /**< The result was already taken. */
    ASYNC_EBROKEN = -14,       /**< A promise was abandoned. */
    ASYNC_ENOTIMERS = -15,     /**< The context has no timer queue. */
    ASYNC_ENOREACTOR = -16,    /**< The context has no I/O reactor. */
    ASYNC_ENOEXECUTOR = -17,   /**< The context has no executor. */
    ASYNC_ENOBACKEND = -18,    /**< No reactor back end of that name is built in. */
    ASYNC_ENOTSUP = -19,       /**< Not supported by this object or platform. */
    ASYNC_EEOF = -20,          /**< The stream ended early. */
    ASYNC_EMSGSIZE = -21,      /**< A message is longer than its limit. */
    ASYNC_ENOMEM = -22,        /**< The system is out of memory or buffers. */
    ASYNC_EMFILE = -23,        /**< The process or the system is out of descriptors. */
    ASYNC_EACCES = -24,        /**< The system refused permission. */
    ASYNC_EADDRINUSE = -25,    /**< The address is in use. */
    ASYNC_EADDRNOTAVAIL = -26, /**< The address is not one of this machine's. */
    ASYNC_ECONNREFUSED = -27,  /**< Nothing listens at the address. */
    ASYNC_ECONNRESET = -28,    /**< The connection was reset or aborted. */
    ASYNC_EPIPE = -29,         /**< Writing to a stream that is shut for writing. */
    ASYNC_ENOTCONN = -30,      /**< The socket is not connected. */
    ASYNC_EUNREACHABLE = -31,  /**< There is no route to the host or network. */
    ASYNC_ENOTFOUND = -32,     /**< The name does not exist. */
    ASYNC_ELAGGED = -33,       /**< A receiver fell behind, and has missed values. */
    ASYNC_ENOENT = -34,        /**< There is no such file or directory. */
    ASYNC_EEXIST = -35,        /**< The file exists already. */
    ASYNC_EISDIR = -36,        /**< It is a directory. */
    ASYNC_ENOTDIR = -37,       /**< It is not a directory. */
    ASYNC_ENOTEMPTY = -38,     /**< The directory is not empty. */
    ASYNC_ENOSPC = -39,        /**< The disk is full. */
    ASYNC_EBADADDRESS = -40,   /**< The text is not a host and a port. */
    ASYNC_ENOPOOL = -41,       /**< The context has no blocking pool. */
    ASYNC_ETLS = -42,          /**< TLS failed, for a reason with no code of its own. */
    ASYNC_ENOTTLS = -43,       /**< The peer does not speak TLS. */
    ASYNC_ECERTEXPIRED = -44,  /**< A certificate has expired, or is not valid yet. */
    ASYNC_ECERTNAME = -45,     /**< The certificate is for another name. */
    ASYNC_ECERTISSUER = -46,   /**< A certificate's issuer is not trusted. */
    ASYNC_ECERTREQUIRED = -47  /**< The client gave no certificate, and must. */
} async_error_t;

/** The code for a system error (`errno`, or a Windows code) that has no name above. */
#define ASYNC_EOS(number) (-1000 - (number))
/** The user's own codes, for `number` from 0 to 1,000,000,000. */
#define ASYNC_EUSER(number) (-1000000 - (number))

/** @cond PRIVATE */
/* On Windows the system's numbers are not those of `errno`, which therefore start here. */
#ifdef _WIN32
#define ASYNC__ERRNO_BASE 900000
#else
#define ASYNC__ERRNO_BASE 0
#endif
/** @endcond */

/** A constant description of any code. Callable from anywhere. */
ASYNC__API const char *async_strerror(int error);

/** The system's number inside an ASYNC_EOS() code, or 0 for any other. Callable from anywhere. */
ASYNC__API int async_error_os_number(int error);

/** The release of the library that is running, in the form of ASYNC_VERSION. Callable from
 * anywhere. */
ASYNC__API const char *async_version(void);

/** Told of a bug, with its remedy. The program stops if the hook returns. */
typedef void async_panic_hook_t(const char *file, int line, const char *message);

/**
 * Replaces the panic hook and returns the previous one. NULL is the default, which prints to
 * standard error where there is one. Call it before other threads use the library.
 */
ASYNC__API async_panic_hook_t *async_panic_set_hook(async_panic_hook_t *hook);

/** Calls the panic hook, then stops the program. Callable from anywhere. */
ASYNC__API ASYNC__NORETURN void async_panic(const char *file, int line, const char *message);

/** @cond PRIVATE */
/* A text that only helps to find a bug. It is never NULL, so its readers need not know the setting.
 */
#ifdef ASYNC_NO_PANIC_TEXT
#define ASYNC__TEXT(text) "?"
#else
#define ASYNC__TEXT(text) text
#endif
/** @endcond */

/**
 * Panics with the caller's file and line.
 *
 * In a file that is compiled with `ASYNC_NO_PANIC_TEXT` defined, the line is kept, and `"?"` stands
 * for the file, the message and the names of the futures that it defines. No layout changes, so the
 * libraries and each file of a program may differ in this.
 */
#ifdef ASYNC_NO_PANIC_TEXT
#define ASYNC_PANIC(message) ((void)(message), async_panic("?", __LINE__, "?"))
#else
#define ASYNC_PANIC(message) async_panic(__FILE__, __LINE__, message)
#endif

/** Told that a detached task, running a future of the type `name`, failed. */
typedef void async_unhandled_hook_t(const char *name, int error);

/**
 * Replaces the hook for errors of detached tasks and returns the previous one. It runs on whichever
 * thread ends or detaches the task. NULL is the default, which prints to standard error where there
 * is one. Call it before other threads use the library.
 */
ASYNC__API async_unhandled_hook_t *async_unhandled_set_hook(async_unhandled_hook_t *hook);

ASYNC__END_DECLS

#endif
