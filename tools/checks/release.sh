#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: a release by Clang passes the tests, installs, and serves the README's program
# Packages: clang g++ libcmocka-dev liburing-dev libssl-dev libcurl4-openssl-dev libuv1-dev libglib2.0-dev
source tools/common.sh

prefix=$PWD/$1/prefix
CC=clang configure "$1" -Dwerror=true -Dtests=enabled -Dbuildtype=release -Db_ndebug=true \
    --prefix="$prefix" --libdir=lib
meson compile -C "$1"
run_tests "$1" --no-suite misuse
rm -rf "$prefix"
meson install -C "$1" --quiet

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
awk '/^```c$/ { inside = 1; next } inside && /^```$/ { exit } inside' README.md >"$1/readme.c"
read -ra shared <<<"$(pkg-config --cflags --libs libasync)"
read -ra static <<<"$(pkg-config --cflags --libs --static libasync)"
gcc -Wall -Wextra -Werror -o "$1/readme-shared" "$1/readme.c" "${shared[@]}"
gcc -Wall -Wextra -Werror -o "$1/readme-static" "$1/readme.c" -static "${static[@]}"
LD_LIBRARY_PATH=$prefix/lib timeout 30 "$1/readme-shared"
timeout 30 "$1/readme-static"
