#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the newest GCC finds nothing to warn of at -O3 on glibc, and async-demo passes
# Conda: newest
#
# The musl step runs the tests with this compiler, but has neither glibc's headers nor io_uring.
source tools/common.sh
source tools/conda.sh

use_conda newest
export PKG_CONFIG_LIBDIR=$conda_prefix/lib/pkgconfig PKG_CONFIG_PATH=''
CC=gcc CMAKE=false build_strictly "$1" -Dbuildtype=release -Dtests=disabled -Dio_uring=enabled
quietly timeout 120 "$1/examples/async-demo"
