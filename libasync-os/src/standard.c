/* SPDX-License-Identifier: MIT */
/* A standard stream is a file or a pipe, on a descriptor of its own. */
#include <libasync/internal/system_error.h>
#include <libasync/standard.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>

/* The reactor cannot wait for a pipe or a console, and a thread that waits for one cannot be called
 * back without the risk of losing input. */
static bool never_waits_for_a_peer(HANDLE handle) {
    DWORD type = GetFileType(handle), mode;
    if (type != FILE_TYPE_CHAR) return type == FILE_TYPE_DISK;
    return !GetConsoleMode(handle, &mode) &&
           !GetCommState(handle, &(DCB){.DCBlength = sizeof(DCB)});
}

static int open_standard(async_standard_t *standard, int number) {
    static const DWORD names[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    HANDLE handle = GetStdHandle(names[number]), process = GetCurrentProcess(), own;
    if (!handle || handle == INVALID_HANDLE_VALUE) return ASYNC_ECLOSED;
    if (!never_waits_for_a_peer(handle)) return ASYNC_ENOTSUP;
    if (!DuplicateHandle(process, handle, process, &own, 0, FALSE, DUPLICATE_SAME_ACCESS))
        return async__error_from_system((int)GetLastError());
    int error = async_file_adopt(&standard->file_, (async_fd_t)own);
    if (error) CloseHandle(own);
    return error;
}
#else
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_standard(async_standard_t *standard, int number) {
    struct stat status;
    if (fstat(number, &status)) return async__last_error();
    if (S_ISDIR(status.st_mode)) return ASYNC_EISDIR;
    if (!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode))
        return async__pipe_borrow(&standard->pipe_, number);
    int own = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (own < 0) return async__last_error();
    int error = async_file_adopt(&standard->file_, own);
    if (error) close(own);
    return error;
}
#endif

int async_standard_open(async_standard_t *standard, int number) {
    memset(standard, 0, sizeof *standard);
    return number < 0 || number > 2 ? ASYNC_EINVAL : open_standard(standard, number);
}
