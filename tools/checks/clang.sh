#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the tests pass on shared libraries built at -O3, with the newest Clang, Meson and cmocka
# Conda: newest
#
# The checks of headers and the misuse samples find the newest GCC on PATH too.
source tools/common.sh
source tools/conda.sh

use_conda newest
export PKG_CONFIG_LIBDIR=$conda_prefix/lib/pkgconfig PKG_CONFIG_PATH=''
CC=clang CMAKE=false build_strictly "$1" -Dbuildtype=release -Ddefault_library=shared -Dtests=enabled \
    -Dio_uring=enabled --wrap-mode=nofallback
run_tests "$1"
