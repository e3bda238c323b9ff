#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# link.sh LIBDIR PACKAGE: builds the package's program with nothing but pkg-config's flags, and runs
# it: on the shared libraries, fully static, and with the archives inside a shared object.
set -euo pipefail
export PKG_CONFIG_PATH=$1/pkgconfig
source=$(realpath "$(dirname "$0")/programs/$2.c")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

read -ra cflags <<<"$(pkg-config --cflags "$2")"
read -ra shared <<<"$(pkg-config --libs "$2")"
read -ra static <<<"$(pkg-config --libs --static "$2")"
cc -std=c11 -Wall -Wextra -Werror -fPIC -c "$source" -o main.o "${cflags[@]}"

cc main.o -o shared "${shared[@]}"
readelf --dynamic shared | grep -E 'NEEDED.*libasync-[a-z]+\.so\.1' >/dev/null
LD_LIBRARY_PATH=$1 timeout 30 ./shared

cc main.o -o static -static "${static[@]}"
timeout 30 ./static

archives=()
for flag in "${static[@]}"; do
    [[ $flag != -lasync-* ]] || flag=-l:lib${flag#-l}.a
    archives+=("$flag")
done
cc main.o -o libplugin.so -shared -Wl,--no-undefined "${archives[@]}"
cc -o plugged -L. -lplugin
LD_LIBRARY_PATH=. timeout 30 ./plugged
echo "$2 links and runs: shared, static, and inside a shared object"
