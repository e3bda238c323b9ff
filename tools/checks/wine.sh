#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: Windows DLLs and static libraries link, and the tests and async-demo pass under Wine
# Packages: gcc-mingw-w64-x86-64-win32 wine wine64
source tools/common.sh
source tools/cmocka.sh

need_cmocka_source

# The prefix, and so the server, are this step's own.
WINEPREFIX=$(realpath -m "$1/wine")
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
unset DISPLAY WAYLAND_DISPLAY
mkdir -p "$WINEPREFIX"
wineserver --persistent=600
trap 'wineserver --kill || true; wineserver --wait; rm -rf "$WINEPREFIX"' EXIT # it holds 700 MB
wine wineboot --init &>"$1/wineboot.log" || die "Wine did not start: see $1/wineboot.log"

configure "$1" --cross-file cross/mingw64.ini -Dwerror=true -Ddefault_library=both \
    -Dtests=enabled -Dbuildtype=plain
ninja -C "$1" -k 0
run_tests "$1"

# The tests use the DLLs. This program has every object of the static libraries.
archives=()
for layer in $(umbrella_layers); do archives+=("$1/libasync-$layer.a"); done
x86_64-w64-mingw32-gcc-win32 -o "$1/static-demo.exe" "$1"/examples/async-demo.exe.p/*.obj \
    "$1/examples/libserver-options.a" -Wl,--whole-archive \
    "${archives[@]}" \
    -Wl,--no-whole-archive -static -lws2_32 -lsynchronization
quietly wine "$1/static-demo.exe"
