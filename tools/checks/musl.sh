#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the tests pass on musl, optimised by the newest GCC, and dlopen loads each library
# Packages: musl-tools
# Conda: newest
source tools/cross.sh
source tools/cmocka.sh
source tools/conda.sh

need_cmocka_source
use_conda newest
export REALGCC=$conda_prefix/bin/gcc
check_with_compiler "$1" musl-gcc -Doptimization=2

# musl refuses to load a library late if its thread-locals are initial-exec.
CC=musl-gcc configure "$1/shared" -Dbuildtype=plain -Ddefault_library=shared -Dio_uring=disabled \
    -Dtests=disabled -Dexamples=disabled
ninja -C "$1/shared"
musl-gcc tests/host/dlopen.c -o "$1/shared/dlopen"
LD_LIBRARY_PATH=$1/shared "$1/shared/dlopen" "$1"/shared/libasync-*.so
