#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the board's form of core, time and sync, on this machine, under ASan, UBSan and clang-tidy
# Packages: clang clang-tidy lld libclang-rt-dev libcmocka-dev
source tools/common.sh

CC=clang CC_LD=lld build_strictly "$1" -Dlayers=core,time,sync -Dtests=enabled -Dexamples=disabled \
    -Dassertions=true -Dbuildtype=plain -Db_sanitize=address,undefined -Db_lundef=false \
    -Dc_args='-DASYNC__BOARD_ON_HOST -g1 -fno-sanitize-recover=all'
export ASAN_OPTIONS=detect_stack_use_after_return=1 UBSAN_OPTIONS=print_stacktrace=1
run_sanitized_tests "$1"
tools/tidy.py "$1" libasync-{core,time,sync} tests/support/board_on_host.c
