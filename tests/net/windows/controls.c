/* SPDX-License-Identifier: MIT */
/* Which controls the Windows platform file sets on a socket. No loopback datagram runs out of hops,
 * and no call reads a control back, so the file is compiled here with its WSAIoctl recorded. */
#include "../../../libasync-net/src/platform/platform.h"
#include "test.h"
#include <mswsock.h>

static DWORD turned_off[4];
static size_t turned_off_count;
static int refusal;

static int record(DWORD control, const BOOL *report) {
    assert_false(*report);
    assert_true(turned_off_count < COUNT_OF(turned_off));
    turned_off[turned_off_count++] = control;
    WSASetLastError(refusal);
    return refusal ? SOCKET_ERROR : 0;
}

#define WSAIoctl(socket, control, in, in_size, out, out_size, returned, ...) \
    ((void)(socket), (void)(returned), record(control, in))
#include "../../../libasync-net/src/platform/windows.c" /* NOLINT(bugprone-suspicious-include) */

/* The values are those of Microsoft's headers. */
static void expect_both_reports_off(void) {
    assert_int_equal(turned_off_count, 2);
    assert_int_equal(turned_off[0], 0x9800000C);
    assert_int_equal(turned_off[1], 0x9800000F);
    turned_off_count = 0;
}

TEST(a_datagram_socket_reports_no_icmp_error_whether_made_or_adopted) {
    async_fd_t fd;
    assert_int_equal(async__platform_socket(AF_INET, SOCK_DGRAM, &fd), 0);
    expect_both_reports_off();
    assert_int_equal(async__platform_prepare_socket(fd), 0);
    expect_both_reports_off();
    async__platform_close(fd);
}

TEST(a_stream_socket_gets_neither_control) {
    async_fd_t fd;
    assert_int_equal(async__platform_socket(AF_INET, SOCK_STREAM, &fd), 0);
    assert_int_equal(async__platform_prepare_socket(fd), 0);
    assert_int_equal(turned_off_count, 0);
    async__platform_close(fd);
}

TEST(only_an_unknown_control_is_forgiven) {
    async_fd_t fd;
    refusal = WSAEOPNOTSUPP;
    assert_int_equal(async__platform_socket(AF_INET, SOCK_DGRAM, &fd), 0);
    expect_both_reports_off();
    refusal = WSAENOBUFS;
    assert_int_equal(async__platform_prepare_socket(fd), async__error_from_system(WSAENOBUFS));
    async__platform_close(fd);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_datagram_socket_reports_no_icmp_error_whether_made_or_adopted),
        cmocka_unit_test(a_stream_socket_gets_neither_control),
        cmocka_unit_test(only_an_unknown_control_is_forgiven),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
