#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: our side of the benchmarks builds with LTO, and each workload passes its own checks
# Packages: liburing-dev libuv1-dev redis-tools
source tools/common.sh

build_strictly "$1" -Dbuildtype=release -Db_lto=true -Dbenchmarks=enabled -Dexamples=disabled \
    -Dtests=disabled
run_tests "$1"
