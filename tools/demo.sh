#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# ./dev demo [FLAG...]: builds examples/async-demo and runs it.
source tools/common.sh

# shellcheck disable=SC2119 # The toolchain alone will do.
need_toolchain
echo "Building in build/"
configure build
quietly ninja -C build examples/async-demo
echo "\$ build/examples/async-demo $*"
exec build/examples/async-demo "$@"
