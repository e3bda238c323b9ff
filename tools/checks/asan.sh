#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the tarball from meson dist, built offline by Clang, passes its tests under ASan and UBSan
# Packages: clang lld libclang-rt-dev iproute2 xz-utils libcmocka-dev liburing-dev libssl-dev libcurl4-openssl-dev libuv1-dev libglib2.0-dev node-llhttp wrk curl openssl
#
# One build serves the sanitizers and the tarball, since neither hides a fault from the other. It is
# unoptimised, and so has to ask for the inline constructors.
source tools/common.sh

if [[ ${2-} == --unpacked ]]; then
    CC=clang CC_LD=lld build_strictly "$1" --wrap-mode=nodownload -Dtests=enabled -Dbuildtype=plain \
        -Dassertions=true -Db_sanitize=address,undefined -Db_lundef=false \
        -Dc_args='-g1 -fno-sanitize-recover=all -DASYNC__INLINE_FORM=1'
    export ASAN_OPTIONS=detect_stack_use_after_return=1 UBSAN_OPTIONS=print_stacktrace=1
    run_sanitized_tests "$1"
    exit
fi

logs=$(realpath -m "$1/meson-logs")
mkdir -p "$logs"
snapshot
cd "$outside"
quietly meson setup dist libasync -Dtests=disabled -Dexamples=disabled
quietly meson dist -C dist --no-tests
tar -xf dist/meson-dist/libasync-*.tar.xz
rm -rf libasync dist
cd libasync-*/

# In a network namespace of its own, which has only a loopback interface.
offline() { unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@"; }
if ! offline true; then
    echo "The network stays reachable: this machine does not allow a namespace without it"
    offline() { "$@"; }
fi
status=0
offline tools/checks/asan.sh build --unpacked || status=$?
cp build/meson-logs/* "$logs"
exit "$status"
