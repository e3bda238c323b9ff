#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the address parser survives a short, seeded run of libFuzzer under ASan and UBSan
# Packages: clang libclang-rt-dev
#
# For a longer search, give libFuzzer's own flags: tools/checks/fuzz.sh FOLDER -seed=0 -runs=-1
source tools/common.sh

rm -rf "${1:?}/corpus"
mkdir -p "$1/corpus"
split -l 1 tests/fuzz/address.seeds "$1/corpus/"

includes=()
for folder in $(layer_folders); do includes+=("-I$folder/include"); done
clang -std=c11 -D_GNU_SOURCE -O1 -g -Wall -Wextra -Werror "${includes[@]}" \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    tests/fuzz/address.c libasync-net/src/{address,platform/posix}.c \
    libasync-host/src/{errno,platform/error_posix}.c libasync-core/src/{error,port_hosted}.c -o "$1/address"

fuzz=("$1/address" -seed=1 -runs=200000 -max_len=100 -verbosity=0 -print_final_stats=1
    "-artifact_prefix=$1/" "${@:2}" "$1/corpus")
if setarch -R true 2>/dev/null; then fuzz=(setarch -R "${fuzz[@]}"); fi # see run_sanitized_tests
"${fuzz[@]}"
