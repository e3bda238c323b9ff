#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the tests pass under ASan and UBSan, built by Clang at -O0
# Packages: clang lld libclang-rt-dev libcmocka-dev liburing-dev libssl-dev libcurl4-openssl-dev libuv1-dev libglib2.0-dev
source tools/common.sh

CC=clang CC_LD=lld build_strictly "$1" -Dtests=enabled -Dbuildtype=plain \
    -Db_sanitize=address,undefined -Db_lundef=false -Dc_args='-g1 -fno-sanitize-recover=all'
export ASAN_OPTIONS=detect_stack_use_after_return=1 UBSAN_OPTIONS=print_stacktrace=1
run_sanitized_tests "$1" --no-suite misuse --no-suite large
