#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: a wrap gives a parent project every layer, and no tests, examples or flags, without cmocka
source tools/common.sh

snapshot
parent=$outside/parent
cp -r tests/packaging/parent "$parent"
cp -r tests/packaging/programs "$parent/"
umbrella_layers >"$parent/layers.txt"
mkdir "$parent/subprojects"
sed "s|^url = .*|url = file://$outside/libasync|" packaging/libasync.wrap >"$parent/subprojects/libasync.wrap"

# pkg-config finds nothing, so neither cmocka nor an installed libasync can help.
PKG_CONFIG_LIBDIR=$outside/nothing PKG_CONFIG_PATH='' meson setup "$outside/build" "$parent"
ninja -C "$outside/build"
run_tests "$outside/build"
python3 tests/packaging/parent/check.py "$outside/build" "$(umbrella_layers | wc -l)"
