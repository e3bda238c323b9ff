#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: core, time and sync pass their tests on 64-bit Arm Linux, threads included
# Packages: gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
source tools/cross.sh
source tools/cmocka.sh

need_cmocka_source
check_target "$1" aarch64
