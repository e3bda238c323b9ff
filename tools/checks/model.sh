#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: Relacy finds no fault in executors or libasync-sync, and finds each weakened memory order
# Packages: g++ relacy-dev
source tools/common.sh

CC=gcc CXX=g++ configure "$1" -Dwerror=true -Ddebug=false -Dmodel_check=enabled -Dtests=disabled \
    -Dexamples=disabled
ninja -C "$1" tests/model/model-check
run_tests "$1"
