#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: clang-tidy finds nothing in the libraries, tests, examples and benchmarks
# Packages: clang clang-tidy g++ relacy-dev libcmocka-dev liburing-dev libssl-dev libcurl4-openssl-dev libuv1-dev libglib2.0-dev node-llhttp
source tools/common.sh

CC=clang CXX=clang++ configure "$1" -Ddefault_library=static -Dtests=enabled -Dbenchmarks=enabled \
    -Dmodel_check=enabled
tools/tidy.py "$1"
