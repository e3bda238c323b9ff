/* SPDX-License-Identifier: MIT */
/* platform.h on Winsock. It needs Windows 10 2004, before which WSAPoll hid a failed connect. */
#include "platform.h"
#include <fcntl.h>
#include <io.h>
#include <mswsock.h>

#ifndef SIO_UDP_NETRESET /* MinGW's headers may lack it */
#define SIO_UDP_NETRESET _WSAIOW(IOC_VENDOR, 15)
#endif

static BOOL CALLBACK start_winsock(INIT_ONCE *once, void *number, void **context) {
    WSADATA data;
    (void)once;
    (void)context;
    *(int *)number = WSAStartup(MAKEWORD(2, 2), &data);
    return *(int *)number == 0;
}

/* Winsock is never stopped: that would close sockets, which may outlive every reactor. */
static int need_winsock(void) {
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    int number = 0;
    InitOnceExecuteOnce(&once, start_winsock, &number, NULL);
    return async__error_from_system(number);
}

/* A provider that lacks the control, as Wine does, makes no such report. */
static int stop_reporting(async_fd_t fd, DWORD control) {
    BOOL report = FALSE;
    DWORD size;
    if (!WSAIoctl((SOCKET)fd, control, &report, sizeof report, NULL, 0, &size, NULL, NULL))
        return 0;
    return WSAGetLastError() == WSAEOPNOTSUPP ? 0 : async__last_error();
}

/* A datagram that meets a closed port, or runs out of hops, would otherwise make a later receive
 * fail, whoever that one is from. */
static int prepare(async_fd_t fd, int type) {
    u_long on = 1;
    int error = type == SOCK_DGRAM ? stop_reporting(fd, SIO_UDP_CONNRESET) : 0;
    if (!error && type == SOCK_DGRAM) error = stop_reporting(fd, SIO_UDP_NETRESET);
    if (error) return error;
    return ioctlsocket((SOCKET)fd, (long)FIONBIO, &on) ? async__last_error() : 0;
}

int async__platform_prepare_socket(async_fd_t fd) {
    int type = 0;
    int error = platform_get_option(fd, SO_TYPE, &type);
    return error ? error : prepare(fd, type);
}

/* Without the overlapped flag, calls on one socket from two threads would wait for each other. */
static int open_socket(int family, int type, WSAPROTOCOL_INFOW *original, async_fd_t *fd) {
    SOCKET made = WSASocketW(family, type, original ? FROM_PROTOCOL_INFO : 0, original, 0,
                             WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    *fd = (async_fd_t)made;
    return made == INVALID_SOCKET ? async__last_error() : 0;
}

int async__platform_socket(int family, int type, async_fd_t *fd) {
    int error = need_winsock();
    if (!error) error = open_socket(family, type, NULL, fd);
    if (error) return error;
    error = prepare(*fd, type);
    if (error) async__platform_close(*fd);
    return error;
}

bool async__platform_is_clients_error(int number) {
    return number == WSAECONNRESET || number == WSAECONNABORTED;
}

/* An accepted socket is non-blocking because its listener is. */
int async__platform_accept(async_fd_t listener, async_fd_t *fd) {
    SOCKET made;
    while ((made = accept((SOCKET)listener, NULL, NULL)) == INVALID_SOCKET)
        if (!async__platform_is_clients_error(WSAGetLastError())) return async__last_error();
    SetHandleInformation((HANDLE)made, HANDLE_FLAG_INHERIT, 0);
    *fd = (async_fd_t)made;
    return 0;
}

void async__platform_close(async_fd_t fd) { closesocket((SOCKET)fd); }

int async__platform_duplicate(async_fd_t fd, async_fd_t *duplicate) {
    WSAPROTOCOL_INFOW original;
    int error = need_winsock();
    if (error) return error;
    if (WSADuplicateSocketW((SOCKET)fd, GetCurrentProcessId(), &original))
        return async__last_error();
    return open_socket(FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, &original, duplicate);
}

/* Windows binds over lingering connections unasked. Its SO_REUSEADDR is something else: it takes a
 * port from a live listener. */
int async__platform_set_reuse(async_fd_t fd, const async_socket_options_t *options) {
    (void)fd;
    return options->reuse_port ? ASYNC_ENOTSUP : 0;
}

/* Windows' own tools write a zone as a number. */
int async__platform_interface_number(const char *name, size_t length, uint32_t *number) {
    (void)name;
    (void)length;
    *number = 0;
    return ASYNC_ENOTFOUND;
}

int async__platform_peer_address(async_fd_t fd, platform_address_t *address) {
    address->size = sizeof address->v6;
    return getpeername((SOCKET)fd, &address->any, &address->size) ? async__last_error() : 0;
}

int async__platform_connect(async_fd_t fd, const platform_address_t *address) {
    if (connect((SOCKET)fd, &address->any, address->size) == 0) return 0;
    return WSAGetLastError() == WSAEWOULDBLOCK ? 0 : async__last_error();
}

/* Fills `parts` from a write. Windows copies all that it is given however full the socket is, so
 * only a limit here makes a slow peer hold the writer back. */
static DWORD gather(const async_write_t *write, WSABUF parts[PLATFORM_MAX_SLICES]) {
    size_t room = 1 << 20;
    DWORD count = 0;
    for (; count <= write->rest_count && count < PLATFORM_MAX_SLICES && room > 0; count++) {
        async_slice_t slice = count ? write->rest[count - 1] : write->first;
        parts[count] = (WSABUF){(ULONG)(slice.size < room ? slice.size : room), (char *)slice.data};
        room -= parts[count].len;
    }
    return count;
}

int async__platform_send(async_fd_t fd, async_write_t *write) {
    WSABUF parts[PLATFORM_MAX_SLICES];
    DWORD sent;
    if (WSASend((SOCKET)fd, parts, gather(write, parts), &sent, 0, NULL, NULL))
        return async__last_error();
    write->out = sent;
    return 0;
}

/* Winsock may take a missing address for a bad one. */
int async__platform_send_to(async_fd_t fd, const async_udp_send_t *datagram,
                            const platform_address_t *to) {
    if (sendto((SOCKET)fd, datagram->data_, platform_size(datagram->size_), 0,
               to->size ? &to->any : NULL, to->size) >= 0)
        return 0;
    int error = async__last_error();
    return error == ASYNC_EINVAL && !to->size ? ASYNC_ENOTCONN : error;
}

/* A datagram that is too long is an error here, though it fills the buffer and names its sender. */
int async__platform_receive_from(async_fd_t fd, async_udp_receive_t *receive,
                                 platform_address_t *from) {
    int size = platform_size(receive->size_);
    int count = recvfrom((SOCKET)fd, receive->buffer_, size, 0, &from->any, &from->size);
    receive->truncated = count < 0 && WSAGetLastError() == WSAEMSGSIZE;
    if (count < 0 && !receive->truncated) return async__last_error();
    receive->out = (size_t)(receive->truncated ? size : count);
    return 0;
}

/* POLLIN here includes POLLRDBAND, which an urgent byte keeps set though no read takes it. */
int async__platform_poll(platform_pollfd_t *set, size_t count, int timeout_ms) {
    for (size_t i = 0; i < count; i++) set[i].events &= ~POLLRDBAND;
    int ready = WSAPoll(set, (ULONG)count, timeout_ms);
    return ready < 0 ? async__last_error() : ready;
}

/* WSAPoll takes only sockets, so both ends of a wake-up pipe are one UDP socket on the loopback
 * address. It is connected to itself, so nobody else can send to it. */
int async__wakeup_open(async_fd_t fds[2]) {
    platform_address_t self = {.v4 = {.sin_family = AF_INET}, .size = sizeof self.v4};
    self.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int error = async__platform_socket(AF_INET, SOCK_DGRAM, &fds[0]);
    if (error) return error;
    SOCKET loop = (SOCKET)fds[0];
    if (bind(loop, &self.any, self.size) || getsockname(loop, &self.any, &self.size) ||
        connect(loop, &self.any, self.size)) {
        error = async__last_error();
        closesocket(loop);
    }
    fds[1] = fds[0];
    return error;
}

/* A byte is dropped only when the socket is full of others. */
void async__wakeup_send(async_fd_t fd) { send((SOCKET)fd, "", 1, 0); }

void async__wakeup_clear(async_fd_t fd) {
    char byte;
    while (recv((SOCKET)fd, &byte, 1, 0) > 0) {
    }
}

void async__wakeup_close(const async_fd_t fds[2]) { async__platform_close(fds[0]); }

/* The C library may end the program when asked about a closed descriptor, so this opens until it
 * is given a higher one. If the device cannot be opened no socket is at risk: none has a number. */
int async__platform_open_standard_descriptors(void) {
    int fd;
    do fd = _open("NUL", _O_RDWR);
    while (fd >= 0 && fd <= 2);
    if (fd >= 0) _close(fd);
    return 0;
}
