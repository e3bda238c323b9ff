#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# ./dev test: builds in build/ and runs the tests. In CI, warnings are errors.
source tools/common.sh

need_toolchain g++ libcmocka-dev
# Only the examples of foreign loops use these, so only CI insists on them.
[[ ${CI-} != true ]] || need_packages libuv1-dev libglib2.0-dev
options=(-Dtests=enabled)
[[ ${CI-} != true ]] || options+=(-Dwerror=true)
echo "Building in build/"
configure build "${options[@]}"
quietly ninja -C build
run_tests build "$@"
