#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the tarball from meson dist builds as a release by Clang, and passes its tests, offline
# Packages: clang g++ iproute2 xz-utils libcmocka-dev liburing-dev libssl-dev libcurl4-openssl-dev libuv1-dev libglib2.0-dev
source tools/common.sh

logs=$PWD/$1/meson-logs
snapshot
cd "$outside"
quietly meson setup dist libasync -Dtests=disabled -Dexamples=disabled
quietly meson dist -C dist --no-tests
tar -xf dist/meson-dist/libasync-*.tar.xz
rm -rf libasync dist

# In a network namespace of its own, which has only a loopback interface.
offline() { unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@"; }
if ! offline true; then
    echo "The network stays reachable: this machine does not allow a namespace without it"
    offline() { "$@"; }
fi

CC=clang offline meson setup build libasync-*/ --wrap-mode=nodownload -Dwerror=true -Dtests=enabled \
    -Dbuildtype=release -Db_ndebug=true
offline ninja -C build -k 0
status=0
offline meson test -C build --no-rebuild --print-errorlogs --no-suite misuse --no-suite checks || status=$?
mkdir -p "$logs"
cp build/meson-logs/testlog* "$logs"
exit "$status"
