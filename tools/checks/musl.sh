#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the tests pass on musl, optimised by the newest GCC
# Packages: musl-tools
# Conda: newest
source tools/cross.sh
source tools/cmocka.sh
source tools/conda.sh

need_cmocka_source
use_conda newest
export REALGCC=$conda_prefix/bin/gcc
check_with_compiler "$1" musl-gcc -Doptimization=2
