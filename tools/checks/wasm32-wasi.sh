#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: core, time and sync pass their tests on WebAssembly, under Node
# Packages: clang lld llvm wasi-libc libclang-rt-dev-wasm32 nodejs
source tools/cross.sh

check_target "$1" wasm32-wasi
