#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# find_package.sh PREFIX shared|static TARGETS [OPTION...]: builds and runs a program on each of the
# CMake targets, which semicolons separate, and checks which kind of library they all got.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cmake -G Ninja -S "$(dirname "$0")/cmake" -B "$scratch" --log-level=WARNING -Werror=dev \
    -DCMAKE_PREFIX_PATH="$1" -DTARGETS="$3" "${@:4}"
grep -qF "libasync_DIR:PATH=$1/" "$scratch/CMakeCache.txt"
cmake --build "$scratch"
for program in "$scratch"/libasync*; do
    kind=static
    if readelf --dynamic "$program" | grep 'NEEDED.*libasync-' >/dev/null; then kind=shared; fi
    [[ $kind == "$2" ]] || { echo "${program##*/} got $kind libraries" >&2 && exit 1; }
done
echo "find_package gives $2 libraries for $3"
