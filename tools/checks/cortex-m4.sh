#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: core, time and sync pass their tests on a Cortex-M4, and need no C library; a custom port runs
# Packages: gcc-arm-none-eabi picolibc-arm-none-eabi qemu-system-arm
source tools/cross.sh

check_target "$1" cortex-m4
check_freestanding "$1" arm-none-eabi
check_custom_port "$1" cortex-r5
check_custom_port "$1" cortex-a9
