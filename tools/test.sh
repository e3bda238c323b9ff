#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# ./dev test: builds in build/ and runs the tests. In CI, warnings are errors.
# With --install, it installs its packages and does no more.
source tools/common.sh

need_toolchain g++ libcmocka-dev

# Debian starts a server as it installs it, unless a policy forbids that. The tests start their own.
need_packages_without_services() (
    policy=/usr/sbin/policy-rc.d
    as_root=(env)
    ((EUID == 0)) || as_root=(sudo)
    if command -v dpkg-query >/dev/null && ! dpkg-query --status "$@" &>/dev/null; then
        if [[ -e $policy ]]; then
            status=0
            "$policy" redis-server start &>/dev/null || status=$?
            ((status == 101)) || die "$policy lets services start. Install these yourself: $*"
        else
            trap '"${as_root[@]}" rm -f "$policy"' EXIT
            printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" tee "$policy" >/dev/null
            "${as_root[@]}" chmod 755 "$policy"
        fi
    fi
    need_packages "$@"
)

# Only optional back ends, examples and their tests use these, so only CI insists on them.
if [[ ${CI-} == true ]]; then
    need_packages liburing-dev libuv1-dev libglib2.0-dev libssl-dev libcurl4-openssl-dev curl openssl \
        clang gdb node-llhttp wrk
    need_packages_without_services redis-server redis-tools
fi
[[ ${1-} != --install ]] || exit 0

options=(-Dtests=enabled)
[[ ${CI-} != true ]] || options+=(-Dwerror=true -Dio_uring=enabled)
echo "Building in build/"
configure build "${options[@]}"
quietly ninja -C build
run_tests build "$@"
