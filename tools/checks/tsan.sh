#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the tests pass under TSan, built by Clang at -O1
# Packages: clang lld libclang-rt-dev libcmocka-dev liburing-dev libssl-dev libcurl4-openssl-dev libuv1-dev libglib2.0-dev node-llhttp wrk curl openssl
source tools/common.sh

CC=clang CC_LD=lld build_strictly "$1" -Dtests=enabled -Doptimization=1 -Dc_args=-g1 -Ddebug=false \
    -Dassertions=true -Db_sanitize=thread -Db_lundef=false
export TSAN_OPTIONS=halt_on_error=1
run_sanitized_tests "$1"
